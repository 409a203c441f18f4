/* C has no `catch`, but the unwinder asks each frame's personality routine whether it handles an
 * exception (Itanium C++ ABI, level I). One frame here gets a routine that says yes. */
#include "ccu/guard.h"

#include <setjmp.h>
#include <stddef.h>
#include <unwind.h>

#if defined(__GCC_HAVE_DWARF2_CFI_ASM) && !defined(__arm__)

/* The program has these if it is C++. They keep its count of uncaught exceptions right. */
void *__cxa_begin_catch(void *exception) __attribute__((weak));
void __cxa_end_catch(void) __attribute__((weak));

static _Thread_local jmp_buf *landing;

static void dispose_of(struct _Unwind_Exception *exception)
{
    if (__cxa_begin_catch && __cxa_end_catch) {
        __cxa_begin_catch(exception);
        __cxa_end_catch();
    } else if (exception->exception_cleanup) {
        exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
    }
}

/* Not static, so that it keeps its name, and its place, under link-time optimisation. */
__attribute__((used, visibility("hidden"))) _Unwind_Reason_Code
tutti_guard_personality(int version, _Unwind_Action actions, _Unwind_Exception_Class language,
                        struct _Unwind_Exception *exception, struct _Unwind_Context *context);

_Unwind_Reason_Code tutti_guard_personality(int version, _Unwind_Action actions,
                                            _Unwind_Exception_Class language,
                                            struct _Unwind_Exception *exception,
                                            struct _Unwind_Context *context)
{
    (void)version;
    (void)language;
    (void)context;
    if (actions & _UA_FORCE_UNWIND) /* the thread is ending */
        return _URC_CONTINUE_UNWIND;
    if (actions & _UA_SEARCH_PHASE)
        return _URC_HANDLER_FOUND;
    dispose_of(exception);
    longjmp(*landing, 1);
}

/* The directive comes last, or the call would be a jump that leaves no frame. 0x1b says that the
 * address is relative, and of 4 bytes. */
__attribute__((noinline)) static void call_in_frame(void (*function)(void *), void *argument)
{
    function(argument);
    __asm__ volatile(".cfi_personality 0x1b, tutti_guard_personality" ::: "memory");
}

bool tutti_call_guarded(void (*function)(void *), void *argument)
{
    jmp_buf here, *const outer = landing;

    if (setjmp(here)) {
        landing = outer;
        return false;
    }
    landing = &here;
    call_in_frame(function, argument);
    landing = outer;
    return true;
}

#else /* An exception passes through, to the program. */

bool tutti_call_guarded(void (*function)(void *), void *argument)
{
    function(argument);
    return true;
}

#endif
