/* ccu_control_flow_macro.h - branches and loops of a CCU kernel, written as statements.
 *
 *     CCU_IF (n, CCU_CONDITION_EQ, 0) { ... } CCU_ELSE CCU_IF (...) { ... } CCU_ELSE { ... }
 *     CCU_WHILE (n, CCU_CONDITION_NE, 8) { ... }
 *     CCU_DO { ... } CCU_WHILE_VAR (i, CCU_CONDITION_LT, n);
 *
 * The _VAR forms compare two variables. With the C++ layer a condition is simply `n == 0` or
 * `i < n`. The host runs each body once, to record it, and must not leave one by break or goto.
 * A construct that cannot be recorded fails the registration.
 */
#ifndef CCU_CONTROL_FLOW_MACRO_H_
#define CCU_CONTROL_FLOW_MACRO_H_

#include <hcomm/ccu/ccu_primitives_impl.h>

#define CCU_IF(...) _CCU_BODY(_CcuOpenIf(_CcuCompare(__VA_ARGS__), _CCU_LABEL), _CcuCloseIf)
#define CCU_IF_VAR(...) _CCU_BODY(_CcuOpenIf(_CcuCompareVar(__VA_ARGS__), _CCU_LABEL), _CcuCloseIf)
#define CCU_ELSE _CCU_BODY(_CcuOpenElse(), _CcuCloseIf)
#define CCU_WHILE(...) \
    _CCU_BODY(_CcuOpenWhile(_CcuCompare(__VA_ARGS__), _CCU_LABEL), _CcuCloseWhile)
#define CCU_WHILE_VAR(...) \
    _CCU_BODY(_CcuOpenWhile(_CcuCompareVar(__VA_ARGS__), _CCU_LABEL), _CcuCloseWhile)
#define CCU_DO _CCU_BODY(_CcuOpenDo(_CCU_LABEL), _CcuDoWhileStackPush)

/* The rest is how they work. `open` gives the construct's label, or NULL to pass over the body. */

#define _CCU_QUOTE(text) #text
#define _CCU_TEXT_OF(macro) _CCU_QUOTE(macro)
#define _CCU_PASTE(a, b) a##b
#define _CCU_JOIN(a, b) _CCU_PASTE(a, b)

#define _CCU_LABEL __FILE__ ":" _CCU_TEXT_OF(__LINE__)
#define _CCU_BODY(open, close) _CCU_ONCE(_CCU_JOIN(_ccuLabel, __COUNTER__), open, close)
#define _CCU_ONCE(label, open, close) \
    for (const char *label = (open); label; close(label), (label) = NULL) /* NOLINT */

typedef struct {
    CcuVariableHandle lhs;
    CcuConditionType type;
    uint64_t rhs;
    bool isRhsVariable;
} CcuCondition;

static inline CcuCondition _CcuCompare(CcuVariableHandle lhs, CcuConditionType type, uint64_t rhs)
{
    const CcuCondition condition = {lhs, type, rhs, false};
    return condition;
}

static inline CcuCondition _CcuCompareVar(CcuVariableHandle lhs, CcuConditionType type,
                                          CcuVariableHandle rhs)
{
    const CcuCondition condition = {lhs, type, rhs, true};
    return condition;
}

#ifdef __cplusplus
extern "C++" inline CcuCondition _CcuCompare(CcuCondition condition)
{
    return condition;
}
#endif

static inline const char *_CcuOpenIf(CcuCondition c, const char *label)
{
    if (!_CcuInsist((c.isRhsVariable ? CcuIfBeginVar : CcuIfBegin)(c.lhs, c.rhs, c.type, label)))
        return NULL;
    _CcuIfStackPush(label);
    return label;
}

static inline void _CcuCloseIf(const char *label)
{
    (void)label;
    _CcuIfStackMarkBodyDone();
}

static inline const char *_CcuOpenElse(void)
{
    const char *label = _CcuIfStackPopForElse();
    return _CcuInsist(CcuIfElse(label)) ? label : NULL;
}

static inline const char *_CcuOpenWhile(CcuCondition c, const char *label)
{
    const char *doLabel = _CcuDoWhileStackPopForWhile();

    if (doLabel) {
        _CcuInsist(
            (c.isRhsVariable ? CcuDoWhileEndVar : CcuDoWhileEnd)(c.lhs, c.rhs, c.type, doLabel));
        return NULL;
    }
    if (!_CcuInsist(
            (c.isRhsVariable ? CcuWhileBeginVar : CcuWhileBegin)(c.lhs, c.rhs, c.type, label)))
        return NULL;
    return label;
}

static inline void _CcuCloseWhile(const char *label)
{
    _CcuInsist(CcuWhileEnd(label));
}

static inline const char *_CcuOpenDo(const char *label)
{
    return _CcuInsist(CcuDoWhileBegin(label)) ? label : NULL;
}

#endif
