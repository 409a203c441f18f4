/* ccu_event.hpp - 16 flags of a CCU kernel. A copy of the object names the same ones. */
#ifndef CCU_EVENT_HPP_
#define CCU_EVENT_HPP_

#include <hcomm/ccu/ccu_utils.hpp>

namespace AscendC
{
namespace ccu
{

class Event
{
public:
    CcuEventHandle handle = 0;

    Event()
    {
        detail::Check(CcuEventAlloc(&handle), "cannot allocate an event");
    }

    /* One that HcommCcuEventAlloc has reserved. */
    explicit Event(CcuEventHandle acqHandle, uint32_t index = 0)
    {
        detail::Check(CcuEventGetByIndex(acqHandle, index, &handle),
                      "cannot find a reserved event");
    }

    explicit Event(detail::Existing existing) : handle(existing.handle)
    {
    }
};

} // namespace ccu
} // namespace AscendC

#endif
