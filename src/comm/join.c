#include "comm/join.h"

#include "comm/tuners.h"
#include "net/descriptors.h"
#include "net/switchboard.h"
#include "stream/device.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

struct tutti_joining {
    tutti_comm_spec spec;
    tutti_options options;
    tutti_arrival arrival;
    tutti_venue venue;
    tutti_visit visit;
    bool has_set_out;
    tutti_failure journey;
    tutti_card *cards;
    tutti_offer offer;
    tutti_tuners tuners;
};

static void discard(tutti_joining *j)
{
    tutti_registry_close(&j->spec.registry);
    tutti_roster_free(&j->spec.roster);
    tutti_switchboard_release(j->spec.engine.lane.network);
    free(j->visit.parcel.data);
    free(j->cards);
    free(j);
}

/* A bad name is best refused before the others are kept waiting. */
static tutti_status fill_card(tutti_joining *j)
{
    tutti_selector trial = {.registry = j->spec.registry};
    const tutti_status status =
        tutti_force(&trial, j->options.algorithm, j->options.algorithm_origin);
    if (status != TUTTI_OK)
        return status;

    tutti_card_fill(&j->arrival.card, &j->options, &j->spec.registry, &trial.forced);
    tutti_algconfig_free(&trial.forced);
    return TUTTI_OK;
}

static int count_networks(const tutti_offer *offer)
{
    int count = 0;

    for (int i = 0; i < offer->count; i++)
        count += offer->transports[i]->is_network;
    return count;
}

static void withdraw_networks(tutti_offer *offer)
{
    const tutti_offer all = *offer;

    offer->count = 0;
    for (int i = 0; i < all.count; i++)
        if (!all.transports[i]->is_network)
            offer->transports[offer->count++] = all.transports[i];
}

/* Whether other hosts take part is not known yet. So a rank that cannot listen goes on without, if
 * it has a local transport and no setting is at fault. With no venue, all ranks are in this
 * process. */
static tutti_status start_listening(tutti_joining *j, const tutti_settings *settings,
                                    const tutti_venue *venue, bool *is_everywhere)
{
    tutti_card *card = &j->arrival.card;
    const bool has_local = count_networks(&j->offer) < j->offer.count;
    const bool may_need_network = !has_local || (venue && j->arrival.size > 1);
    tutti_secret secret = venue ? venue->secret : (tutti_secret){0};
    tutti_switchboard *board = NULL;
    tutti_status status = TUTTI_OK;

    if (!venue && getentropy(&secret, sizeof secret) != 0)
        return tutti_fail_system("get random numbers");
    j->spec.engine.lane.rdma = j->options.rdma;
    if (may_need_network)
        tutti_transports_probe(&j->spec.engine.lane, &j->offer);
    if (may_need_network && count_networks(&j->offer))
        status = tutti_switchboard_open(settings, &secret, &board, &card->ip, is_everywhere);
    if (status == HCCL_E_PARA || (status != TUTTI_OK && !has_local))
        return status;
    tutti_failure_keep(&j->offer.listening, status);
    if (!board)
        withdraw_networks(&j->offer);

    j->spec.engine.lane.network = board;
    card->wants_detours = settings->wants_detours;
    if (board && card->wants_detours && *settings->interface_names)
        tutti_switchboard_widen(board, settings, &card->ip, card->detours, TUTTI_MOST_DETOURS);
    return TUTTI_OK;
}

static tutti_status find_whereabouts(tutti_joining *j, const tutti_settings *settings,
                                     const tutti_venue *venue)
{
    tutti_card *card = &j->arrival.card;
    bool is_everywhere = false;
    const tutti_status status = start_listening(j, settings, venue, &is_everywhere);
    if (status != TUTTI_OK)
        return status;

    tutti_whereabouts_find(settings, venue && venue->is_placed ? &venue->place : NULL, &j->offer,
                           &card->where);
    card->where.device = j->spec.device;
    card->where.listens_everywhere = card->ip_is_guess = is_everywhere;
    card->ip_family = (uint8_t)settings->socket_family;
    if (is_everywhere && venue && tutti_ip_is_set(&venue->own_address)) {
        memcpy(card->ip.bytes, venue->own_address.bytes, sizeof card->ip.bytes);
        card->ip_is_guess = false;
    }
    return TUTTI_OK;
}

static tutti_status start_tracing(const char *folder)
{
    const tutti_status status = tutti_trace_open(TUTTI_BY_SETTING, folder);

    if (status == TUTTI_OK)
        tutti_trace_switch(TUTTI_BY_SETTING, true);
    return status;
}

/* Does all that needs no other rank. */
static tutti_status prepare(tutti_joining *j, const tutti_venue *venue,
                            const HcclCommConfig *config)
{
    const tutti_saved_message saved = tutti_message_save();
    tutti_settings settings;

    tutti_status status = tutti_settings_read(&settings);
    if (status == TUTTI_OK)
        status = tutti_options_read(config, &settings, &j->options);
    if (status == TUTTI_OK)
        status = tutti_descriptors_check();
    if (status == TUTTI_OK && *settings.trace_folder)
        status = start_tracing(settings.trace_folder);
    if (status == TUTTI_OK)
        status = tutti_kernels_find(settings.isa, &j->spec.engine.kernels);
    if (status == TUTTI_OK)
        status = tutti_transports_start(&settings, &j->offer);
    if (status == TUTTI_OK)
        status = find_whereabouts(j, &settings, venue);
    if (status == TUTTI_OK)
        status = tutti_grapevine_start(j->arrival.card.where.person.contact.name);
    if (status == TUTTI_OK)
        status = tutti_registry_open(&j->spec.registry, settings.plugin_path);
    if (status == TUTTI_OK)
        status = fill_card(j);
    if (status == TUTTI_OK)
        status = tutti_tuners_prepare(&j->tuners, &settings, &j->arrival, &j->visit.parcel);
    if (status != TUTTI_OK)
        return status;

    j->arrival.patience = settings.connect_timeout;
    tutti_message_restore(&saved);
    return TUTTI_OK;
}

