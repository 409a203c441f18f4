/* switchboard.h - TCP connections between the ranks of one job, made on demand and authenticated.
 *
 * A rank's switchboard listens for the job's other ranks. One thread serves all of a process: it
 * completes handshakes and keeps each connection until it is asked for. Any thread may call these
 * functions, and none blocks.
 */
#ifndef TUTTI_NET_SWITCHBOARD_H
#define TUTTI_NET_SWITCHBOARD_H

#include "net/address.h"
#include "net/handshake.h"

typedef struct tutti_switchboard tutti_switchboard;

/* Names one connection, as seen from one of its ends. */
typedef struct tutti_line {
    uint64_t id[2];
    int32_t rank, peer, index;
} tutti_line;

/* The caller is its first user. `own` and `is_everywhere` are as for tutti_tcp_listen. */
tutti_status tutti_switchboard_open(const tutti_settings *settings, const tutti_secret *secret,
                                    tutti_switchboard **result, tutti_ip *own, bool *is_everywhere);

/* Also listens at the other interfaces that the settings name, with the port and family of `own`,
 * and lists those addresses. */
void tutti_switchboard_widen(tutti_switchboard *board, const tutti_settings *settings,
                             const tutti_ip *own, tutti_ip *others, int room);

/* Both accept NULL. */
void tutti_switchboard_hold(tutti_switchboard *board);
void tutti_switchboard_release(tutti_switchboard *board);

/* Both ends call this until it is no longer HCCL_E_AGAIN. The socket is then the caller's. */
tutti_status tutti_switchboard_connect(tutti_switchboard *board, const tutti_line *line,
                                       const tutti_ip *peer, int *socket);

/* For a higher rank that does not know where its peer is: the oldest connection that has come on
 * the line. HCCL_E_AGAIN if there is none. */
tutti_status tutti_switchboard_answer(tutti_switchboard *board, const tutti_line *line,
                                      int *socket);

/* For such a socket. Until then, a forked child closes its own copy. */
void tutti_switchboard_close(int socket);

/* Drops the connections of one rank and id that were never asked for. */
void tutti_switchboard_hang_up(tutti_switchboard *board, const uint64_t id[2], int rank);

/* For the grapevine, which dials by itself. Its callers go to `adopt`, which may take no lock. */
tutti_handshake tutti_switchboard_grapevine_handshake(const tutti_switchboard *board);
void tutti_switchboard_hand_grapevine_to(void (*adopt)(int socket));

/* Wakes the process's waiters, once, when a socket is ready for what is asked. */
void tutti_switchboard_watch(int socket, bool reading, bool writing);

#endif
