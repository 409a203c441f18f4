/* ccu_buffer.hpp - 4096 bytes of a CCU kernel's scratch. A copy of the object names the same. */
#ifndef CCU_BUFFER_HPP_
#define CCU_BUFFER_HPP_

#include <hcomm/ccu/ccu_utils.hpp>

namespace AscendC
{
namespace ccu
{

class CcuBuffer
{
public:
    CcuBufferHandle handle = 0;

    CcuBuffer()
    {
        detail::Check(CcuBufferAlloc(&handle), "cannot allocate a buffer");
    }

    explicit CcuBuffer(detail::Existing existing) : handle(existing.handle)
    {
    }
};

} // namespace ccu
} // namespace AscendC

#endif
