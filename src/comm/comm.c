#include "comm/comm.h"

#include "base/hash.h"
#include "base/pedantic.h"
#include "base/wait.h"
#include "engine/one_sided.h"
#include "stream/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void disown_comms(void);
static tutti_pool comms = TUTTI_POOL(tutti_comm, "communicators", disown_comms);
static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER; /* held to add a communicator */

static bool is_crowded(const tutti_comm *comm)
{
    return comm->size > comm->selector.machine.cpus;
}

/* A forked child shares its parent's links, so even destroying them would harm the parent. */
static void disown_comms(void)
{
    pthread_mutex_init(&comms.lock, NULL);
    pthread_mutex_init(&names_lock, NULL);
    for (tutti_comm *c; (c = tutti_pool_next(&comms, NULL));) {
        tutti_wait_count_crowd(-is_crowded(c));
        tutti_pool_revoke(&c->pooled, tutti_pool_handle(&c->pooled));
    }
}

tutti_comm *tutti_comm_try_lock(HcclComm handle)
{
    tutti_comm *comm = tutti_pool_find(&comms, handle);
    if (!comm)
        return NULL;

    tutti_take_lock(&comm->lock);
    if (!tutti_pool_find(&comms, handle)) { /* another thread has destroyed it meanwhile */
        tutti_comm_unlock(comm);
        return NULL;
    }
    tutti_log_speak_as(&comm->engine->speaker);
    return comm;
}

tutti_status tutti_comm_lock(HcclComm handle, tutti_comm **comm)
{
    *comm = tutti_comm_try_lock(handle);
    if (*comm)
        return TUTTI_OK;
    if (!handle)
        return tutti_fail(HCCL_E_PTR, "comm is NULL; pass a communicator");
    return tutti_fail(HCCL_E_PARA,
                      "comm %p is no communicator, has been destroyed, or was made before a fork; "
                      "pass a live one",
                      handle);
}

tutti_status tutti_force(tutti_selector *selector, const char *names, const char *origin)
{
    const tutti_status status = tutti_selector_force(selector, names);
    return status == TUTTI_OK ? status
                              : tutti_fail(status, "%s: %s", origin, tutti_error_message());
}

tutti_status tutti_comm_force(tutti_comm *comm, const char *names, const char *origin)
{
    const tutti_status status = tutti_force(&comm->selector, names, origin);

    if (status == TUTTI_OK)
        memset(comm->memos, 0, sizeof comm->memos);
    return status;
}

static void set_up_selector(tutti_comm *comm, const tutti_comm_spec *spec)
{
    const tutti_mode mode = spec->options->mode;
    tutti_machine machine = {.ranks = comm->size, .cpus = spec->cpus};
    const tutti_roster *roster = &comm->roster;

    (roster->network ? roster->network : roster->local)
        ->measure(&spec->engine.lane, &machine.packet_bytes, &machine.window_bytes);
    tutti_machine_assume(&machine, roster->local != NULL);
    comm->selector = (tutti_selector){.registry = spec->registry, .machine = machine, .mode = mode};
}

static tutti_status open_tuners(tutti_comm *comm, tutti_tuning_spec *spec)
{
    spec->local = comm->roster.local ? comm->roster.local->name : NULL;
    spec->network = comm->roster.network ? comm->roster.network->name : NULL;
    spec->is_silent = comm->rank != 0;
    return tutti_tuning_open(spec, &comm->selector, &comm->tuning);
}

/* Ranks that are threads may share a device, and each still has its own names. */
static bool share_names(const tutti_comm *a, const tutti_comm *b)
{
    return a->device == b->device &&
           (a->ancestor.id != b->ancestor.id || a->ancestor.rank == b->ancestor.rank);
}

static tutti_status name_it(tutti_comm *comm, const tutti_comm_spec *spec)
{
    if (*spec->options->name)
        memcpy(comm->name, spec->options->name, sizeof comm->name);
    else
        snprintf(comm->name, sizeof comm->name, "tutti_%016" PRIx64, spec->engine.lane.id[0]);

    for (const tutti_comm *c = NULL; (c = tutti_pool_next(&comms, c ? &c->pooled : NULL));)
        if (share_names(c, comm) && strcmp(c->name, comm->name) == 0)
            return tutti_fail(HCCL_E_PARA,
                              "a communicator named \"%s\" exists already; destroy it, or choose "
                              "another hcclCommName or subCommId",
                              comm->name);
    return TUTTI_OK;
}

/* Leaves the communicator as it was, if it fails. */
static tutti_status start_engine(tutti_comm *comm, const tutti_engine_spec *spec)
{
    tutti_engine *engine;
    tutti_status status = tutti_engine_create(spec, &engine);
    if (status != TUTTI_OK)
        return status;

    status = tutti_watch_open(engine, comm->roster.people, &comm->patience, &comm->watch);
    if (status == TUTTI_OK)
        comm->engine = engine;
    else
        tutti_engine_release(engine);
    return status;
}

