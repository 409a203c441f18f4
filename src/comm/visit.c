/* A rank's side of a meeting. */
#include "comm/meeting.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* The host knows who is missing, so it gets the time to say so. */
#define GRACE TUTTI_SECOND

static tutti_status fail_closed(void)
{
    return tutti_fail(
        HCCL_E_TCP_CONNECT,
        "the meeting of the ranks is over or cannot be reached: its process has ended, "
        "is on another host or runs another Tutti, another rank's failure ended it, or "
        "this root info has been used; get a new one from HcclGetRootInfo");
}

static tutti_status enter(tutti_visit *visit, const tutti_venue *venue)
{
    while ((visit->socket = tutti_local_connect(venue->name)) < 0) {
        const bool is_closed = errno == ECONNREFUSED;

        if (errno == EACCES)
            return tutti_fail(HCCL_E_TCP_CONNECT, "the meeting of the ranks belongs to another "
                                                  "user; run all ranks as the same");
        if (!is_closed && errno != EAGAIN)
            return tutti_fail_system("reach the other ranks");
        if ((is_closed && !venue->opens_on_demand) || tutti_now() >= visit->deadline)
            return fail_closed();

        const tutti_status status = is_closed ? tutti_meeting_open(venue) : HCCL_E_AGAIN;
        if (status == HCCL_E_AGAIN)
            usleep(200);
        else if (status != TUTTI_OK)
            return status;
    }
    return TUTTI_OK;
}

tutti_status tutti_visit_begin(tutti_visit *visit, const tutti_venue *venue,
                               const tutti_arrival *arrival)
{
    const bool is_endless = arrival->patience == TUTTI_FOREVER;

    visit->size = arrival->size;
    visit->deadline = is_endless ? TUTTI_FOREVER : tutti_deadline(arrival->patience + GRACE);
    const tutti_status status = enter(visit, venue);
    if (status == TUTTI_OK) /* if the host has gone, collecting tells why */
        tutti_local_send(visit->socket, arrival, sizeof *arrival, NULL);
    return status;
}

static tutti_status hear(const tutti_visit *visit, tutti_outcome *outcome, tutti_attachments *files)
{
    struct pollfd socket = {.fd = visit->socket, .events = POLLIN};

    while (!tutti_local_receive(visit->socket, outcome, sizeof *outcome, files)) {
        const tutti_time now = tutti_now();
        if (errno != EAGAIN)
            return fail_closed();
        if (now >= visit->deadline)
            return tutti_fail(
                HCCL_E_TIMEOUT,
                "the process that holds the meeting of the ranks did not answer within "
                "HCCL_CONNECT_TIMEOUT; see whether it is stopped");
        const struct timespec timeout = tutti_timespec(visit->deadline - now);
        ppoll(&socket, 1, &timeout, NULL);
    }
    if (outcome->failure.status == TUTTI_OK)
        return TUTTI_OK;
    return tutti_fail(outcome->failure.status, "%.*s", TUTTI_MESSAGE_BYTES - 1,
                      outcome->failure.message);
}

static tutti_status read_cards(const tutti_attachments *files, tutti_card *cards, int size)
{
    const size_t bytes = (size_t)size * sizeof *cards;

    errno = EMFILE; /* why the file would be missing */
    if (!files->count || pread(files->fds[0], cards, bytes, 0) != (ssize_t)bytes)
        return tutti_fail_system("read the ranks' addresses");
    return TUTTI_OK;
}

tutti_status tutti_visit_end(tutti_visit *visit, tutti_card *cards, uint64_t id[2])
{
    tutti_outcome outcome;
    tutti_attachments files = {0};

    tutti_status status = hear(visit, &outcome, &files);
    if (status == TUTTI_OK) {
        id[0] = outcome.id[0];
        id[1] = outcome.id[1];
        status = read_cards(&files, cards, visit->size);
    }
    tutti_attachments_close(&files);
    close(visit->socket);
    return status;
}
