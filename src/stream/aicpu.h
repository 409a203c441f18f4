/* aicpu.h - the AICPU engine's thread, which runs tasks while the program computes.
 *
 * A stream that has a task for it is its alone until that task has ended. So the task keeps the
 * stream's order, and is cancelled as any other. The thread starts on first use, takes turns among
 * its streams, and parks when it has none. While they stall it sleeps on the process's bell: who
 * changes memory that such a task polls must call tutti_aicpu_wake.
 *
 * A task that stays, such as a server, needs a stream of its own. The bounded rings that feed this
 * thread with a program's primitives are those of hcomm/hthread.h.
 */
#ifndef TUTTI_STREAM_AICPU_H
#define TUTTI_STREAM_AICPU_H

#include "stream/stream.h"

/* Submitting does this too. */
tutti_status tutti_aicpu_start(void);

/* As tutti_stream_submit, but the task never runs in the caller, or in a thread that waits. */
tutti_status tutti_aicpu_submit(tutti_stream *stream, const tutti_task_kind *kind, const void *task,
                                size_t bytes);

/* For a task that is about to stall, and expects nothing soon. While all its tasks say so, the
 * thread parks: the bell does not wake it, and it looks at them only every 10 ms. */
void tutti_aicpu_doze(void);

/* Has the tasks looked at now. It makes a system call only if the thread sleeps. */
void tutti_aicpu_wake(void);

/* Whether the caller is that thread. */
bool tutti_aicpu_is_caller(void);

#endif
