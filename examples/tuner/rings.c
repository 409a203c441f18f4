/* A tuner for a network on which only neighbours should exchange much. From a size up, it bars
 * all that uses another family than Ring. The size is 1 MiB, or what its config file says:
 *
 *     cc -shared -fPIC $(pkg-config --cflags tutti) rings.c -o tuner-rings.so
 *     echo 4096 >rings.txt
 *     export HCCL_TUNER_PLUGIN=./tuner-rings.so HCCL_TUNER_CONFIG_FILE=rings.txt
 *     tutti bench allreduce -n 4
 */
#include <tutti/tuner.h>

#include <stdlib.h>
#include <string.h>

static bool read_size(const char *text, uint64_t *bytes)
{
    char *end;
    const long long number = strtoll(text, &end, 10);

    *bytes = (uint64_t)number;
    return end != text && number >= 0 && end[strspn(end, " \t\r\n")] == '\0';
}

static bool open_rings(const tutti_tuner_job *job, void **state)
{
    uint64_t from = 1 << 20;

    if (*job->config_file && !read_size(job->config, &from)) {
        job->log(job, TUTTI_TUNER_ERROR, "%s must hold just a number of bytes, such as 4096",
                 job->config_file);
        return false;
    }
    *state = malloc(sizeof from);
    if (!*state) {
        job->log(job, TUTTI_TUNER_ERROR, "no memory for the ring tuner; free some");
        return false;
    }
    memcpy(*state, &from, sizeof from);
    return true;
}

static void adjust(const void *state, const tutti_tuner_call *call,
                   tutti_tuner_candidate *const *candidates, size_t count)
{
    const uint64_t *from = state;

    if (call->most_bytes < *from)
        return;
    for (size_t i = 0; i < count; i++)
        for (const char *const *family = candidates[i]->families; *family; family++)
            if (strcmp(*family, "Ring") != 0)
                candidates[i]->cost_us = -1;
}

TUTTI_TUNER(.help = "allows only Ring for large calls", .open = open_rings, .close = free,
            .adjust = adjust);
