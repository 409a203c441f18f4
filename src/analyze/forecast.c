#include "analyze/forecast.h"

#include "analyze/effort.h"
#include "analyze/levels.h"
#include "plan/compose.h"

#include <string.h>

enum { MODELS = 3, GROWTH = 4, LEAST_MODEL = 8, MOST_ON_HOST = 4 };
enum { MOST_MODEL = LEAST_MODEL * 3 / 2 * GROWTH * GROWTH };
enum { STEEPEST = 6 }; /* growth that is believed; n log n stays below it */

typedef union figures {
    tutti_profile profile;
    tutti_traffic sketch;
    uint64_t at[sizeof(tutti_profile) / sizeof(uint64_t)];
} figures;

typedef struct request {
    const tutti_algorithm *algorithm;
    bool wants_profile;
    unsigned widening;
} request;

static tutti_status take_figures(const request *r, const tutti_machine *machine, figures *f)
{
    memset(f, 0, sizeof *f);
    return r->wants_profile
               ? tutti_profile_make(r->algorithm, machine, r->widening, &f->profile)
               : tutti_traffic_of(r->algorithm, machine, machine->ranks - 1, &f->sketch);
}

/* ---- Models ---- */

/* If two ranks of a host both use its NIC, the others are taken to use it as much as the idler.
 * That need not be so, but it spares most flat algorithms a profile. */
static tutti_status add_neighbours(const request *r, const tutti_machine *model, int on_host,
                                   tutti_traffic *sketch)
{
    tutti_traffic other;
    const tutti_status status =
        tutti_traffic_of(r->algorithm, model, model->ranks - 1 - on_host / 2, &other);

    sketch->wire_out += TUTTI_MIN(sketch->wire_out, other.wire_out) * (uint64_t)(on_host - 1);
    sketch->wire_in += TUTTI_MIN(sketch->wire_in, other.wire_in) * (uint64_t)(on_host - 1);
    return status;
}

/* A model has no pods, and small hosts. Where the machine differs, its network is made so much
 * slower that the forecast errs against the algorithms that pay no heed to either. */
static tutti_status try_on_model(const request *r, const tutti_machine *machine, int ranks,
                                 figures *f)
{
    const int hosts = machine->topology.layers > 1 ? machine->topology.counts[0] : 1;
    const int on_host = (machine->ranks + hosts - 1) / hosts;
    int instances[2 * MOST_MODEL] = {0}, run = 1;
    tutti_machine model = *machine;

    while (2 * run <= TUTTI_MIN(on_host, MOST_ON_HOST))
        run *= 2;
    for (int rank = 0; rank < ranks; rank++)
        instances[rank] = rank / run;
    model.ranks = ranks;
    model.cpus = tutti_cpus_for(machine, ranks);
    model.topology = (tutti_topology){ranks, hosts > 1 ? 2 : 0, {ranks / run, 1}, instances};
    model.tariffs[1] = machine->tariffs[tutti_outermost_layer(machine)];
    if (!r->algorithm->hierarchical)
        model.tariffs[1].wire =
            tutti_scaled(model.tariffs[1].wire, (uint64_t)on_host, (uint64_t)run);

    const tutti_status status = take_figures(r, &model, f);
    if (status != TUTTI_OK || r->wants_profile || hosts == 1 || run == 1)
        return status;
    return add_neighbours(r, &model, run, &f->sketch);
}

/* Each rise is as many times the one before as it was between the models. `ranks` are those of the
 * last model. */
static uint64_t extrapolate(const uint64_t seen[MODELS], uint64_t ranks, uint64_t wanted)
{
    if (seen[2] <= seen[1])
        return seen[2];

    const uint64_t last = seen[2] - seen[1];
    const uint64_t before = TUTTI_MAX(seen[1] - TUTTI_MIN(seen[0], seen[1]), last / STEEPEST + 1);
    uint64_t value = seen[2], rise = tutti_scaled(last, last, before);

    for (; ranks * GROWTH < wanted; ranks *= GROWTH) {
        value += rise;
        rise = tutti_scaled(rise, last, before);
    }
    return value + tutti_scaled(rise, wanted - ranks, ranks * (GROWTH - 1));
}

