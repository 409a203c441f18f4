/* tap.h - results in the Test Anything Protocol. Call these from one thread of one process. */
#ifndef TAP_H
#define TAP_H

#include <stdbool.h>

#define TAP_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))

/* Each states one promise, and returns whether it held. */
bool tap_ok(bool held, const char *promise, ...) TAP_PRINTF(2);
bool tap_is(long long got, long long want, const char *promise, ...) TAP_PRINTF(3);
bool tap_contains(const char *text, const char *part, const char *promise, ...) TAP_PRINTF(3);

void tap_skip(const char *promise, const char *reason);
void tap_note(const char *format, ...) TAP_PRINTF(1);

/* Prints the plan and returns main's exit status. */
int tap_done(void);

#endif
