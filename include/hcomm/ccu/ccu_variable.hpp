/* ccu_variable.hpp - a 64-bit register of a CCU kernel.
 *
 * The object only names the register: a copy names the same one, and a const object can be assigned
 * to. `r = a op b` records one instruction, so an expression has one operator.
 */
#ifndef CCU_VARIABLE_HPP_
#define CCU_VARIABLE_HPP_

#include <hcomm/ccu/ccu_utils.hpp>

namespace AscendC
{
namespace ccu
{

class Variable
{
    using Expr = detail::Expr<Variable>;

public:
    CcuVariableHandle handle = 0;

    Variable()
    {
        detail::Check(CcuVariableAlloc(&handle), "cannot allocate a variable");
    }

    /* One that HcommCcuVariableAlloc has reserved. */
    explicit Variable(CcuVariableHandle acqHandle, uint32_t index = 0)
    {
        detail::Check(CcuVariableGetByIndex(acqHandle, index, &handle),
                      "cannot find a reserved variable");
    }

    explicit Variable(detail::Existing existing) : handle(existing.handle)
    {
    }

    Variable(const Variable &) = default;

    /* Records nothing: the object names the other register from now on. */
    Variable &operator=(Variable &&) = default;

    /* NOLINTNEXTLINE(cert-oop54-cpp): a register can be assigned to itself */
    const Variable &operator=(const Variable &other) const
    {
        return Recorded(CcuVariableAssignVar(handle, other.handle));
    }

    const Variable &operator=(uint64_t immediate) const
    {
        return Recorded(CcuVariableAssignImm(handle, immediate));
    }

    const Variable &operator=(const Expr &expr) const
    {
        return Recorded(expr.record(handle, expr.a, expr.b));
    }

    Expr operator~() const
    {
        return {[](uint64_t result, uint64_t a, uint64_t) { return CcuVariableNotVar(result, a); },
                handle, 0};
    }

#define CCU_OPERATOR_(op, Operand, operand, record) \
    Expr operator op(Operand b) const               \
    {                                               \
        return {record, handle, operand};           \
    }                                               \
    const Variable &operator op##=(Operand b) const \
    {                                               \
        return *this = operator op(b);              \
    }

    CCU_OPERATOR_(+, const Variable &, b.handle, CcuVariableAddVarToVar)
    CCU_OPERATOR_(-, const Variable &, b.handle, CcuVariableSubVarToVar)
    CCU_OPERATOR_(*, const Variable &, b.handle, CcuVariableMulVarToVar)
    CCU_OPERATOR_(&, const Variable &, b.handle, CcuVariableAndVarToVar)
    CCU_OPERATOR_(|, const Variable &, b.handle, CcuVariableOrVarToVar)
    CCU_OPERATOR_(^, const Variable &, b.handle, CcuVariableXorVarToVar)
    CCU_OPERATOR_(<<, const Variable &, b.handle, CcuVariableShlVarToVar)
    CCU_OPERATOR_(>>, const Variable &, b.handle, CcuVariableShrVarToVar)
    CCU_OPERATOR_(+, uint64_t, b, detail::WithImmediate<CcuVariableAddImmToVar>)
    CCU_OPERATOR_(-, uint64_t, b, detail::WithImmediate<CcuVariableSubImmToVar>)
    CCU_OPERATOR_(*, uint64_t, b, detail::WithImmediate<CcuVariableMulImmToVar>)
#undef CCU_OPERATOR_

#define CCU_COMPARISON_(op, type)                          \
    CondExpr operator op(uint64_t immediate) const         \
    {                                                      \
        return _CcuCompare(handle, type, immediate);       \
    }                                                      \
    CondExpr operator op(const Variable &other) const      \
    {                                                      \
        return _CcuCompareVar(handle, type, other.handle); \
    }

    CCU_COMPARISON_(==, CCU_CONDITION_EQ)
    CCU_COMPARISON_(!=, CCU_CONDITION_NE)
    CCU_COMPARISON_(<, CCU_CONDITION_LT)
    CCU_COMPARISON_(<=, CCU_CONDITION_LE)
    CCU_COMPARISON_(>, CCU_CONDITION_GT)
    CCU_COMPARISON_(>=, CCU_CONDITION_GE)
#undef CCU_COMPARISON_

private:
    const Variable &Recorded(CcuResult result) const
    {
        detail::Check(result, "cannot assign to a variable");
        return *this;
    }
};

} // namespace ccu
} // namespace AscendC

#endif
