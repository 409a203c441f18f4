/* ccu_utils.hpp - what the classes of the C++ layer have in common. */
#ifndef CCU_UTILS_HPP_
#define CCU_UTILS_HPP_

#include <hcomm/ccu/ccu_control_flow_macro.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace AscendC
{
namespace ccu
{
namespace detail
{

/* Thrown by constructors and operators, which cannot return a result. */
class CcuException : public std::runtime_error
{
public:
    CcuException(CcuResult code, const char *what)
        : std::runtime_error(std::string(what) + " (CcuResult " + std::to_string(code) + ")"),
          code_(code)
    {
    }

    CcuResult code() const noexcept
    {
        return code_;
    }

private:
    CcuResult code_;
};

inline void Check(CcuResult result, const char *what)
{
    if (result != CCU_SUCCESS)
        throw CcuException(result, what);
}

/* The library is told first, as it cannot read the exception that fails a registration. */
[[noreturn]] inline void Refuse(const char *reason)
{
    throw CcuException(_CcuRefuse(CCU_E_PARA, reason), reason);
}

/* For a constructor that takes a handle which exists already. */
struct Existing {
    uint64_t handle;
};

/* `a op b`, which is recorded when it is assigned to a Result. */
template <typename Result> struct Expr {
    CcuResult (*record)(uint64_t result, uint64_t a, uint64_t b);
    uint64_t a, b;
};

/* An instruction has 16 bits for a constant operand, and dropping the rest would go unnoticed. */
template <CcuResult (*Record)(uint64_t, uint64_t, uint16_t)>
CcuResult WithImmediate(uint64_t result, uint64_t a, uint64_t immediate)
{
    if (immediate > UINT16_MAX)
        Refuse("an operand is above 65535; assign it to a Variable first");
    return Record(result, a, static_cast<uint16_t>(immediate));
}

} // namespace detail

/* A comparison, for CCU_IF and CCU_WHILE. */
using CondExpr = CcuCondition;

} // namespace ccu
} // namespace AscendC

#endif
