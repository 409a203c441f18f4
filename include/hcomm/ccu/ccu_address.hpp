/* ccu_address.hpp - an address register. It is copied and assigned as a Variable is. */
#ifndef CCU_ADDRESS_HPP_
#define CCU_ADDRESS_HPP_

#include <hcomm/ccu/ccu_variable.hpp>

namespace AscendC
{
namespace ccu
{

class Address
{
    using Expr = detail::Expr<Address>;

public:
    CcuAddressHandle handle = 0;

    Address()
    {
        detail::Check(CcuAddressAlloc(&handle), "cannot allocate an address");
    }

    explicit Address(detail::Existing existing) : handle(existing.handle)
    {
    }

    Address(const Address &) = default;
    Address &operator=(Address &&) = default;

    /* NOLINTNEXTLINE(cert-oop54-cpp): a register can be assigned to itself */
    const Address &operator=(const Address &other) const
    {
        return Recorded(CcuAddressAssignAddr(handle, other.handle));
    }

    const Address &operator=(const Variable &variable) const
    {
        return Recorded(CcuAddressAssignVar(handle, variable.handle));
    }

    const Address &operator=(uint64_t immediate) const
    {
        return Recorded(CcuAddressAssignImm(handle, immediate));
    }

    const Address &operator=(const Expr &expr) const
    {
        return Recorded(expr.record(handle, expr.a, expr.b));
    }

    Expr operator+(const Address &other) const
    {
        return {CcuAddressAddAddrToAddr, handle, other.handle};
    }

    Expr operator+(const Variable &variable) const
    {
        return {CcuAddressAddVarToAddr, handle, variable.handle};
    }

    Expr operator+(uint64_t immediate) const
    {
        return {detail::WithImmediate<CcuAddressAddImmToAddr>, handle, immediate};
    }

    template <typename Operand> const Address &operator+=(const Operand &operand) const
    {
        return *this = *this + operand;
    }

private:
    const Address &Recorded(CcuResult result) const
    {
        detail::Check(result, "cannot assign to an address");
        return *this;
    }
};

inline detail::Expr<Address> operator+(const Variable &variable, const Address &address)
{
    return address + variable;
}

} // namespace ccu
} // namespace AscendC

#endif
