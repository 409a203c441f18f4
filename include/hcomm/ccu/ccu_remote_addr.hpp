/* ccu_remote_addr.hpp - a place in a peer's memory: an address, and the token for it.
 *
 * A copy names the same two registers. Copy assignment records a move of each, and move assignment
 * has the object name the other's.
 */
#ifndef CCU_REMOTE_ADDR_HPP_
#define CCU_REMOTE_ADDR_HPP_

#include <hcomm/ccu/ccu_address.hpp>

namespace AscendC
{
namespace ccu
{

class RemoteAddr
{
public:
    CcuRemoteAddrHandle handle = 0;
    Address addr{detail::Existing{0}};
    Variable token{detail::Existing{0}};

    RemoteAddr()
    {
        detail::Check(CcuRemoteAddrAlloc(&handle, &addr.handle, &token.handle),
                      "cannot allocate a remote address");
    }

    RemoteAddr(const RemoteAddr &) = default;
    RemoteAddr &operator=(RemoteAddr &&) = default;

    /* NOLINTNEXTLINE(cert-oop54-cpp): a register can be assigned to itself */
    const RemoteAddr &operator=(const RemoteAddr &other) const
    {
        addr = other.addr;
        token = other.token;
        return *this;
    }
};

} // namespace ccu
} // namespace AscendC

#endif
