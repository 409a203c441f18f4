/* The host's side of a meeting. */
#include "comm/meeting.h"

#include "base/thread.h"
#include "comm/doors.h"
#include "comm/roll.h"
#include "net/descriptors.h"
#include "net/wire.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum stage { UNPROVEN, PROVEN, ADMITTED, GONE } stage;

typedef struct caller {
    stage stage;
    tutti_handshake handshake; /* with its socket */
    bool is_this_process;
    tutti_arrival arrival;
    void *parcel; /* until it is admitted */
    size_t arrival_done, parcel_heard, outcome_done, cards_done, parcel_told;
} caller;

typedef struct meeting {
    tutti_secret secret;
    tutti_doors doors;
    TUTTI_ARRAY(caller) callers;        /* in the order in which they came */
    TUTTI_ARRAY(struct pollfd) watched; /* has room for all callers and doors */
    tutti_roll roll;
    tutti_outcome outcome;
    void *parcel;
} meeting;

static void drop(caller *c)
{
    close(c->handshake.socket);
    free(c->parcel);
    c->parcel = NULL;
    c->stage = GONE;
}

static void forget_the_gone(meeting *m)
{
    size_t kept = 0;

    for (size_t i = 0; i < m->callers.count; i++)
        if (m->callers.at[i].stage != GONE && kept++ != i)
            m->callers.at[kept - 1] = m->callers.at[i];
    m->callers.count = kept;
}

/* Drops the earliest caller that is still in the handshake, if more than `most` are. */
static bool thin_out(meeting *m, size_t most)
{
    caller *earliest = NULL;
    size_t count = 0;

    for (size_t i = 0; i < m->callers.count; i++)
        if (m->callers.at[i].stage == UNPROVEN && count++ == 0)
            earliest = &m->callers.at[i];
    if (earliest && count > most)
        drop(earliest);
    return count > most;
}

static tutti_status hear_proof(caller *c)
{
    const tutti_status status = tutti_handshake_advance(&c->handshake);

    if (status != TUTTI_OK && status != HCCL_E_AGAIN)
        drop(c);
    if (status != TUTTI_OK)
        return TUTTI_OK;
    c->stage = PROVEN;
    if (memcmp(c->handshake.purpose, &TUTTI_OWN_DIALECT, sizeof(tutti_dialect)) == 0)
        return TUTTI_OK;
    return tutti_fail_quietly(HCCL_E_PARA,
                              "the ranks run different versions of Tutti; run the same on all");
}

static tutti_status admit(meeting *m, caller *c)
{
    c->stage = ADMITTED;
    tutti_descriptors_provide(c->arrival.size); /* this process need not be a rank */
    const tutti_status status = tutti_roll_add(&m->roll, &c->arrival);

    if (status == TUTTI_OK && c->parcel) {
        m->outcome.parcel_bytes = c->arrival.parcel_bytes;
        m->parcel = c->parcel;
        c->parcel = NULL;
    }
    return status;
}

static tutti_status hear_arrival(meeting *m, caller *c)
{
    const int fd = c->handshake.socket;
    tutti_status status = tutti_wire_receive(fd, &c->arrival, sizeof c->arrival, &c->arrival_done);

    if (status == TUTTI_OK && tutti_arrival_is_sound(&c->arrival)) {
        const size_t bytes = c->arrival.parcel_bytes;
        if (bytes && !c->parcel && !(c->parcel = malloc(bytes)))
            return tutti_fail_memory("rank 0's tuning");
        status = tutti_wire_receive(fd, c->parcel, bytes, &c->parcel_heard);
        if (status == TUTTI_OK)
            return admit(m, c);
    }
    if (status != HCCL_E_AGAIN)
        drop(c);
    return TUTTI_OK;
}

/* Whoever gives no proof or no proper card is a stranger, and is dropped without harm to the
 * others. */
static tutti_status listen_to(meeting *m, caller *c)
{
    if (c->stage == ADMITTED)
        return tutti_fail_quietly(HCCL_E_REMOTE,
                                  "rank %d left before all had joined; its own output may say why",
                                  c->arrival.rank);
    return c->stage == UNPROVEN ? hear_proof(c) : hear_arrival(m, c);
}

static tutti_status answer_door(meeting *m, int door)
{
    caller c = {.handshake.secret = m->secret};
    const int fd = tutti_doors_accept(&m->doors, door);

    if (fd < 0) /* any other error is the caller's own */
        return tutti_descriptors_have_run_out() && !thin_out(m, 0)
                   ? tutti_fail_system("let one more rank join")
                   : TUTTI_OK;
    c.handshake.socket = fd;
    c.is_this_process = door == TUTTI_LOCAL_DOOR && tutti_local_peer_is_this_process(fd);
    if (!tutti_array_reserve(&m->watched, m->callers.count + 1 + TUTTI_DOORS) ||
        !tutti_array_push(&m->callers, c)) {
        close(fd);
        return tutti_fail_memory("one more rank");
    }
    thin_out(m, (size_t)tutti_descriptors_for_strangers());
    return hear_proof(&m->callers.at[m->callers.count - 1]);
}