/* Some algorithms are at their best on a power of two, so the models are one only if it is. */
static tutti_status forecast(const request *r, const tutti_machine *machine, figures *f)
{
    const bool is_power_of_two = (machine->ranks & (machine->ranks - 1)) == 0;
    int ranks = (is_power_of_two ? LEAST_MODEL : LEAST_MODEL * 3 / 2) / GROWTH;
    figures models[MODELS];

    for (int i = 0; i < MODELS; i++) {
        ranks *= GROWTH;
        const tutti_status status = try_on_model(r, machine, ranks, &models[i]);
        if (status != TUTTI_OK)
            return status;
    }
    for (size_t i = 0; i < TUTTI_COUNT(f->at); i++) {
        const uint64_t seen[MODELS] = {models[0].at[i], models[1].at[i], models[2].at[i]};
        f->at[i] = extrapolate(seen, (uint64_t)ranks, (uint64_t)machine->ranks);
    }
    return TUTTI_OK;
}

static tutti_status find_figures(const request *r, const tutti_machine *machine, figures *f)
{
    return tutti_needs_forecast(machine) ? forecast(r, machine, f) : take_figures(r, machine, f);
}

/* ---- Sequences ---- */

static bool is_sequence(const tutti_algorithm *algorithm)
{
    return algorithm->composition && algorithm->composition->manner == TUTTI_SEQUENCE;
}

static void rescale_load(tutti_load *load, const tutti_levels *levels, int level, tutti_operator op)
{
    for (int way = 0; way < 4; way++) {
        uint64_t *work = &load->work[way / 2][way % 2];
        *work = tutti_share_at_level(levels, level, op, *work);
    }
}

/* From the team's blocks to those of the whole operator. */
static void rescale(tutti_profile *p, const tutti_levels *levels, int level, tutti_operator op)
{
    rescale_load(&p->root, levels, level, op);
    rescale_load(&p->busiest, levels, level, op);
    rescale_load(&p->others, levels, level, op);
    rescale_load(&p->chain, levels, level, op);
    p->sent = tutti_share_at_level(levels, level, op, p->sent);
    p->scratch_slots = tutti_share_at_level(levels, level, op, p->scratch_slots + 1) + 1;
}

static tutti_status add_stage(const request *r, const tutti_algorithm *stage,
                              const tutti_levels *levels, int level, figures *sum)
{
    const tutti_machine team = tutti_machine_of_level(levels, level);
    figures f;

    if (!stage)
        return TUTTI_OK;
    const tutti_status status = find_figures(&(request){stage, true, r->widening}, &team, &f);
    if (status != TUTTI_OK)
        return status;
    rescale(&f.profile, levels, level, r->algorithm->op);
    for (size_t i = 0; i < TUTTI_COUNT(f.at); i++)
        sum->at[i] += f.at[i];
    return TUTTI_OK;
}

static tutti_status add_stages(const request *r, const tutti_machine *machine, figures *sum)
{
    const tutti_composition *c = r->algorithm->composition;
    const int last = c->level_count - 1;
    tutti_levels levels;
    tutti_status status = tutti_levels_measure(machine, c->level_count, &levels);

    for (int level = 0; status == TUTTI_OK && level < last; level++) {
        status = add_stage(r, c->levels[level].divide, &levels, level, sum);
        if (status == TUTTI_OK)
            status = add_stage(r, c->levels[level].gather, &levels, level, sum);
    }
    return status == TUTTI_OK ? add_stage(r, c->levels[last].whole, &levels, last, sum) : status;
}

tutti_status tutti_profile_forecast(const tutti_algorithm *algorithm, const tutti_machine *machine,
                                    unsigned widening, tutti_profile *profile)
{
    const request r = {algorithm, true, widening};
    figures f = {0};
    const tutti_status status = is_sequence(algorithm) && tutti_needs_forecast(machine)
                                    ? add_stages(&r, machine, &f)
                                    : find_figures(&r, machine, &f);

    *profile = f.profile;
    return status;
}

/* A Sequence is likely to win, so no bound would spare its profile. */
tutti_status tutti_sketch_forecast(const tutti_algorithm *algorithm, const tutti_machine *machine,
                                   tutti_traffic *sketch)
{
    figures f = {0};
    const tutti_status status = is_sequence(algorithm) && tutti_needs_forecast(machine)
                                    ? TUTTI_OK
                                    : find_figures(&(request){.algorithm = algorithm}, machine, &f);

    *sketch = f.sketch;
    return status;
}