static tutti_status start(const tutti_venue *venue, int rank, int size,
                          const HcclCommConfig *config, tutti_joining **result)
{
    tutti_joining *j = calloc(1, sizeof *j);
    if (!j)
        return tutti_fail_memory("a communicator");

    j->cards = calloc((size_t)size, sizeof *j->cards);
    j->arrival = (tutti_arrival){TUTTI_MEETING_VERSION, .rank = rank, .size = size};
    j->spec = (tutti_comm_spec){
        .engine.lane = {.rank = rank, .size = size},
        .options = &j->options,
        .device = tutti_device_in_use(),
    };
    const tutti_status status =
        j->cards ? prepare(j, venue, config) : tutti_fail_memory("a communicator");
    if (status == TUTTI_OK)
        *result = j;
    else
        discard(j);
    return status;
}

static tutti_status agree(tutti_joining *j)
{
    tutti_agreement agreement;
    tutti_status status =
        tutti_cards_agree(j->cards, j->arrival.size, &j->spec.registry, &agreement);
    if (status == TUTTI_OK)
        status = tutti_tuners_agree(&j->tuners, &j->arrival, j->cards, &j->visit.parcel,
                                    &j->spec.tuning);
    if (status != TUTTI_OK)
        return status;

    j->spec.cpus = agreement.cpus;
    j->spec.engine.lane.detours = agreement.detours;
    j->spec.engine.lane.most_bytes = (size_t)agreement.buffer_mib << 20;
    return tutti_roster_make(&j->spec.roster, j->cards, j->arrival.size, j->arrival.rank,
                             &j->offer);
}

void tutti_join_arrive(tutti_joining *j)
{
    if (!j->has_set_out)
        tutti_failure_keep(&j->journey, tutti_visit_begin(&j->visit, &j->venue, &j->arrival));
    j->has_set_out = true;
}

static tutti_status set_out(tutti_joining *j, const tutti_venue *venue)
{
    j->venue = *venue;
    if (venue->is_host || venue->opens_on_demand || venue->was_opened)
        tutti_join_arrive(j);

    const tutti_status status = j->journey.status;
    if (status != TUTTI_OK)
        discard(j);
    return status;
}

tutti_status tutti_join_begin(const tutti_venue *venue, int rank, int size,
                              const HcclCommConfig *config, tutti_joining **joining)
{
    const tutti_speaker speaker = {.rank = rank};

    tutti_log_speak_as(&speaker);
    tutti_descriptors_provide(size);
    tutti_status status = start(venue, rank, size, config, joining);
    if (status == TUTTI_OK)
        status = set_out(*joining, venue);
    tutti_log_speak_as(NULL);
    return status;
}

tutti_status tutti_join_end(tutti_joining *j, HcclComm *handle)
{
    const tutti_speaker speaker = {.rank = j->arrival.rank};

    tutti_log_speak_as(&speaker);
    tutti_join_arrive(j);
    tutti_status status = j->journey.status == TUTTI_OK
                              ? tutti_visit_end(&j->visit, j->cards, j->spec.engine.lane.id)
                              : tutti_failure_raise(&j->journey);

    if (status == TUTTI_OK)
        status = agree(j);
    if (status == TUTTI_OK)
        status = tutti_comm_create(&j->spec, NULL, handle);
    discard(j);
    tutti_log_speak_as(NULL);
    return status;
}

static tutti_status create_all(tutti_joining *j, const int32_t *devices, HcclComm *handles)
{
    const int size = j->arrival.size;
    HcclComm *made = (HcclComm *)calloc((size_t)size, sizeof *made);
    tutti_status status = made ? TUTTI_OK : tutti_fail_memory("the communicators");

    for (int rank = 0; status == TUTTI_OK && rank < size; rank++) {
        j->spec.engine.lane.rank = rank;
        j->spec.device = devices[rank];
        status = tutti_comm_create(&j->spec, NULL, &made[rank]);
    }
    for (int rank = 0; made && rank < size && made[rank]; rank++) {
        if (status == TUTTI_OK)
            handles[rank] = made[rank];
        else
            tutti_comm_destroy(made[rank]);
    }
    free((void *)made);
    return status;
}

tutti_status tutti_join_all(int size, const int32_t *devices, HcclComm *handles)
{
    tutti_joining *j;
    tutti_status status = start(NULL, 0, size, NULL, &j);
    if (status != TUTTI_OK)
        return status;

    for (int rank = 0; rank < size; rank++) {
        j->cards[rank] = j->arrival.card;
        j->cards[rank].where.device = devices[rank];
    }
    if (getentropy(j->spec.engine.lane.id, sizeof j->spec.engine.lane.id) != 0)
        status = tutti_fail_system("get random numbers");
    if (status == TUTTI_OK)
        status = agree(j);
    if (status == TUTTI_OK)
        status = create_all(j, devices, handles);
    discard(j);
    return status;
}