static bool watch(meeting *m, size_t count, tutti_time deadline)
{
    const struct timespec timeout = tutti_timespec(TUTTI_MAX(deadline - tutti_now(), 0));
    return ppoll(m->watched.at, count, &timeout, NULL) >= 0 || errno == EINTR;
}

static tutti_status serve_once(meeting *m)
{
    const size_t count = m->callers.count;
    tutti_status status = TUTTI_OK;

    for (size_t i = 0; i < count; i++)
        m->watched.at[i] = (struct pollfd){m->callers.at[i].handshake.socket, POLLIN, 0};
    for (size_t door = 0; door < TUTTI_DOORS; door++)
        m->watched.at[count + door] = (struct pollfd){m->doors.listeners[door], POLLIN, 0};
    if (!watch(m, count + TUTTI_DOORS, m->roll.size ? m->roll.deadline : TUTTI_FOREVER))
        return tutti_fail_system("wait for the ranks");

    for (size_t i = 0; status == TUTTI_OK && i < count + TUTTI_DOORS; i++)
        if (m->watched.at[i].revents)
            status = i < count ? listen_to(m, &m->callers.at[i]) : answer_door(m, (int)(i - count));
    forget_the_gone(m);
    return status;
}

static tutti_status await_guests(meeting *m)
{
    tutti_status status;

    while ((status = tutti_roll_judge(&m->roll, tutti_now())) == HCCL_E_AGAIN)
        if ((status = serve_once(m)) != TUTTI_OK)
            break;
    return status;
}

static tutti_status tell_more(const meeting *m, caller *c)
{
    const int fd = c->handshake.socket;
    tutti_status status = tutti_wire_send(fd, &m->outcome, sizeof m->outcome, &c->outcome_done);

    if (status != TUTTI_OK || m->outcome.failure.status != TUTTI_OK)
        return status;
    status = tutti_wire_send(fd, m->roll.cards, (size_t)m->roll.size * sizeof *m->roll.cards,
                             &c->cards_done);
    if (status != TUTTI_OK)
        return status;
    return tutti_wire_send(fd, m->parcel, m->outcome.parcel_bytes, &c->parcel_told);
}

/* Tells the guests in this process, or those in others, as fast as each will listen. */
static void tell(meeting *m, bool this_process)
{
    const tutti_time deadline = m->roll.patience ? tutti_deadline(m->roll.patience) : TUTTI_FOREVER;
    size_t waiting;

    do {
        waiting = 0;
        for (size_t i = 0; i < m->callers.count; i++) {
            caller *c = &m->callers.at[i];
            if (c->stage == GONE || c->is_this_process != this_process)
                continue;
            if (tell_more(m, c) == HCCL_E_AGAIN)
                m->watched.at[waiting++] = (struct pollfd){c->handshake.socket, POLLOUT, 0};
            else
                drop(c);
        }
    } while (waiting && tutti_now() < deadline && watch(m, waiting, deadline));
}

/* Members hear of a failure even if they have not been admitted. */
static void drop_outsiders(meeting *m)
{
    const stage least = m->outcome.failure.status == TUTTI_OK ? ADMITTED : PROVEN;

    for (size_t i = 0; i < m->callers.count; i++)
        if (m->callers.at[i].stage < least)
            drop(&m->callers.at[i]);
}

static void discard(meeting *m)
{
    for (size_t i = 0; i < m->callers.count; i++)
        if (m->callers.at[i].stage != GONE)
            drop(&m->callers.at[i]);
    tutti_roll_free(&m->roll);
    free(m->parcel);
    free(m->watched.at);
    free(m->callers.at);
    free(m);
}

static void *host(void *argument)
{
    meeting *m = argument;
    const tutti_status status = await_guests(m);

    tutti_failure_keep(&m->outcome.failure, status);
    tutti_random_bytes(m->outcome.id, sizeof m->outcome.id);
    tutti_doors_close(&m->doors);
    drop_outsiders(m);
    tell(m, false);
    tell(m, true); /* last, as this process may then exit */
    discard(m);
    return NULL;
}

static tutti_status open_at(tutti_venue *venue)
{
    tutti_doors doors;
    tutti_status status = tutti_doors_open(&doors, venue);
    if (status != TUTTI_OK)
        return status;

    meeting *m = malloc(sizeof *m);
    if (m)
        *m = (meeting){.secret = venue->secret, .doors = doors};
    status = m && tutti_array_reserve(&m->watched, TUTTI_DOORS)
                 ? tutti_thread_start("tutti-meeting", host, m)
                 : tutti_fail_memory("a meeting");
    if (status != TUTTI_OK)
        tutti_doors_close(&doors);
    if (status != TUTTI_OK && m)
        discard(m);
    return status;
}

tutti_status tutti_meeting_open(const tutti_venue *venue)
{
    tutti_venue copy = *venue;
    return open_at(&copy);
}

tutti_status tutti_meeting_open_anywhere(tutti_venue *venue)
{
    *venue = (tutti_venue){.ports = 1, .was_opened = true};
    tutti_secret_make(&venue->secret);
    return tutti_local_new_name(venue->name) ? open_at(venue)
                                             : tutti_fail_system("get random numbers");
}
