#include "ccu/courier.h"

enum { MOST_BYTES = 256 << 10 }; /* in a round, so that other strands get their turns */

#define DELIVERED UINT64_MAX

/* A message in the making. */
typedef struct errand {
    tutti_run *run;
    tutti_ccu_tally *tallies;
    uint64_t *work;
    const tutti_ccu_parcel *parcel;
    const tutti_ccu_message *message;
    uint64_t length; /* in elements */
} errand;

/* False if the channel has failed, whose report needs the signature as it was then. */
static bool set_out(errand *e, tutti_ccu_courier *courier, const tutti_ccu_parcel *parcel)
{
    tutti_run *run = courier->run;

    *e = (errand){run,    courier->tallies, &courier->work,
                  parcel, parcel->message,  parcel->bytes >> run->shifts[TUTTI_NARROW]};
    if (run->channel->status != TUTTI_OK)
        return false;
    if (run->traits->pairwise) {
        run->job->signature.count = parcel->signed_bytes >> run->shifts[TUTTI_NARROW];
        run->tag = tutti_tag_of(&run->job->signature);
    }
    return true;
}

static int peer_at(const errand *e, uint32_t i)
{
    return (int)e->parcel->places[i].number;
}

static unsigned own_shift(const errand *e)
{
    return e->run->shifts[e->message->own.wide];
}

static uint64_t round_from(const errand *e, uint64_t done)
{
    return TUTTI_MIN(e->length - done, (uint64_t)MOST_BYTES >> e->run->shifts[TUTTI_NARROW]);
}

/* ---- Sending ---- */

static tutti_view empty_view(const errand *e)
{
    return (tutti_view){.wide = own_shift(e) != e->run->shifts[TUTTI_NARROW]};
}

/* A result that bypasses the cache is not lent, as the peer would have to fetch it from memory. */
static bool would_lend(const errand *e, int peer)
{
    const tutti_ccu_loan loan = (tutti_ccu_loan)e->message->loan;
    const bool wishes = !(loan == TUTTI_CCU_LOAN_OF_RESULT && e->run->job->bypass_cache);

    return loan != TUTTI_CCU_NO_LOAN && e->tallies[peer].sent == 0 &&
           tutti_channel_can_lend(e->run->channel, peer, e->parcel->own, e->parcel->bytes, wishes,
                                  e->message->has_company);
}

static bool is_on_loan(const errand *e, int peer)
{
    return e->length && e->tallies[peer].sent == e->length;
}

/* What this call will overwrite must be repaid first. Other loans can wait until its end. */
static bool lend(const errand *e, int peer)
{
    tutti_channel *channel = e->run->channel;
    uint64_t *sent = &e->tallies[peer].sent;
    const uint64_t before = *sent;

    if (!before &&
        !tutti_channel_lend(channel, peer, &e->run->tag, e->parcel->own, e->parcel->bytes))
        return false;
    const bool is_owed =
        e->message->loan == TUTTI_CCU_SHORT_LOAN && !tutti_channel_is_repaid(channel, peer);
    *sent = is_owed ? e->length : DELIVERED;
    return *sent != before;
}

/* Fills room that these peers share, all of whom have come equally far. */
static void fill(const errand *e, const int *peers, size_t count, const tutti_view *room)
{
    const uint64_t done = e->tallies[*peers].sent;
    const uint64_t elements = TUTTI_MIN(round_from(e, done), room->bytes >> own_shift(e));
    const bool is_last = done + elements == e->length;

    if (elements)
        e->run->kernels->copy(&(tutti_sink){.data = room->data}, 1,
                              e->parcel->own + (done << own_shift(e)), elements << own_shift(e));
    *e->work += elements << own_shift(e);
    for (size_t i = 0; i < count; i++) {
        tutti_channel_commit(e->run->channel, peers[i], elements << own_shift(e),
                             is_last && e->message->more);
        e->tallies[peers[i]].sent = is_last ? DELIVERED : done + elements;
    }
}

static size_t bytes_wanted(const errand *e, int peer)
{
    return round_from(e, e->tallies[peer].sent) << own_shift(e);
}

static bool stage_for(const errand *e, int peer)
{
    tutti_view room = empty_view(e);

    if (!tutti_channel_reserve(e->run->channel, peer, &e->run->tag,
                               (1 + (size_t)e->message->more) * bytes_wanted(e, peer), &room))
        return false;
    fill(e, &peer, 1, &room);
    return true;
}

static bool are_level(const errand *e, const int *peers, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (e->tallies[peers[i]].sent != e->tallies[*peers].sent)
            return false;
    return true;
}

/* Once for all of them, if it can. */
static bool stage(const errand *e, const int *peers, size_t count)
{
    tutti_channel *channel = e->run->channel;
    tutti_view room = empty_view(e);
    tutti_status common = HCCL_E_NOT_FOUND;
    bool moved = false;

    if (count > 1 && e->length && are_level(e, peers, count))
        common = tutti_channel_reserve_common(channel, peers, count, &e->run->tag,
                                              bytes_wanted(e, *peers), &room);
    if (common == TUTTI_OK)
        fill(e, peers, count, &room);
    for (size_t i = 0; common == HCCL_E_NOT_FOUND && i < count && channel->status == TUTTI_OK; i++)
        moved |= stage_for(e, peers[i]);
    return moved || common == TUTTI_OK;
}

