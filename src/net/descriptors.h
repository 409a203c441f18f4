/* descriptors.h - how the process's limit on open files is shared out. */
#ifndef TUTTI_NET_DESCRIPTORS_H
#define TUTTI_NET_DESCRIPTORS_H

#include <stdbool.h>

/* Raises the soft limit, as far as the hard one allows, if it is too low for a job of this size. */
void tutti_descriptors_provide(int ranks);

/* How many callers a listener may keep waiting for their proof. Beyond that it drops the earliest,
 * and a member calls again. */
int tutti_descriptors_for_strangers(void);

/* Whether errno says that there was no room for another socket. */
bool tutti_descriptors_have_run_out(void);

#endif
