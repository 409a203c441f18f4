/* descriptors.h - how the process's limit on open files is shared out. */
#ifndef TUTTI_NET_DESCRIPTORS_H
#define TUTTI_NET_DESCRIPTORS_H

#include "base/error.h"

#include <stdbool.h>

/* Raises the soft limit, as far as the hard one allows, if it is too low for a job of this size. */
void tutti_descriptors_provide(int ranks);

/* Raises it likewise if a descriptor that has just been made is among the last few. Returns `fd`.
 */
int tutti_descriptors_keep_ahead(int fd);

/* Fails unless there are enough to make a communicator. A lack would otherwise show in odd ways,
 * as when plugins seem to be missing. */
tutti_status tutti_descriptors_check(void);

/* How many callers a listener may keep waiting for their proof. Beyond that it drops the earliest,
 * and a member calls again. */
int tutti_descriptors_for_strangers(void);

/* Whether errno says that there was no room for another socket. */
bool tutti_descriptors_have_run_out(void);

#endif
