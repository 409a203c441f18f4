#include "comm/search.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The first place is nearly always right, so each further one is tried a little later. */
#define STAGGER (5 * TUTTI_MILLISECOND)
#define SHORTEST_PAUSE TUTTI_MILLISECOND
#define LONGEST_PAUSE (500 * TUTTI_MILLISECOND)

enum { LOCAL, FIRST_REMOTE };

/* A place where the meeting may be. */
typedef struct lead {
    tutti_ip address;
    tutti_handshake handshake; /* its socket is -1 between calls */
    tutti_time next_call;      /* never, once it is given up */
    int error;                 /* why the last call failed */
} lead;

typedef struct search {
    const tutti_venue *venue;
    tutti_time start;
    lead *leads;
    struct pollfd *watched;
    size_t count;
    bool has_opened;
    int found; /* a socket, or -1 */
} search;

tutti_status tutti_fail_meeting_closed(void)
{
    return tutti_fail(
        HCCL_E_TCP_CONNECT,
        "the meeting of the ranks is over or cannot be reached: its process has ended, "
        "is on another host with TUTTI_TRANSPORTS=shm, another rank's failure ended it, or "
        "this root info has been used; get a new one from HcclGetRootInfo");
}

tutti_status tutti_fail_meeting_silent(void)
{
    return tutti_fail(HCCL_E_TIMEOUT,
                      "the process that holds the meeting of the ranks did not answer within "
                      "HCCL_CONNECT_TIMEOUT; see whether it is stopped");
}

static bool is_calling(const lead *l)
{
    return l->handshake.socket >= 0;
}

static void add_lead(search *s, tutti_ip address, int port)
{
    address.port = (uint16_t)port;
    s->leads[s->count] = (lead){
        .address = address,
        .handshake.socket = -1,
        .next_call = s->start + (s->count ? (tutti_time)s->count - FIRST_REMOTE : 0) * STAGGER,
    };
    s->count++;
}

static bool may_open(const tutti_venue *venue)
{
    return venue->is_host || venue->opens_on_demand;
}

static void list_leads(search *s)
{
    const tutti_venue *venue = s->venue;
    const int end = TUTTI_MIN(venue->address.port + venue->ports, UINT16_MAX + 1);

    add_lead(s, (tutti_ip){0}, 0);
    for (int port = venue->address.port; port < end && !may_open(venue); port++) {
        if (tutti_ip_is_set(&venue->address))
            add_lead(s, venue->address, port);
        for (int i = 0; i < TUTTI_OTHER_ADDRESSES; i++)
            if (tutti_ip_is_set(&venue->other_addresses[i]))
                add_lead(s, venue->other_addresses[i], port);
    }
}

/* A meeting that is crowded drops callers, and one that is yet to open may be worth the wait. */
static void hang_up(const search *s, lead *l, int error)
{
    const bool is_crowded = error == ECONNRESET || error == EPIPE || error == EAGAIN;
    const tutti_time now = tutti_now();
    const tutti_time pause = TUTTI_MIN(SHORTEST_PAUSE + (now - s->start) / 8, LONGEST_PAUSE);

    if (is_calling(l))
        close(l->handshake.socket);
    l->handshake.socket = -1;
    l->error = error;
    l->next_call = s->venue->was_opened && !is_crowded ? TUTTI_FOREVER : now + pause;
}

static tutti_status open_meeting(search *s)
{
    if (s->has_opened)
        return tutti_fail(HCCL_E_TCP_CONNECT,
                          "the meeting of the ranks failed before this rank, which holds it, got "
                          "in; the output of the others may say why, or else raise ulimit -n");
    const tutti_status status = tutti_meeting_open(s->venue);

    s->has_opened = status == TUTTI_OK;
    if (s->has_opened)
        s->leads[LOCAL].next_call = s->start;
    return status == HCCL_E_AGAIN ? TUTTI_OK : status;
}

static tutti_status call(search *s, lead *l)
{
    const bool is_local = l == &s->leads[LOCAL];
    const int fd = is_local ? tutti_local_connect(s->venue->name) : tutti_tcp_dial(&l->address);
    const int error = errno;

    if (fd >= 0) {
        l->handshake = (tutti_handshake){.socket = fd, .dials = true, .secret = s->venue->secret};
        memcpy(l->handshake.purpose, &TUTTI_OWN_DIALECT, sizeof(tutti_dialect));
        return TUTTI_OK;
    }
    if (is_local && error == EACCES && s->count == FIRST_REMOTE)
        return tutti_fail(HCCL_E_TCP_CONNECT, "the meeting of the ranks belongs to another "
                                              "user; run all ranks as the same");
    if (is_local && error != EACCES && error != ECONNREFUSED && error != EAGAIN)
        return tutti_fail_system("reach the other ranks");
    hang_up(s, l, error);
    return is_local && error == ECONNREFUSED && may_open(s->venue) ? open_meeting(s) : TUTTI_OK;
}

