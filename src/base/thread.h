/* thread.h - the library's own threads. */
#ifndef TUTTI_BASE_THREAD_H
#define TUTTI_BASE_THREAD_H

#include "base/error.h"

/* Starts a detached thread that takes none of the program's signals. `name` has at most 15
 * characters. */
tutti_status tutti_thread_start(const char *name, void *(*run)(void *), void *argument);

/* For a thread that is woken for brief work: asks to run then, rather than when a thread that
 * computes on its core has used up its time slice. Its share of the core stays the same. Linux
 * heeds this from 6.12 on. */
void tutti_thread_be_prompt(void);

#endif
