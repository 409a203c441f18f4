/* ccu_local_addr.hpp - a place in this rank's memory: an address, and the token for it.
 *
 * A copy names the same two registers. Copy assignment records a move of each, and move assignment
 * has the object name the other's.
 */
#ifndef CCU_LOCAL_ADDR_HPP_
#define CCU_LOCAL_ADDR_HPP_

#include <hcomm/ccu/ccu_address.hpp>

namespace AscendC
{
namespace ccu
{

class LocalAddr
{
public:
    CcuLocalAddrHandle handle = 0;
    Address addr{detail::Existing{0}};
    Variable token{detail::Existing{0}};

    LocalAddr()
    {
        detail::Check(CcuLocalAddrAlloc(&handle, &addr.handle, &token.handle),
                      "cannot allocate a local address");
    }

    LocalAddr(const LocalAddr &) = default;
    LocalAddr &operator=(LocalAddr &&) = default;

    /* NOLINTNEXTLINE(cert-oop54-cpp): a register can be assigned to itself */
    const LocalAddr &operator=(const LocalAddr &other) const
    {
        addr = other.addr;
        token = other.token;
        return *this;
    }
};

} // namespace ccu
} // namespace AscendC

#endif
