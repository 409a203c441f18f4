/* The host's side of a meeting. */
#include "comm/meeting.h"

#include "base/thread.h"
#include "engine/signature.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

enum { UNKNOWN = -1 };

typedef struct meeting {
    TUTTI_ARRAY(struct pollfd) sockets; /* the listener, then the guests */
    TUTTI_ARRAY(int) ranks;             /* for each socket */
    int size, first_rank, arrived;
    bool *is_here;
    int cards; /* a file */
    tutti_time deadline, patience;
} meeting;

static bool add_socket(meeting *m, int fd)
{
    if (!tutti_array_reserve(&m->ranks, m->sockets.count + 1) ||
        !tutti_array_push(&m->sockets, (struct pollfd){.fd = fd, .events = POLLIN}))
        return false;
    m->ranks.at[m->ranks.count++] = UNKNOWN;
    return true;
}

static void drop_socket(meeting *m, size_t i)
{
    close(m->sockets.at[i].fd);
    m->sockets.at[i] = m->sockets.at[--m->sockets.count];
    m->ranks.at[i] = m->ranks.at[--m->ranks.count];
}

static tutti_status answer_door(meeting *m)
{
    const int fd = tutti_local_accept(m->sockets.at[0].fd);

    if (fd < 0 && (errno == EAGAIN || errno == EACCES || errno == ECONNABORTED))
        return TUTTI_OK;
    if (fd < 0)
        return tutti_fail_system("let one more rank join");
    if (add_socket(m, fd))
        return TUTTI_OK;
    close(fd);
    return tutti_fail_memory("one more rank");
}

static tutti_status expect(meeting *m, const tutti_arrival *first)
{
    m->size = first->size;
    m->first_rank = first->rank;
    m->is_here = calloc((size_t)m->size, sizeof *m->is_here);
    m->cards = memfd_create("tutti-cards", MFD_CLOEXEC);
    if (m->cards < 0)
        return tutti_fail_system("create shared memory");
    return m->is_here ? TUTTI_OK : tutti_fail_memory("the list of ranks");
}

static tutti_status admit(meeting *m, const tutti_arrival *guest)
{
    const tutti_status status = m->size ? TUTTI_OK : expect(m, guest);
    if (status != TUTTI_OK)
        return status;
    if (guest->size != m->size)
        return tutti_fail_quietly(HCCL_E_PARA,
                                  "nRanks is %d on rank %d but %d on rank %d; give all the same",
                                  m->size, m->first_rank, guest->size, guest->rank);
    if (m->is_here[guest->rank])
        return tutti_fail_quietly(
            HCCL_E_PARA, "two callers say they are rank %d; give each its own", guest->rank);
    if (pwrite(m->cards, &guest->card, sizeof guest->card,
               guest->rank * (off_t)sizeof guest->card) != sizeof guest->card)
        return tutti_fail_system("keep a rank's address");

    m->is_here[guest->rank] = true;
    m->arrived++;
    if (tutti_deadline(guest->patience) < m->deadline) {
        m->deadline = tutti_deadline(guest->patience);
        m->patience = guest->patience;
    }
    return TUTTI_OK;
}

static bool is_sound(const tutti_arrival *guest)
{
    return guest->version == TUTTI_MEETING_VERSION && guest->size <= TUTTI_MOST_RANKS &&
           guest->rank >= 0 && guest->rank < guest->size && guest->patience >= 0 &&
           (guest->patience == TUTTI_FOREVER || guest->patience <= INT32_MAX * TUTTI_SECOND);
}

/* Whoever sends no proper card is a stranger, and is dropped without harm to the others. */
static tutti_status listen_to(meeting *m, size_t i)
{
    tutti_arrival guest;

    if (m->ranks.at[i] != UNKNOWN)
        return tutti_fail_quietly(HCCL_E_REMOTE,
                                  "rank %d left before all had joined; its own output may say why",
                                  m->ranks.at[i]);
    const bool has_spoken = tutti_local_receive(m->sockets.at[i].fd, &guest, sizeof guest, NULL);
    if (has_spoken && is_sound(&guest)) {
        m->ranks.at[i] = guest.rank;
        return admit(m, &guest);
    }
    if (has_spoken || errno != EAGAIN)
        drop_socket(m, i);
    return TUTTI_OK;
}

