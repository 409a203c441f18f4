/* guard.h - calls a function that may be C++ and may throw, with no need of a C++ runtime. */
#ifndef TUTTI_CCU_GUARD_H
#define TUTTI_CCU_GUARD_H

#include <stdbool.h>

/* False if it has thrown. Its destructors have run by then, and the exception is gone. */
bool tutti_call_guarded(void (*function)(void *), void *argument);

#endif
