#include "ccu/peers.h"

/* A remote queues whatever it is given, so a runaway program must be held back here. */
enum { MOST_UNDER_WAY = 1024 };

static void advance_hub(tutti_ccu_machine *m, tutti_hub *hub)
{
    m->changes += tutti_hub_advance(hub);
}

static tutti_progress trap_channel(tutti_ccu_machine *m, tutti_ccu_label at, uint32_t channel,
                                   tutti_status status)
{
    m->awaited_channel = (int)channel;
    return tutti_ccu_trap(m, at, status, "%s", tutti_error_message());
}

static bool is_backed_up(tutti_remote *remote)
{
    const tutti_ticket last = tutti_remote_last_ticket(remote);

    return last > MOST_UNDER_WAY && !tutti_remote_is_sent(remote, last - MOST_UNDER_WAY) &&
           tutti_remote_status(remote) == TUTTI_OK;
}

static tutti_progress post(tutti_ccu_machine *m, const tutti_ccu_strand *strand, uint32_t channel,
                           const tutti_request *request, tutti_ticket *ticket)
{
    tutti_remote *remote = m->channels[channel];

    if (m->hub && m->hub != tutti_remote_hub(remote))
        advance_hub(m, m->hub);
    m->hub = tutti_remote_hub(remote);
    if (is_backed_up(remote)) {
        m->awaited_channel = (int)channel;
        return TUTTI_STALLED;
    }

    const tutti_status status = tutti_remote_post(remote, request, ticket);
    if (status != TUTTI_OK)
        return trap_channel(m, strand->at, channel, status);
    m->changes++;
    return TUTTI_FINISHED;
}

tutti_progress tutti_ccu_post_transfer(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                       uint32_t channel, const tutti_request *request,
                                       tutti_ccu_signal done)
{
    tutti_ccu_flight flight = {.at = strand->at, .channel = channel, .done = done};

    if (m->flights.count == MOST_UNDER_WAY || !tutti_ccu_aim(m, strand, &flight.done))
        return TUTTI_STALLED;
    if (!tutti_array_reserve(&m->flights, m->flights.count + 1))
        return tutti_ccu_trap(m, strand->at, HCCL_E_OOM, "there is no memory; free some");

    const tutti_progress progress = post(m, strand, channel, request, &flight.ticket);
    if (progress != TUTTI_FINISHED)
        return progress;

    if (tutti_remote_is_done(m->channels[channel], flight.ticket)) {
        m->budget -= (int64_t)request->bytes;
        tutti_ccu_raise(m, flight.done);
    } else {
        m->flights.at[m->flights.count++] = flight;
    }
    return TUTTI_FINISHED;
}

tutti_progress tutti_ccu_notify_peer(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                     tutti_ccu_signal notify, const tutti_ccu_tell *tell)
{
    tutti_request request = {
        .action = TUTTI_SIGNAL_ONLY,
        .signal = {.kind = TUTTI_SET_BITS, .index = (uint8_t)notify.number, .mask = notify.mask}};

    if (tell) {
        request.signal.kind = TUTTI_SET_VARIABLE;
        request.signal.variable = (uint8_t)tell->variable;
        request.signal.value = tutti_ccu_read(m, &tell->value);
    }
    return post(m, strand, notify.owner, &request, NULL);
}

tutti_progress tutti_ccu_await_peer(tutti_ccu_machine *m, const tutti_ccu_strand *strand,
                                    tutti_ccu_signal notify)
{
    tutti_remote *remote = m->channels[notify.owner];

    if (!tutti_remote_take_bits(remote, notify.number, notify.mask)) {
        advance_hub(m, tutti_remote_hub(remote));

        /* In this order, as a peer may signal and then leave. */
        const tutti_status status = tutti_remote_status(remote);
        if (!tutti_remote_take_bits(remote, notify.number, notify.mask)) {
            m->awaited_channel = (int)notify.owner;
            return status == TUTTI_OK ? TUTTI_STALLED
                                      : trap_channel(m, strand->at, notify.owner, status);
        }
    }
    m->changes++;
    return TUTTI_FINISHED;
}

static bool has_landed(tutti_ccu_machine *m, const tutti_ccu_flight *flight)
{
    tutti_remote *remote = m->channels[flight->channel];
    const tutti_status status = tutti_remote_status(remote);

    if (tutti_remote_is_done(remote, flight->ticket))
        return true;
    if (status != TUTTI_OK)
        trap_channel(m, flight->at, flight->channel, status);
    else if (m->awaited_channel == TUTTI_CCU_NO_CHANNEL)
        m->awaited_channel = (int)flight->channel;
    return false;
}

void tutti_ccu_tend_flights(tutti_ccu_machine *m)
{
    const tutti_hub *advanced = m->hub;
    size_t kept = 0;

    if (m->hub)
        advance_hub(m, m->hub);
    m->hub = NULL;

    for (size_t i = 0; i < m->flights.count; i++) {
        const tutti_ccu_flight flight = m->flights.at[i];
        tutti_hub *hub = tutti_remote_hub(m->channels[flight.channel]);

        if (hub != advanced)
            advance_hub(m, hub);
        advanced = hub;
        if (m->status == TUTTI_OK && has_landed(m, &flight))
            tutti_ccu_raise(m, flight.done);
        else
            m->flights.at[kept++] = flight;
    }
    m->flights.count = kept;
}

void tutti_ccu_cancel_flights(tutti_ccu_machine *m)
{
    for (size_t i = 0; i < m->flights.count; i++)
        tutti_remote_cancel(m->channels[m->flights.at[i].channel]);
    m->flights.count = 0;
    m->hub = NULL;
}
