#include "analyze/sim_cast.h"

#include "analyze/cost.h"
#include "analyze/forecast.h"
#include "plan/compose.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

/* For all ranks together. The first bounds the time, and the second the memory too. */
#define MOST_TASKS 3e8
#define MOST_TRANSFERS 9e6

enum { SAMPLES = 3, BATCH = 32, MOST_THREADS = 16 };

typedef struct bulk {
    double tasks, transfers;
} bulk;

static tutti_status check_bulk(const tutti_cast *cast, bulk b)
{
    if (b.tasks <= MOST_TASKS && b.transfers <= MOST_TRANSFERS)
        return TUTTI_OK;

    const bool has_tasks = b.tasks / MOST_TASKS > b.transfers / MOST_TRANSFERS;
    return tutti_fail_quietly(HCCL_E_UNAVAIL,
                              "%s on %d ranks is too large to simulate: a pass has some %.0f "
                              "million %s, and the limit is %.0f million",
                              cast->call->executor->name, cast->machine->ranks,
                              (has_tasks ? b.tasks : b.transfers) / 1e6,
                              has_tasks ? "tasks" : "sends and receives",
                              (has_tasks ? MOST_TASKS : MOST_TRANSFERS) / 1e6);
}

/* ---- One rank ---- */

static int alias_of(const tutti_sim_call *call, int rank)
{
    const tutti_operator op = call->executor->algorithm->op;
    const tutti_traits *traits = &tutti_operators[op];

    if (op == TUTTI_BROADCAST) /* which has but one buffer */
        return 0;
    if (!call->in_place || (traits->input_per_rank && traits->output_per_rank))
        return TUTTI_APART;
    return traits->input_per_rank || traits->output_per_rank ? rank : 0;
}

static tutti_shape shape_of(const tutti_cast *cast, int rank)
{
    const tutti_machine *machine = cast->machine;

    return tutti_shape_in(&machine->topology, rank, machine->ranks, cast->call->root);
}

static tutti_status fill_role(const tutti_cast *cast, const tutti_script *script, bulk *size)
{
    const tutti_sim_call *call = cast->call;
    const int rank = script->shape.rank, alias = alias_of(call, rank);
    tutti_role *role = &cast->roles[rank];
    tutti_plan plan = {0};

    role->steps = script->steps;
    if (!tutti_script_list_peers(script, &role->peers))
        return tutti_fail_memory("a simulation");

    tutti_status status = tutti_plan_fit(script, alias, cast->tile, &plan);
    if (status == TUTTI_OK)
        status = tutti_chores_make(cast->machine, call, rank, &plan, &role->peers, cast->tile,
                                   &role->full);
    size->tasks += (double)plan.tasks.count;
    size->transfers += (double)role->full.needs.count;

    if (status == TUTTI_OK && cast->left_over && tutti_script_has_cuts(script)) {
        tutti_plan_free(&plan);
        status = tutti_plan_fit(script, alias, cast->left_over, &plan);
    }
    if (status == TUTTI_OK && cast->left_over)
        status = tutti_chores_make(cast->machine, call, rank, &plan, &role->peers, cast->left_over,
                                   &role->last);

    tutti_plan_free(&plan);
    return status;
}

static tutti_status make_role(const tutti_cast *cast, tutti_groundwork *groundwork, int rank,
                              bulk *size)
{
    const tutti_shape shape = shape_of(cast, rank);
    tutti_script script;

    tutti_status status =
        tutti_script_write_on(groundwork, cast->call->executor->algorithm, &shape, &script);
    if (status == TUTTI_OK)
        status = fill_role(cast, &script, size);
    tutti_script_free(&script);
    return status;
}

/* ---- An estimate, so that what is too large is refused at once ---- */

static tutti_status measure_script(const tutti_cast *cast, int rank, bulk *size)
{
    const tutti_shape shape = shape_of(cast, rank);
    tutti_script script;
    const tutti_status status =
        tutti_script_write(cast->call->executor->algorithm, &shape, &script);
    if (status != TUTTI_OK)
        return status;

    int(*latest)[2] = calloc((size_t)shape.size, sizeof *latest); /* one more than the step */
    *size = (bulk){0};
    for (size_t i = 0; latest && i < script.verbs.count; i++) {
        const tutti_verb *verb = &script.verbs.at[i];
        const tutti_ref *sources = &script.sources.at[verb->first_source];

        for (uint32_t k = 0; k <= verb->source_count; k++) {
            const bool is_sink = k == verb->source_count;
            const tutti_ref *ref = is_sink ? &verb->sink : &sources[k];
            if (ref->space != TUTTI_PEER)
                continue;
            size->tasks++;
            size->transfers += latest[ref->index][is_sink] != verb->step + 1;
            latest[ref->index][is_sink] = verb->step + 1;
        }
    }
    tutti_script_free(&script);
    if (!latest)
        return tutti_fail_memory("a simulation");
    free(latest);
    return TUTTI_OK;
}

