#include "comm/join.h"

#include "base/hash.h"
#include "comm/tuners.h"
#include "net/descriptors.h"
#include "net/switchboard.h"
#include "stream/device.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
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
static tutti_status find_whereabouts(tutti_joining *j, const tutti_settings *settings,
                                     const tutti_venue *venue)
{
    tutti_card *card = &j->arrival.card;
    const bool has_local = count_networks(&j->offer) < j->offer.count;
    const bool may_need_network = !has_local || (venue && j->arrival.size > 1);
    tutti_secret secret = venue ? venue->secret : (tutti_secret){0};
    tutti_switchboard *board = NULL;
    bool is_everywhere = false;
    tutti_status status = TUTTI_OK;

    if (!venue && getentropy(&secret, sizeof secret) != 0)
        return tutti_fail_system("get random numbers");
    j->spec.engine.lane.rdma = j->options.rdma;
    if (may_need_network)
        tutti_transports_probe(&j->spec.engine.lane, &j->offer);
    if (may_need_network && count_networks(&j->offer))
        status = tutti_switchboard_open(settings, &secret, &board, &card->ip, &is_everywhere);
    if (status == HCCL_E_PARA || (status != TUTTI_OK && !has_local))
        return status;
    tutti_failure_keep(&j->offer.listening, status);
    if (!board)
        withdraw_networks(&j->offer);

    j->spec.engine.lane.network = board;
    card->wants_detours = settings->wants_detours;
    if (board && card->wants_detours && *settings->interface_names)
        tutti_switchboard_widen(board, settings, &card->ip, card->detours, TUTTI_MOST_DETOURS);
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

/* Makes a communicator with copies of a registry and of some or all entries of a roster. */
static tutti_status create(tutti_comm_spec spec, const tutti_registry *registry,
                           const tutti_roster *roster, const uint32_t *members, HcclComm *handle)
{
    spec.registry = (tutti_registry){0};
    spec.tuning.members = members;
    tutti_status status = tutti_roster_copy(&spec.roster, roster, members, spec.engine.lane.size);

    if (status == TUTTI_OK)
        status = tutti_registry_copy(&spec.registry, registry);
    if (status == TUTTI_OK)
        return tutti_comm_create(&spec, handle);
    tutti_registry_close(&spec.registry);
    tutti_roster_free(&spec.roster);
    return status;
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
        status = create(j->spec, &j->spec.registry, &j->spec.roster, NULL, handle);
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
        status = create(j->spec, &j->spec.registry, &j->spec.roster, NULL, &made[rank]);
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

/* Members work out the same id with no word between them, and another if they make it again. */
static tutti_offspring *find_offspring(tutti_comm *parent, const uint32_t *members, int size,
                                       uint64_t number)
{
    uint64_t key = tutti_hash(parent->id, &number, sizeof number);

    key = tutti_hash(key, members, (size_t)size * sizeof *members);
    for (size_t i = 0; i < parent->offspring.count; i++)
        if (parent->offspring.at[i].key == key)
            return &parent->offspring.at[i];
    if (!tutti_array_push(&parent->offspring, (tutti_offspring){.key = key}))
        return NULL;
    return &parent->offspring.at[parent->offspring.count - 1];
}

/* Of a long name, the end tells its descent best. */
static const char *end_of_name(const tutti_comm *comm)
{
    return comm->name + TUTTI_MAX(strlen(comm->name), 100) - 100;
}

static tutti_status read_part_options(const tutti_comm *parent, uint64_t number,
                                      const HcclCommConfig *config, tutti_options *options)
{
    tutti_settings settings;
    tutti_status status = tutti_settings_read(&settings);
    if (status != TUTTI_OK)
        return status;

    settings.buffer_mib = (int)(parent->engine->spec.lane.most_bytes >> 20); /* as was agreed */
    status = tutti_options_read(config, &settings, options);
    if (status == TUTTI_OK && !*options->name)
        snprintf(options->name, sizeof options->name, "%.100s_sub_%" PRIu64, end_of_name(parent),
                 number);
    return status;
}

/* The members still share their CPUs with the parent's other ranks. */
static tutti_comm_spec spec_of_part(const tutti_comm *parent, uint64_t id, int size, int rank,
                                    const tutti_options *options)
{
    tutti_comm_spec spec = {
        .engine = parent->engine->spec,
        .options = options,
        .parent = parent,
        .tuning.parent = parent->tuning,
        .device = parent->device,
        .cpus = (int)TUTTI_MAX((int64_t)parent->selector.machine.cpus * size / parent->size, 1),
    };

    spec.engine.lane.id[0] = id;
    spec.engine.lane.rank = rank;
    spec.engine.lane.size = size;
    spec.engine.lane.most_bytes = (size_t)options->buffer_mib << 20;
    spec.engine.lane.rdma = options->rdma;
    return spec;
}

tutti_status tutti_join_part(tutti_comm *parent, const uint32_t *members, int size, int rank,
                             uint64_t number, const HcclCommConfig *config, HcclComm *handle)
{
    tutti_options options;
    tutti_status status = read_part_options(parent, number, config, &options);
    if (status != TUTTI_OK)
        return status;
    tutti_offspring *offspring = find_offspring(parent, members, size, number);
    if (!offspring)
        return tutti_fail_memory("a communicator");

    const uint64_t id = tutti_hash(TUTTI_HASH_START, offspring, sizeof *offspring);
    status = create(spec_of_part(parent, id, size, rank, &options), &parent->selector.registry,
                    &parent->roster, members, handle);
    offspring->count += status == TUTTI_OK;
    return status;
}

static tutti_options options_like(const tutti_comm *parent)
{
    const tutti_engine_spec *engine = &parent->engine->spec;

    return (tutti_options){
        .buffer_mib = (int)(engine->lane.most_bytes >> 20),
        .determinism = parent->is_strict ? TUTTI_DETERMINISM_STRICT : 0,
        .mode = parent->selector.mode,
        .is_aiv_only = parent->is_aiv_only,
        .exec_timeout = engine->timeout,
        .patience = parent->patience,
        .rdma = engine->lane.rdma,
    };
}

tutti_status tutti_join_survivors(const tutti_comm *parent, const uint32_t *members, int size,
                                  HcclComm *handle)
{
    const tutti_engine_spec *engine = &parent->engine->spec;
    const uint64_t id = tutti_hash(engine->lane.id[0], members, (size_t)size * sizeof *members);
    tutti_options options = options_like(parent);
    int rank = 0;

    while (members[rank] != (uint32_t)parent->rank)
        rank++;
    const char *stem = end_of_name(parent);
    const int length = (int)(parent->shrinks ? strrchr(stem, '_') - stem : (long)strlen(stem));
    snprintf(options.name, sizeof options.name, "%.*s_shrunk%d", TUTTI_MIN(length, 100), stem,
             parent->shrinks + 1);
    tutti_comm_spec spec = spec_of_part(parent, id, size, rank, &options);
    spec.survivors = members;
    return create(spec, &parent->selector.registry, &parent->roster, members, handle);
}

tutti_status tutti_join_twin(const tutti_comm *parent, const char *purpose, uint64_t number,
                             tutti_mode mode, HcclComm *handle)
{
    const uint64_t stem = tutti_hash_text(parent->engine->spec.lane.id[0], purpose);
    const uint64_t id = tutti_hash(stem, &number, sizeof number);
    tutti_options options = options_like(parent);

    options.mode = mode;
    snprintf(options.name, sizeof options.name, "%.100s_%.8s_%08" PRIx32, end_of_name(parent),
             purpose, (uint32_t)id);
    return create(spec_of_part(parent, id, parent->size, parent->rank, &options),
                  &parent->selector.registry, &parent->roster, NULL, handle);
}
