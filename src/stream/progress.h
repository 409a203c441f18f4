/* progress.h - the thread that runs streams which the program has left alone.
 *
 * It looks at the streams every millisecond while they are in use, and parks when they are not.
 */
#ifndef TUTTI_STREAM_PROGRESS_H
#define TUTTI_STREAM_PROGRESS_H

#include "base/error.h"

/* Starts the thread, unless it runs already. It lasts as long as the process. */
tutti_status tutti_progress_start(void);

/* Call this after leaving a task unfinished. It makes a system call only to end the parking. */
void tutti_progress_expect_work(void);

#endif
