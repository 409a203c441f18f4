/* join.h - making a communicator of ranks that have yet to meet. derive.h has the other ways. */
#ifndef TUTTI_COMM_JOIN_H
#define TUTTI_COMM_JOIN_H

#include "comm/comm.h"
#include "comm/meeting.h"

/* Joining has two halves, so that one thread can join as several ranks. Only the second waits. It
 * must follow a first half that succeeded, and frees what that made. */
typedef struct tutti_joining tutti_joining;

tutti_status tutti_join_begin(const tutti_venue *venue, int rank, int size,
                              const HcclCommConfig *config, tutti_joining **joining);

/* If another rank has to open the meeting, the first half leaves the search for it to this, or else
 * to the second half. Call it for all of a thread's ranks before the second half of any. */
void tutti_join_arrive(tutti_joining *joining);

tutti_status tutti_join_end(tutti_joining *joining, HcclComm *handle);

/* Makes all ranks, or none. */
tutti_status tutti_join_all(int size, const int32_t *devices, HcclComm *handles);

#endif