/* Makes the calls that are due, and brings `wake` forward to the next. */
static tutti_status make_calls(search *s, tutti_time *wake)
{
    for (lead *l = s->leads; l < s->leads + s->count; l++) {
        const bool is_due = !is_calling(l) && l->next_call <= tutti_now();
        const tutti_status status = is_due ? call(s, l) : TUTTI_OK;
        if (status != TUTTI_OK)
            return status;
        if (!is_calling(l))
            *wake = TUTTI_MIN(*wake, l->next_call);
        if (is_calling(&s->leads[LOCAL]))
            break;
    }
    return TUTTI_OK;
}

static void hear(search *s, lead *l)
{
    const tutti_status status = tutti_handshake_advance(&l->handshake);

    if (status == TUTTI_OK) {
        s->found = l->handshake.socket;
        l->handshake.socket = -1;
    } else if (status != HCCL_E_AGAIN) {
        hang_up(s, l, status == HCCL_E_PARA ? EKEYREJECTED : errno);
    }
}

/* poll refuses a list that is longer than the limit on open files, so it gets no idle leads. */
static void await_answers(search *s, tutti_time wake)
{
    const struct timespec timeout = tutti_timespec(TUTTI_MAX(wake - tutti_now(), 0));
    struct pollfd *next = s->watched;

    for (lead *l = s->leads; l < s->leads + s->count; l++)
        if (is_calling(l))
            *next++ = (struct pollfd){l->handshake.socket, POLLIN, 0};
    ppoll(s->watched, (nfds_t)(next - s->watched), &timeout, NULL);
    next = s->watched;
    for (lead *l = s->leads; l < s->leads + s->count && s->found < 0; l++)
        if (is_calling(l) && (next++)->revents)
            hear(s, l);
}

static bool has_hope(const search *s)
{
    for (size_t i = 0; i < s->count; i++)
        if (s->leads[i].next_call != TUTTI_FOREVER)
            return true;
    return false;
}

/* What happened at the first address, unless somebody elsewhere refused the secret. */
static const char *find_reason(const search *s)
{
    const lead *first = &s->leads[s->count > FIRST_REMOTE ? FIRST_REMOTE : LOCAL];

    for (size_t i = 0; i < s->count; i++)
        if (s->leads[i].error == EKEYREJECTED)
            return "what listens there belongs to another job, or has another TUTTI_JOB_KEY";
    if (first->error == ECONNRESET)
        return "it hangs up, as for a host that HCCL_WHITELIST_FILE lacks";
    return first->error ? strerror(first->error) : "no answer";
}

static tutti_status give_up(const search *s)
{
    const tutti_venue *venue = s->venue;
    const char *where = "its local socket";
    tutti_ip_words address;

    if (is_calling(&s->leads[LOCAL]))
        return tutti_fail_meeting_silent();
    if (s->count > FIRST_REMOTE) {
        address = tutti_ip_in_words(&s->leads[FIRST_REMOTE].address);
        where = address.text;
    }
    const bool has_more_ports = s->count > FIRST_REMOTE && venue->ports > 1;
    if (has_hope(s))
        return tutti_fail(HCCL_E_TIMEOUT,
                          "the meeting of the ranks was not found at %s%s within "
                          "HCCL_CONNECT_TIMEOUT: %s; see that %s runs, can be reached, and was "
                          "started with the same settings%s",
                          where, has_more_ports ? " or the ports after it" : "", find_reason(s),
                          venue->was_opened ? "the maker of the root info" : "rank 0",
                          venue->table ? " and rank table" : "");
    if (s->count == FIRST_REMOTE)
        return tutti_fail_meeting_closed();
    return tutti_fail(HCCL_E_TCP_CONNECT,
                      "the meeting of the ranks is over or cannot be reached at %s: %s; if its "
                      "process has ended, another rank's failure ended it, or this root info has "
                      "been used, get a new one from HcclGetRootInfo; if the address is wrong, set "
                      "HCCL_SOCKET_IFNAME on its host",
                      where, find_reason(s));
}

static tutti_status follow_leads(search *s, tutti_time deadline)
{
    list_leads(s);
    while (s->found < 0) {
        tutti_time wake = deadline;
        const tutti_status status = make_calls(s, &wake);
        if (status != TUTTI_OK)
            return status;
        if (!has_hope(s) || tutti_now() >= deadline)
            return give_up(s);
        await_answers(s, wake);
    }
    return TUTTI_OK;
}

tutti_status tutti_search(const tutti_venue *venue, tutti_time deadline, int *socket)
{
    const size_t most = FIRST_REMOTE + (size_t)venue->ports * (1 + TUTTI_OTHER_ADDRESSES);
    search s = {
        .venue = venue,
        .start = tutti_now(),
        .leads = calloc(most, sizeof *s.leads),
        .watched = calloc(most, sizeof *s.watched),
        .found = -1,
    };
    const tutti_status status =
        s.leads && s.watched ? follow_leads(&s, deadline) : tutti_fail_memory("a meeting");
    for (size_t i = 0; i < s.count; i++)
        if (is_calling(&s.leads[i]))
            close(s.leads[i].handshake.socket);
    free(s.watched);
    free(s.leads);
    *socket = s.found;
    return status;
}
