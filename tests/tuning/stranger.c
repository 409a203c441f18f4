/* A tuner from outside the tree. The first word of its config file says how it behaves. */
#include <tutti/tuner.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_told(const tutti_tuner_job *job, const char *word)
{
    return strncmp(job->config, word, strlen(word)) == 0;
}

static bool is_rank_1(void)
{
    const char *rank = getenv("RANK");
    return rank && strcmp(rank, "1") == 0;
}

static void describe(const tutti_tuner_job *job)
{
    job->log(job, TUTTI_TUNER_WARNING, "%d ranks, %d hosts, %d on the first, by %s at %g us",
             job->ranks, job->hosts, job->ranks_on_host[0], job->transports[job->layers - 1],
             job->get_link(job, job->layers - 1, "latency_us"));
}

static bool open_stranger(const tutti_tuner_job *job, void **state)
{
    *state = (void *)job;
    if (is_told(job, "describe"))
        describe(job);
    if (is_told(job, "slow"))
        return !job->set_link(job, 0, "latency_us", 1000);
    return !is_told(job, "refuse") && !(is_told(job, "desert") && is_rank_1());
}

static const char *propose(const void *state, const tutti_tuner_call *call)
{
    const tutti_tuner_job *job = state;

    if (is_told(job, "sizes"))
        job->log(job, TUTTI_TUNER_WARNING, "asked for %llu to %llu",
                 (unsigned long long)call->bytes, (unsigned long long)call->most_bytes);
    if (is_told(job, "late"))
        job->log(job, TUTTI_TUNER_WARNING, "it must %s", job->set_link(job, 0, "latency_us", 1));
    if (is_told(job, "waver"))
        return is_rank_1() ? "NB" : "Ring";
    if (is_told(job, "invent"))
        return "Teleport";
    return is_told(job, "propose") ? "NHR" : NULL;
}

static double cost_of(const tutti_tuner_job *job, const tutti_tuner_candidate *candidate)
{
    if (is_told(job, "favour") && strcmp(candidate->families[0], "NB") == 0)
        return candidate->cost_us / 1000;
    if (is_told(job, "bar"))
        return -1;
    if (is_told(job, "infinite"))
        return INFINITY;
    return is_told(job, "nan") ? NAN : candidate->cost_us;
}

static void adjust(const void *state, const tutti_tuner_call *call,
                   tutti_tuner_candidate *const *candidates, size_t count)
{
    (void)call;
    for (size_t i = 0; i < count; i++)
        candidates[i]->cost_us = cost_of(state, candidates[i]);
}

TUTTI_TUNER(.help = "does as it is told", .open = open_stranger, .propose = propose,
            .adjust = adjust);
