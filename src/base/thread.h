/* thread.h - the library's own threads. */
#ifndef TUTTI_BASE_THREAD_H
#define TUTTI_BASE_THREAD_H

#include "base/error.h"

/* Starts a detached thread that takes none of the program's signals. `name` has at most 15
 * characters. */
tutti_status tutti_thread_start(const char *name, void *(*run)(void *), void *argument);

#endif
