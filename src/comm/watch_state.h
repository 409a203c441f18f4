/* watch_state.h - the inside of a watch, for watch.c and the files that are named below.
 *
 * All of it is under the grapevine's lock.
 */
#ifndef TUTTI_COMM_WATCH_STATE_H
#define TUTTI_COMM_WATCH_STATE_H

#include "comm/watch.h"

enum { TUTTI_PUBLISHED_CALLS = 16 };
enum { TUTTI_NOT_SHRINKING = -1, TUTTI_HAS_GIVEN_UP = -2 }; /* in place of a leader */

/* On the wire it ends where the rest is zeros. */
typedef struct tutti_bulletin {
    int32_t awaited, leader, has_decided;
    int32_t status;                             /* of the failure that `cause` tells, if any */
    tutti_tag calls[1 + TUTTI_PUBLISHED_CALLS]; /* the one that waits, and then the latest first */
    char cause[TUTTI_MESSAGE_BYTES];
    uint8_t survivors[TUTTI_MOST_RANKS / 8];
} tutti_bulletin;

/* What is known of a peer. */
typedef struct tutti_news {
    tutti_loss loss;
    bool has_answered, has_opened; /* its process, and then its communicator */
    int32_t awaited, leader;
    tutti_tag latest_call;
    tutti_time asked_at; /* 0 unless an answer is due */
    tutti_time lost_at;
} tutti_news;

struct tutti_watch {
    tutti_post post; /* first */
    int users, rank, size;
    tutti_engine *engine;
    tutti_patience patience;
    tutti_person *people;
    tutti_news *news;

    tutti_failure verdict; /* as the peers are told */
    tutti_time stop_at;    /* 0 until there is a verdict or a suspect */
    int suspect;           /* whose link has failed, for a reason that is not known yet */
    tutti_failure link_failure;

    int reach[2];      /* how far round the ring it follows ranks, upward and downward */
    uint64_t compared; /* calls issued when the neighbours were last asked */
    int awaited[TUTTI_LANES];
    tutti_time asked_at[TUTTI_LANES];
    tutti_time warned_of; /* the start of that wait */
    int roll_from, roll_to;

    int32_t turned_to, leader;
    atomic_bool has_decided, is_aborted;
    uint8_t *survivors; /* a bit for each rank */
};

typedef struct tutti_rank_words {
    char text[128];
} tutti_rank_words;

/* "rank 2 (host alpha, pid 4711)" */
tutti_rank_words tutti_watch_name(const tutti_watch *watch, int rank);

/* Logs the thread's latest message in the rank's name. */
void tutti_watch_log(const tutti_watch *watch, tutti_log_level level);

void tutti_watch_ask(tutti_watch *watch, int peer);

static inline bool tutti_watch_has_stopped(const tutti_watch *watch)
{
    return watch->engine->is_stopping;
}

/* ---- bulletin.c: two of the post's functions ---- */

const void *tutti_bulletin_write(tutti_post *post, size_t *bytes);
void tutti_bulletin_hear(tutti_post *post, int peer, const char *data, size_t bytes);

/* ---- verdict.c ---- */

/* Both take the thread's latest message: for a failure that is this rank's, and for another's. */
void tutti_verdict_fail(tutti_watch *watch, tutti_status status);
void tutti_verdict_accept(tutti_watch *watch, tutti_status status);

/* Leaves, as the thread's latest message, how the peer was lost. */
void tutti_verdict_report_loss(const tutti_watch *watch, int peer);

/* Stops the engine, if the time for its last calls or for news of a suspect is up. */
void tutti_verdict_enforce(tutti_watch *watch, tutti_time now);

/* Stops the engine with the thread's latest message, and tells the peers what this rank `did`. */
void tutti_watch_withdraw(tutti_watch *watch, const char *did);

/* ---- ring.c ---- */

bool tutti_ring_is_neighbour(const tutti_watch *watch, int peer);
bool tutti_ring_follows(const tutti_watch *watch, int peer);
void tutti_ring_ask(tutti_watch *watch);

/* Reaches past the ranks that pass on no news, as they have left or are stopped. */
void tutti_ring_mend(tutti_watch *watch, tutti_time now);

/* ---- roll_call.c ---- */

/* Asks the next few ranks where they are. */
void tutti_roll_call(tutti_watch *watch);

/* Leaves, as the thread's latest message, who is waited for and who is absent. */
void tutti_roll_report(const tutti_watch *watch, const tutti_wait_note *wait, tutti_time waited);

/* ---- survivors.c ---- */

/* Takes the agreement a step further, maybe on a peer's bulletin. */
void tutti_survivors_advance(tutti_watch *watch, int peer, const tutti_bulletin *bulletin);

static inline bool tutti_watch_is_shrinking(const tutti_watch *watch)
{
    return watch->leader != TUTTI_HAS_GIVEN_UP && watch->survivors && !watch->has_decided;
}

#endif
