/* A rank's side of a meeting.
 *
 * A host may have addresses that no other can reach. So a rank that has come across the network
 * gives out the one that it came from. Those whose cards still hold a guess are then on the
 * meeting's host, and it calls them where it has called the meeting.
 */
#include "comm/meeting.h"

#include "comm/search.h"
#include "net/wire.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* The host knows who is missing, so it gets the time to say so. */
#define GRACE TUTTI_SECOND

static tutti_time deadline_for(tutti_time patience)
{
    return patience == TUTTI_FOREVER ? TUTTI_FOREVER : tutti_deadline(patience + GRACE);
}

/* False if the time is up. */
static bool await(const tutti_visit *visit, short event)
{
    struct pollfd socket = {.fd = visit->socket, .events = event};
    const tutti_time left = visit->deadline - tutti_now();
    const struct timespec timeout = tutti_timespec(left);

    if (left > 0)
        ppoll(&socket, 1, &timeout, NULL);
    return left > 0;
}

/* If this fails, collecting tells why. */
static void hand_in(const tutti_visit *visit, const void *block, size_t bytes)
{
    size_t done = 0;

    while (tutti_wire_send(visit->socket, block, bytes, &done) == HCCL_E_AGAIN)
        if (!await(visit, POLLOUT))
            return;
}

static void learn_addresses(tutti_visit *visit, tutti_card *own)
{
    const tutti_ip near = tutti_tcp_own_end(visit->socket),
                   far = tutti_tcp_other_end(visit->socket);
    const bool is_afar =
        tutti_ip_is_set(&far) && !tutti_ip_is_loopback(&far) && !tutti_ip_is_same_host(&near, &far);

    visit->host = is_afar ? far : (tutti_ip){0};
    if (is_afar)
        tutti_card_settle_ip(own, &near);
}

tutti_status tutti_visit_begin(tutti_visit *visit, const tutti_venue *venue,
                               const tutti_arrival *arrival)
{
    const tutti_status status =
        tutti_search(venue, deadline_for(arrival->patience), &visit->socket);
    if (status != TUTTI_OK)
        return status;

    tutti_arrival own = *arrival;
    own.table = venue->table;
    own.parcel_bytes = visit->parcel.bytes;
    learn_addresses(visit, &own.card);
    visit->size = own.size;
    visit->deadline = deadline_for(own.patience); /* the host's clock starts only now */
    hand_in(visit, &own, sizeof own);
    hand_in(visit, visit->parcel.data, visit->parcel.bytes);
    return TUTTI_OK;
}

static tutti_status collect(const tutti_visit *visit, void *block, size_t bytes)
{
    size_t done = 0;
    tutti_status status;

    while ((status = tutti_wire_receive(visit->socket, block, bytes, &done)) == HCCL_E_AGAIN)
        if (!await(visit, POLLIN))
            return tutti_fail_meeting_silent();
    return status == TUTTI_OK ? TUTTI_OK : tutti_fail_meeting_closed();
}

static tutti_status pass_on(const tutti_failure *failure)
{
    const bool is_known = (unsigned)failure->status < HCCL_E_RESERVED;

    return tutti_fail(is_known ? failure->status : HCCL_E_REMOTE, "%.*s", TUTTI_MESSAGE_BYTES - 1,
                      failure->message);
}

static tutti_status fail_nonsense(int rank)
{
    return tutti_fail(HCCL_E_REMOTE,
                      "what the meeting says of rank %d makes no sense; see that all ranks run one "
                      "version of Tutti",
                      rank);
}

static tutti_status collect_cards(const tutti_visit *visit, tutti_card *cards)
{
    const tutti_status status = collect(visit, cards, (size_t)visit->size * sizeof *cards);

    for (int rank = 0; status == TUTTI_OK && rank < visit->size; rank++) {
        if (!tutti_card_is_sound(&cards[rank]))
            return fail_nonsense(rank);
        if (tutti_ip_is_set(&visit->host))
            tutti_card_settle_ip(&cards[rank], &visit->host);
    }
    return status;
}

static tutti_status collect_parcel(tutti_visit *visit, uint64_t bytes)
{
    if (bytes > TUTTI_PARCEL_MOST_BYTES)
        return fail_nonsense(0);

    free(visit->parcel.data);
    visit->parcel = (tutti_parcel){bytes ? malloc(bytes) : NULL, bytes};
    if (bytes && !visit->parcel.data)
        return tutti_fail_memory("rank 0's tuning");
    return collect(visit, visit->parcel.data, bytes);
}

tutti_status tutti_visit_end(tutti_visit *visit, tutti_card *cards, uint64_t id[2])
{
    tutti_outcome outcome;

    tutti_status status = collect(visit, &outcome, sizeof outcome);
    if (status == TUTTI_OK && outcome.failure.status != TUTTI_OK)
        status = pass_on(&outcome.failure);
    if (status == TUTTI_OK) {
        id[0] = outcome.id[0];
        id[1] = outcome.id[1];
        status = collect_cards(visit, cards);
    }
    if (status == TUTTI_OK)
        status = collect_parcel(visit, outcome.parcel_bytes);
    close(visit->socket);
    return status;
}
