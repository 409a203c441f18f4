/* join.h - the ways to make a communicator. */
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

/* `members` are distinct ranks of the parent, which the caller has locked, and include its own. */
tutti_status tutti_join_part(tutti_comm *parent, const uint32_t *members, int size, int rank,
                             uint64_t number, const HcclCommConfig *config, HcclComm *handle);

/* The same for the survivors of a communicator, this rank among them. They keep its settings. */
tutti_status tutti_join_survivors(const tutti_comm *parent, const uint32_t *members, int size,
                                  HcclComm *handle);

/* Makes a communicator of all the parent's ranks and with its settings, whose calls keep no order
 * with the parent's. Its name is made of the parent's and `purpose`. It waits for nobody. */
tutti_status tutti_join_twin(const tutti_comm *parent, const char *purpose, uint64_t number,
                             tutti_mode mode, HcclComm *handle);

#endif
