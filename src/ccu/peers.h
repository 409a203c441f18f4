/* peers.h - what the register machine does over channels. Results are as in machine_state.h. */
#ifndef TUTTI_CCU_PEERS_H
#define TUTTI_CCU_PEERS_H

#include "ccu/machine_state.h"

/* Posts a read or write, and has `done` recorded when it is complete. */
tutti_progress tutti_ccu_post_transfer(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                       uint32_t channel, const tutti_request *request,
                                       tutti_ccu_signal done);

/* `tell` may be NULL. */
tutti_progress tutti_ccu_notify_peer(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                     tutti_ccu_signal notify, const tutti_ccu_tell *tell);

tutti_progress tutti_ccu_await_peer(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                    tutti_ccu_signal notify);

/* For the end of a turn: sends what was posted, and records the transfers that are complete. */
void tutti_ccu_tend_flights(tutti_ccu_machine *m);

/* Afterwards no transfer touches this end's memory. */
void tutti_ccu_cancel_flights(tutti_ccu_machine *m);

#endif