/* A root, or a node high in a tree, is unlike the others. So the least of a few stands for all. */
static tutti_status check_estimate(const tutti_cast *cast)
{
    const int ranks = cast->machine->ranks;
    bulk least = {MOST_TASKS, MOST_TRANSFERS};

    for (int i = 0; i < SAMPLES; i++) {
        bulk size;
        const tutti_status status = measure_script(cast, (ranks - 1) * i / (SAMPLES - 1), &size);
        if (status != TUTTI_OK)
            return status;
        least.tasks = TUTTI_MIN(least.tasks, size.tasks);
        least.transfers = TUTTI_MIN(least.transfers, size.transfers);
    }
    return check_bulk(cast, (bulk){least.tasks * ranks, least.transfers * ranks});
}

/* ---- All ranks ---- */

typedef struct workshop {
    const tutti_cast *cast;
    pthread_mutex_t lock; /* for the rest */
    int next_rank;
    bulk made;
    tutti_failure failure;
} workshop;

/* Ranks are taken in batches, as neighbours have the most in common. */
static void *make_roles(void *argument)
{
    workshop *w = argument;
    const int ranks = w->cast->machine->ranks;
    tutti_groundwork groundwork = {0};

    pthread_mutex_lock(&w->lock);
    while (w->failure.status == TUTTI_OK && w->next_rank < ranks) {
        const int first = w->next_rank, end = TUTTI_MIN(first + BATCH, ranks);
        tutti_status status = TUTTI_OK;
        bulk size = {0};

        w->next_rank = end;
        pthread_mutex_unlock(&w->lock);
        for (int rank = first; status == TUTTI_OK && rank < end; rank++)
            status = make_role(w->cast, &groundwork, rank, &size);
        pthread_mutex_lock(&w->lock);

        w->made = (bulk){w->made.tasks + size.tasks, w->made.transfers + size.transfers};
        if (status == TUTTI_OK)
            status = check_bulk(w->cast, w->made);
        if (status != TUTTI_OK && w->failure.status == TUTTI_OK)
            tutti_failure_keep(&w->failure, status);
    }
    pthread_mutex_unlock(&w->lock);
    tutti_groundwork_free(&groundwork);
    return NULL;
}

static int count_threads(int ranks)
{
    cpu_set_t allowed;
    const int cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;

    return TUTTI_MIN(TUTTI_MIN(cpus, MOST_THREADS), ranks / BATCH);
}

/* This thread takes part, so helpers that cannot be started only cost time. */
static tutti_status make_all_roles(const tutti_cast *cast)
{
    workshop w = {cast, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_t helpers[MOST_THREADS];
    const int wanted = count_threads(cast->machine->ranks) - 1;
    int started = 0;

    while (started < wanted && pthread_create(&helpers[started], NULL, make_roles, &w) == 0)
        started++;
    make_roles(&w);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    return w.failure.status == TUTTI_OK ? TUTTI_OK : tutti_failure_raise(&w.failure);
}

static tutti_status cut_into_passes(tutti_cast *cast)
{
    const tutti_sim_call *call = cast->call;
    const tutti_algorithm *algorithm = call->executor->algorithm;
    const tutti_traits *traits = &tutti_operators[algorithm->op];
    uint64_t tile_bytes = traits->pairwise ? UINT64_MAX : call->tile_bytes;

    if (!tile_bytes) {
        const unsigned widening =
            traits->reduces ? tutti_widening_of(call->type, HCCL_REDUCE_SUM) : 0;
        tutti_profile profile;
        const tutti_status status =
            tutti_profile_forecast(algorithm, cast->machine, widening, &profile);
        if (status != TUTTI_OK)
            return status;
        tile_bytes = tutti_tile_bytes(&profile, cast->machine, widening);
    }
    cast->tile = TUTTI_MIN(TUTTI_MAX(tile_bytes / call->type->bytes, 1), call->count);
    cast->full_passes = call->count / cast->tile;
    cast->left_over = call->count % cast->tile;
    return TUTTI_OK;
}

tutti_status tutti_cast_make(const tutti_machine *machine, const tutti_sim_call *call,
                             tutti_cast *cast)
{
    *cast =
        (tutti_cast){machine, call, .roles = calloc((size_t)machine->ranks, sizeof(tutti_role))};
    if (!cast->roles)
        return tutti_fail_memory("a simulation");

    tutti_status status = check_estimate(cast);
    if (status == TUTTI_OK)
        status = cut_into_passes(cast);
    return status == TUTTI_OK ? make_all_roles(cast) : status;
}

void tutti_cast_free(tutti_cast *cast)
{
    for (int rank = 0; cast->roles && rank < cast->machine->ranks; rank++) {
        tutti_chores_free(&cast->roles[rank].full);
        tutti_chores_free(&cast->roles[rank].last);
        free(cast->roles[rank].peers.at);
    }
    free(cast->roles);
    *cast = (tutti_cast){0};
}
