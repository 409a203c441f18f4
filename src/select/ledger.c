#include "select/ledger.h"

#include "analyze/check.h"
#include "analyze/forecast.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CHECKED_RANKS = 128 }; /* beyond which a check would hold up the job */

void tutti_ledger_close(tutti_ledger *ledger)
{
    for (int op = 0; op < TUTTI_OPERATORS; op++) {
        for (tutti_candidate *c = ledger->candidates[op], *next; c; c = next) {
            next = c->next;
            free(c->unfit);
            free(c);
        }
    }
    *ledger = (tutti_ledger){0};
}

tutti_status tutti_ledger_find(tutti_ledger *ledger, const tutti_plugin *plugin,
                               const tutti_algorithm *algorithm, unsigned widening,
                               tutti_candidate **candidate)
{
    tutti_candidate **list = &ledger->candidates[algorithm->op], *c = *list;

    while (c && (c->algorithm != algorithm || c->widening != widening))
        c = c->next;
    if (!c && (c = malloc(sizeof *c))) {
        *c = (tutti_candidate){plugin, algorithm, widening, .next = *list};
        *list = c;
    }
    *candidate = c;
    return c ? TUTTI_OK : tutti_fail_memory("the list of algorithms");
}

/* Turns any failure but a lack of memory into the reason why the candidate is unfit. */
static tutti_status note_outcome(tutti_candidate *c, tutti_status status)
{
    if (status == TUTTI_OK || status == HCCL_E_OOM)
        return status;
    c->unfit = strdup(tutti_error_message());
    if (!c->unfit)
        return tutti_fail_memory("the reason why an algorithm is unfit");
    if (status != HCCL_E_NOT_SUPPORT)
        tutti_log(TUTTI_LOG_WARN, "the %s of %s is not used: %s; `tutti check` tells more",
                  tutti_operators[c->algorithm->op].name, c->plugin->file, c->unfit);
    return TUTTI_OK;
}

tutti_status tutti_candidate_sketch(tutti_candidate *c, const tutti_machine *machine)
{
    if (c->is_sketched || c->unfit)
        return TUTTI_OK;

    const tutti_status status =
        note_outcome(c, tutti_sketch_forecast(c->algorithm, machine, &c->sketch));
    c->is_sketched = status == TUTTI_OK;
    return status;
}

tutti_status tutti_candidate_profile(tutti_candidate *c, const tutti_machine *machine)
{
    if (c->is_profiled || c->unfit)
        return TUTTI_OK;

    const tutti_status status =
        note_outcome(c, tutti_profile_forecast(c->algorithm, machine, c->widening, &c->profile));
    c->is_profiled = status == TUTTI_OK;
    c->is_tried = !tutti_needs_forecast(machine);
    c->tile_bytes = tutti_tile_bytes(&c->profile, machine, c->widening);
    return status;
}

tutti_status tutti_candidate_try(tutti_candidate *c, const tutti_machine *machine)
{
    const tutti_shape shape =
        tutti_shape_in(&machine->topology, machine->ranks - 1, machine->ranks, 0);
    const tutti_status status = note_outcome(c, tutti_script_try(c->algorithm, &shape));

    c->is_tried = status == TUTTI_OK;
    return status;
}

tutti_status tutti_candidate_check(tutti_candidate *c, const tutti_machine *machine)
{
    const int size = TUTTI_MIN(machine->ranks, MOST_CHECKED_RANKS);
    tutti_verdict verdict = {0};

    if (size == machine->ranks && machine->topology.layers > 1)
        tutti_check_topology(c->algorithm, &machine->topology, "these hosts", &verdict);
    else
        tutti_check_algorithm(c->algorithm, &size, 1, &verdict);
    if (verdict.failure.status == HCCL_E_OOM)
        return HCCL_E_OOM;

    c->is_checked = true;
    c->is_wrong = verdict.failure.status != TUTTI_OK;
    if (c->is_wrong)
        tutti_log(TUTTI_LOG_WARN, "the %s of %s runs only if it is forced, as it fails on %s",
                  tutti_operators[c->algorithm->op].name, c->plugin->file, verdict.failure.message);
    return TUTTI_OK;
}
