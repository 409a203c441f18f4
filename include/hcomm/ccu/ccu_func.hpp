/* ccu_func.hpp - subroutines, which a kernel records once however often it calls them.
 *
 *     Func add([](Variable a, Variable b) { ... });
 *     CallFunc<add>(x, y);
 *
 * CallFunc needs one that is global or static. Before C++17, GCC refuses a static or const one.
 */
#ifndef CCU_FUNC_HPP_
#define CCU_FUNC_HPP_

#include <hcomm/ccu/ccu_variable.hpp>

#include <functional>
#include <vector>

namespace AscendC
{
namespace ccu
{
namespace detail
{

/* How many parameters a function or a lambda has. */
template <typename F> struct Arity : Arity<decltype(&F::operator())> {
};
template <typename... P> struct Arity<void (*)(P...)> {
    static constexpr uint32_t value = sizeof...(P);
};
template <typename C, typename... P> struct Arity<void (C::*)(P...)> : Arity<void (*)(P...)> {
};
template <typename C, typename... P> struct Arity<void (C::*)(P...) const> : Arity<void (*)(P...)> {
};
#ifdef __cpp_noexcept_function_type
template <typename... P> struct Arity<void (*)(P...) noexcept> : Arity<void (*)(P...)> {
};
template <typename C, typename... P>
struct Arity<void (C::*)(P...) const noexcept> : Arity<void (*)(P...)> {
};
#endif

/* Calls a function with the first N of an array. */
template <uint32_t N, uint32_t... I> struct Spread : Spread<N - 1, N - 1, I...> {
};
template <uint32_t... I> struct Spread<0, I...> {
    template <typename F> static void Call(F &function, Variable *variables)
    {
        (void)variables;
        function(variables[I]...);
    }
};

} // namespace detail

/* It takes Variables and returns nothing. As the body of a Loop it takes none. */
class Func
{
public:
    template <typename F>
    Func(F function)
        : arity_(detail::Arity<F>::value), body_([function](Variable *variables) mutable {
              detail::Spread<detail::Arity<F>::value>::Call(function, variables);
          })
    {
    }

    Func(const Func &) = delete;
    Func &operator=(const Func &) = delete;

    CcuResult Call(const std::vector<CcuVariableHandle> &arguments) const
    {
        uint64_t handle = 0;
        CcuResult result = CcuFuncBlockLookup(this, &handle);

        if (result == CCU_SUCCESS && !handle)
            result = Record(&handle);
        if (result != CCU_SUCCESS)
            return result;
        return CcuFuncCall(handle, arguments.data(), static_cast<uint32_t>(arguments.size()));
    }

private:
    friend class Loop;

    CcuResult Record(uint64_t *handle) const
    {
        const CcuResult result = CcuFuncBlockBegin(this, handle);
        if (result != CCU_SUCCESS)
            return result;

        std::vector<Variable> formals(arity_);
        for (const Variable &formal : formals)
            detail::Check(CcuFuncDefineInArg(*handle, formal.handle), "cannot define a parameter");
        body_(formals.data());
        return CcuFuncBlockEnd(*handle);
    }

    uint32_t arity_;
    std::function<void(Variable *)> body_;
};

/* The arguments are passed by value. */
template <const Func &func, typename... Variables> CcuResult CallFunc(const Variables &...arguments)
{
    return func.Call({static_cast<const Variable &>(arguments).handle...});
}

} // namespace ccu
} // namespace AscendC

#endif