static tutti_status take_over_from(tutti_comm *comm, const tutti_comm *parent,
                                   const uint32_t *survivors)
{
    int next = 0;

    for (uint32_t rank = 0; rank < (uint32_t)parent->size; rank++) {
        if (next < comm->size && survivors[next] == rank)
            next++;
        else if (!tutti_array_push(&comm->departed, rank))
            return tutti_fail_memory("the list of departed ranks");
    }
    comm->shrinks = parent->shrinks + 1;
    comm->former_watch = parent->watch;
    tutti_watch_hold(comm->former_watch);
    return tutti_comm_force(comm, parent->selector.forced.text, "the parent's algConfig");
}

static void fill_in(tutti_comm *comm, const tutti_comm_spec *spec)
{
    const tutti_options *options = spec->options;

    comm->id = spec->engine.lane.id[0];
    comm->rank = spec->engine.lane.rank;
    comm->size = spec->engine.lane.size;
    comm->ancestor = spec->parent ? spec->parent->ancestor : (tutti_ancestor){comm->id, comm->rank};
    comm->device = spec->device;
    comm->is_strict = options->determinism == TUTTI_DETERMINISM_STRICT;
    comm->is_scrutinized = tutti_is_pedantic() ||
                           tutti_log_wants(TUTTI_TOPIC_ENTRY | TUTTI_TOPIC_ALG | TUTTI_TOPIC_TASK);
    comm->is_aiv_only = options->is_aiv_only;
    comm->last_algorithm = "";
    comm->shrinks = 0;
    comm->patience = options->patience;
    comm->roster = spec->roster;
    comm->graph = NULL;
}

static void complete_engine_spec(const tutti_comm *comm, tutti_comm_spec *spec)
{
    tutti_engine_spec *engine = &spec->engine;

    engine->name = comm->name;
    engine->job_rank = spec->parent ? spec->parent->engine->spec.job_rank : comm->rank;
    engine->alarm = tutti_watch_alarm;
    engine->namer = tutti_executor_name;
    engine->timeout = spec->options->exec_timeout;
    engine->routes = comm->roster.routes;
    if (!comm->roster.network)
        engine->lane.network = NULL;
}

static tutti_status set_up(tutti_comm *comm, tutti_comm_spec *spec)
{
    const tutti_options *options = spec->options;

    fill_in(comm, spec);
    complete_engine_spec(comm, spec);
    set_up_selector(comm, spec);

    tutti_status status = name_it(comm, spec);
    if (status == TUTTI_OK)
        status =
            tutti_topology_make(comm->roster.places, comm->size, &comm->selector.machine.topology);
    if (status == TUTTI_OK)
        status = open_tuners(comm, &spec->tuning);
    if (status == TUTTI_OK)
        status = tutti_comm_force(comm, options->algorithm, options->algorithm_origin);
    if (status == TUTTI_OK && spec->survivors)
        status = take_over_from(comm, spec->parent, spec->survivors);
    if (status == TUTTI_OK) /* a forked child may have streams, but not their thread */
        status = tutti_progress_start();
    if (status == TUTTI_OK)
        status = start_engine(comm, &spec->engine);
    return status;
}

static void forget_ranks(tutti_comm *comm)
{
    tutti_topology topology = comm->selector.machine.topology;

    tutti_tuning_close(comm->tuning);
    comm->tuning = NULL;
    tutti_selector_close(&comm->selector);
    tutti_topology_free(&topology);
    tutti_roster_free(&comm->roster);
    tutti_watch_release(comm->former_watch);
    comm->former_watch = NULL;
    free(comm->departed.at);
    memset(&comm->departed, 0, sizeof comm->departed);
    free(comm->graph);
}

static void log_resources(const tutti_comm *comm)
{
    const tutti_roster *roster = &comm->roster;

    tutti_log_about(TUTTI_TOPIC_RESOURCE,
                    "rank %d of %d in \"%s\" has device %d, up to %zu MiB for staging, %s within "
                    "its host and %s between hosts",
                    comm->rank, comm->size, comm->name, comm->device,
                    comm->engine->spec.lane.most_bytes >> 20,
                    roster->local ? roster->local->name : "nothing",
                    roster->network ? roster->network->name : "nothing");
}

/* Takes the spec's registry and roster over. If it fails, it frees them and the communicator. */
static tutti_status publish(tutti_comm *comm, tutti_comm_spec *spec, HcclComm *handle)
{
    pthread_mutex_lock(&names_lock);
    const tutti_status status = set_up(comm, spec);
    if (status == TUTTI_OK) {
        tutti_wait_count_crowd(is_crowded(comm));
        log_resources(comm);
        *handle = tutti_pool_publish(&comm->pooled);
    } else {
        forget_ranks(comm);
        tutti_pool_give_back(&comms, &comm->pooled);
    }
    pthread_mutex_unlock(&names_lock);
    return status;
}