static bool close_delivery(const errand *e)
{
    for (uint32_t i = 0; i < e->message->count; i++)
        if (e->tallies[peer_at(e, i)].sent != DELIVERED)
            return false;
    for (uint32_t i = 0; i < e->message->count; i++)
        e->tallies[peer_at(e, i)].sent = 0;
    return true;
}

tutti_progress tutti_ccu_send(tutti_ccu_courier *courier, const tutti_ccu_parcel *parcel)
{
    int *staged = courier->run->peers.at;
    size_t count = 0;
    bool moved = false;
    errand e;

    if (!set_out(&e, courier, parcel))
        return TUTTI_STALLED;
    for (uint32_t i = 0; i < e.message->count; i++) {
        const int peer = peer_at(&e, i);

        if (is_on_loan(&e, peer) || would_lend(&e, peer))
            moved |= lend(&e, peer);
        else if (e.tallies[peer].sent != DELIVERED)
            staged[count++] = peer;
        if (e.run->channel->status != TUTTI_OK)
            return TUTTI_STALLED;
    }
    moved |= stage(&e, staged, count);
    if (close_delivery(&e))
        return TUTTI_FINISHED;
    return moved ? TUTTI_MOVED : TUTTI_STALLED;
}

/* ---- Receiving ---- */

static bool is_peer(const errand *e, uint32_t i)
{
    return e->parcel->places[i].space == TUTTI_CCU_PEER;
}

/* A network can put what it receives where it belongs. Returns as tutti_channel_read does. */
static tutti_status read_in_place(const errand *e, uint64_t done, uint64_t *elements)
{
    const unsigned shift = e->run->shifts[TUTTI_NARROW];
    size_t bytes = 0;

    if (!e->length || e->message->count > 1 || own_shift(e) != shift)
        return HCCL_E_NOT_FOUND;
    const tutti_status status =
        tutti_channel_read(e->run->channel, peer_at(e, 0), &e->run->tag,
                           e->parcel->own + (done << shift), (e->length - done) << shift, &bytes);
    *elements = bytes >> shift;
    return status;
}

/* Cuts the elements down to those that have arrived from every peer. */
static bool gather_sources(const errand *e, uint64_t done, uint64_t *elements)
{
    tutti_run *run = e->run;

    for (uint32_t i = 0; i < e->message->count; i++) {
        const tutti_source *local = &e->parcel->sources[i];
        tutti_view view;

        if (!is_peer(e, i)) {
            run->sources.at[i] = *local;
            if (done)
                run->sources.at[i].data =
                    (const char *)local->data + (done << run->shifts[local->wide]);
        } else if (tutti_channel_peek(run->channel, peer_at(e, i), &run->tag, &view)) {
            run->sources.at[i] = (tutti_source){view.data, view.wide};
            *elements = TUTTI_MIN(*elements, view.bytes >> run->shifts[view.wide]);
        } else {
            return false;
        }
    }
    return true;
}

static void compute(const errand *e, uint64_t done, uint64_t elements)
{
    const tutti_run *run = e->run;
    const tutti_sink sink = {e->parcel->own + (done << own_shift(e)), e->message->own.wide,
                             e->parcel->bypass_cache};
    const tutti_source *sources = run->sources.at;

    if (e->message->count == 1 && run->shifts[sources->wide] == own_shift(e))
        run->kernels->copy(&sink, 1, sources->data, elements << own_shift(e));
    else
        run->fold(&sink, 1, sources, e->message->count, elements);
}

static bool read_packets(const errand *e, uint64_t done, uint64_t *elements)
{
    const tutti_run *run = e->run;

    *elements = round_from(e, done);
    if (!gather_sources(e, done, elements))
        return false;
    if (*elements)
        compute(e, done, *elements);
    for (uint32_t i = 0; i < e->message->count; i++)
        if (is_peer(e, i))
            tutti_channel_consume(run->channel, peer_at(e, i),
                                  *elements << run->shifts[run->sources.at[i].wide]);
    return true;
}

tutti_progress tutti_ccu_receive(tutti_ccu_courier *courier, const tutti_ccu_parcel *parcel)
{
    uint32_t first_peer = 0;
    uint64_t elements;
    errand e;

    if (!set_out(&e, courier, parcel))
        return TUTTI_STALLED;
    while (!is_peer(&e, first_peer))
        first_peer++;

    uint64_t *done = &e.tallies[peer_at(&e, first_peer)].received;
    const tutti_status in_place = read_in_place(&e, *done, &elements);
    const bool moved =
        in_place == HCCL_E_NOT_FOUND ? read_packets(&e, *done, &elements) : in_place == TUTTI_OK;
    if (!moved)
        return TUTTI_STALLED;

    *done += elements;
    *e.work += elements << own_shift(&e);
    if (*done < e.length)
        return TUTTI_MOVED;
    *done = 0;
    return TUTTI_FINISHED;
}

tutti_progress tutti_ccu_settle(tutti_ccu_courier *courier)
{
    tutti_channel *channel = courier->run->channel;

    return channel->status == TUTTI_OK && tutti_channel_settle(channel) ? TUTTI_FINISHED
                                                                        : TUTTI_STALLED;
}