static tutti_status name_absentees(const meeting *m)
{
    char list[200] = "";

    for (int rank = 0; rank < m->size; rank++) {
        const size_t used = strlen(list);
        if (m->is_here[rank])
            continue;
        if (used > sizeof list - 32) {
            snprintf(list + used, sizeof list - used, ", ...");
            break;
        }
        snprintf(list + used, sizeof list - used, "%srank %d", used ? ", " : "", rank);
    }
    return tutti_fail_quietly(HCCL_E_TIMEOUT,
                              "only %d of %d ranks joined within %g s; missing: %s; see that all "
                              "were started and got the same root info, or raise "
                              "HCCL_CONNECT_TIMEOUT",
                              m->arrived, m->size, tutti_seconds(m->patience), list);
}

static tutti_status await_guests(meeting *m)
{
    tutti_status status = TUTTI_OK;

    while (status == TUTTI_OK && (!m->size || m->arrived < m->size)) {
        const tutti_time now = tutti_now();
        if (now >= m->deadline)
            return name_absentees(m);
        const struct timespec timeout = tutti_timespec(m->deadline - now);
        if (ppoll(m->sockets.at, m->sockets.count, &timeout, NULL) < 0 && errno != EINTR)
            return tutti_fail_system("wait for the ranks");

        for (size_t i = m->sockets.count; status == TUTTI_OK && i-- > 0;)
            if (m->sockets.at[i].revents)
                status = i ? listen_to(m, i) : answer_door(m);
    }
    return status;
}

static void tell(const meeting *m, const tutti_outcome *outcome, bool this_process)
{
    const tutti_attachments files = {{m->cards}, outcome->failure.status == TUTTI_OK};

    for (size_t i = 1; i < m->sockets.count; i++) {
        const int fd = m->sockets.at[i].fd;
        if (tutti_local_peer_is_this_process(fd) == this_process &&
            (m->ranks.at[i] != UNKNOWN || !files.count))
            tutti_local_send(fd, outcome, sizeof *outcome, &files);
    }
}

static void discard(meeting *m)
{
    for (size_t i = 1; i < m->sockets.count; i++)
        close(m->sockets.at[i].fd);
    if (m->cards >= 0)
        close(m->cards);
    free(m->is_here);
    free(m->ranks.at);
    free(m->sockets.at);
    free(m);
}

static void *host(void *argument)
{
    meeting *m = argument;
    tutti_outcome outcome = {0};
    tutti_status status = await_guests(m);

    if (status == TUTTI_OK && getentropy(outcome.id, sizeof outcome.id) != 0)
        status = tutti_fail_system("get random numbers");
    tutti_failure_keep(&outcome.failure, status);
    tutti_local_stop_listening(m->sockets.at[0].fd);
    tell(m, &outcome, false);
    tell(m, &outcome, true); /* last, as this process may then exit */
    discard(m);
    return NULL;
}

tutti_status tutti_meeting_open(const tutti_venue *venue)
{
    const int listener = tutti_local_listen(venue->name);
    if (listener < 0)
        return errno == EADDRINUSE ? HCCL_E_AGAIN : tutti_fail_system("listen for the ranks");

    meeting *m = malloc(sizeof *m);
    if (m)
        *m = (meeting){.cards = -1, .deadline = TUTTI_FOREVER};
    const tutti_status status = m && add_socket(m, listener)
                                    ? tutti_thread_start("tutti-meeting", host, m)
                                    : tutti_fail_memory("a meeting");
    if (status != TUTTI_OK)
        close(listener);
    if (status != TUTTI_OK && m)
        discard(m);
    return status;
}