tutti_status tutti_comm_create(const tutti_comm_spec *spec, const uint32_t *members,
                               HcclComm *handle)
{
    tutti_comm_spec own = *spec;

    own.registry = (tutti_registry){0};
    own.tuning.members = members;
    tutti_status status =
        tutti_roster_copy(&own.roster, &spec->roster, members, spec->engine.lane.size);
    if (status == TUTTI_OK)
        status = tutti_registry_copy(&own.registry, &spec->registry);

    tutti_comm *comm = status == TUTTI_OK ? tutti_pool_take(&comms) : NULL;
    if (comm)
        return publish(comm, &own, handle);
    tutti_registry_close(&own.registry);
    tutti_roster_free(&own.roster);
    return status == TUTTI_OK ? HCCL_E_OOM : status;
}

static void log_summary(const tutti_comm *comm)
{
    tutti_log(TUTTI_LOG_INFO,
              "rank %d of \"%s\" sent %" PRIu64 " bytes inline, %" PRIu64 " staged, %" PRIu64
              " direct and %" PRIu64 " over the network, and made %zu plans",
              comm->rank, comm->name, tutti_engine_traffic(comm->engine, TUTTI_PATH_INLINE),
              tutti_engine_traffic(comm->engine, TUTTI_PATH_STAGED),
              tutti_engine_traffic(comm->engine, TUTTI_PATH_DIRECT),
              tutti_engine_traffic(comm->engine, TUTTI_PATH_NETWORK), comm->engine->plans.count);
}

tutti_status tutti_comm_destroy(HcclComm handle)
{
    tutti_comm *comm;
    const tutti_status status = tutti_comm_lock(handle, &comm);
    if (status != TUTTI_OK)
        return status;

    const tutti_saved_message saved = tutti_message_save();
    tutti_pool_revoke(&comm->pooled, handle);
    log_summary(comm);
    tutti_engine_linger(comm->engine);
    if (!comm->watch) /* peers that resume must learn that this rank will not */
        (void)tutti_comm_resume(comm);
    tutti_report_quietly("communicator \"%s\" was destroyed before this call had ended; "
                         "synchronize its streams first",
                         comm->name);
    tutti_watch_release(comm->watch);
    tutti_resources_stop(&comm->resources);
    tutti_resources_destroy(&comm->resources);
    tutti_log_speak_as(NULL);
    tutti_engine_release(comm->engine);
    tutti_message_restore(&saved);

    tutti_wait_count_crowd(-is_crowded(comm));
    forget_ranks(comm);
    free(comm->offspring.at);
    memset(&comm->offspring, 0, sizeof comm->offspring);
    tutti_comm_unlock(comm);
    tutti_pool_give_back(&comms, &comm->pooled);
    return TUTTI_OK;
}

tutti_status tutti_comm_fail_suspended(const tutti_comm *comm)
{
    return tutti_fail_quietly(HCCL_E_SUSPENDING,
                              "communicator \"%s\" is suspended; call HcclCommResume on every rank",
                              comm->name);
}

void tutti_comm_suspend(tutti_comm *comm)
{
    const tutti_saved_message saved = tutti_message_save();

    (void)tutti_comm_fail_suspended(comm);
    tutti_watch_release(comm->watch);
    comm->watch = NULL;
    tutti_message_restore(&saved);
}

/* All ranks work out the same new id, so nothing from before can reach the new engine. */
tutti_status tutti_comm_resume(tutti_comm *comm)
{
    tutti_engine *old = comm->engine;
    tutti_engine_spec spec = old->spec;

    spec.lane.id[0] = tutti_hash_text(spec.lane.id[0], "resumed");
    const tutti_status status = start_engine(comm, &spec);
    if (status != TUTTI_OK)
        return status;

    memset(comm->memos, 0, sizeof comm->memos); /* their plans were the old engine's */
    tutti_log_speak_as(&comm->engine->speaker);
    tutti_resources_resume(&comm->resources, comm->engine);
    tutti_engine_release(old);
    return TUTTI_OK;
}

HcclComm tutti_comm_named(const char *name, int device)
{
    HcclComm found = NULL;

    pthread_mutex_lock(&names_lock);
    for (const tutti_comm *c = NULL; (c = tutti_pool_next(&comms, c ? &c->pooled : NULL));)
        if (strcmp(c->name, name) == 0 && (!found || c->device == device))
            found = tutti_pool_handle(&c->pooled);
    pthread_mutex_unlock(&names_lock);
    return found;
}

bool tutti_comm_exists(const char *name, int device, uint32_t rank)
{
    bool exists = false;

    pthread_mutex_lock(&names_lock);
    for (const tutti_comm *c = NULL; (c = tutti_pool_next(&comms, c ? &c->pooled : NULL));)
        exists |= c->device == device && (uint32_t)c->rank == rank && strcmp(c->name, name) == 0;
    pthread_mutex_unlock(&names_lock);
    return exists;
}

void tutti_comms_set_strict(bool strict)
{
    pthread_mutex_lock(&names_lock);
    for (tutti_comm *c = NULL; (c = tutti_pool_next(&comms, c ? &c->pooled : NULL));)
        c->is_strict = strict;
    pthread_mutex_unlock(&names_lock);
}
