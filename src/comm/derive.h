/* derive.h - making a communicator of some or all ranks of another.
 *
 * The members know each other already, so there is no meeting and nobody waits.
 */
#ifndef TUTTI_COMM_DERIVE_H
#define TUTTI_COMM_DERIVE_H

#include "comm/comm.h"

/* `members` are distinct ranks of the parent, which the caller has locked, and include its own. */
tutti_status tutti_derive_part(tutti_comm *parent, const uint32_t *members, int size, int rank,
                               uint64_t number, const HcclCommConfig *config, HcclComm *handle);

/* The same for the survivors of a communicator, this rank among them. They keep its settings. */
tutti_status tutti_derive_survivors(const tutti_comm *parent, const uint32_t *members, int size,
                                    HcclComm *handle);

/* Makes a communicator of all the parent's ranks and with its settings, whose calls keep no order
 * with the parent's. Its name is made of the parent's and `purpose`. */
tutti_status tutti_derive_twin(const tutti_comm *parent, const char *purpose, uint64_t number,
                               tutti_mode mode, HcclComm *handle);

#endif
