/* tuner.h - how a plugin has a say in which executor runs a call.
 *
 * Tutti estimates what each candidate would cost, and takes the cheapest. A tuner may correct the
 * link parameters that the estimates come from, propose an executor, and adjust the costs.
 *
 *     #include <string.h>
 *     #include <tutti/tuner.h>
 *
 *     static void adjust(const void *state, const tutti_tuner_call *call,
 *                        tutti_tuner_candidate *const *candidates, size_t count)
 *     {
 *         for (size_t i = 0; i < count; i++)
 *             if (call->bytes >= 1 << 20 && strcmp(candidates[i]->families[0], "Ring") == 0)
 *                 candidates[i]->cost_us /= 2;
 *     }
 *
 *     TUTTI_TUNER(.help = "favours Ring from 1 MiB up", .adjust = adjust);
 *
 *     cc -shared -fPIC $(pkg-config --cflags tutti) rings.c -o tuner-rings.so
 *     HCCL_TUNER_PLUGIN=./tuner-rings.so tutti bench allreduce -n 4
 *
 * The rules:
 *
 *  1. All ranks must choose alike, and they do not compare notes. So what a tuner does depends only
 *     on what it is given, which is the same on every rank: not on clocks, chance or earlier calls.
 *  2. It is asked once for each range of sizes, and not at every call.
 *  3. Tuners of different communicators may run at once. A tuner makes no HCCL call.
 */
#ifndef TUTTI_TUNER_H
#define TUTTI_TUNER_H

#include <tutti/algorithm.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Later versions only append to these structures, so a built tuner keeps working. Each says how
 * long it is. */
#define TUTTI_TUNER_ABI 1

typedef enum tutti_tuner_level {
    TUTTI_TUNER_ERROR,   /* why `open` is about to fail, with cause and cure */
    TUTTI_TUNER_WARNING, /* printed by rank 0 alone, and the same words only once */
    TUTTI_TUNER_INFO
} tutti_tuner_level;

/* A communicator, or a machine that `tutti explain` or `tutti sim` describes. It lasts until
 * `close`. */
typedef struct tutti_tuner_job tutti_tuner_job;

struct tutti_tuner_job {
    size_t struct_bytes;
    int ranks, hosts, pods;
    int cpus; /* that the ranks have between them */
    const int *ranks_on_host;

    /* Layer 0 joins the ranks of a host, layer 1 hosts, and layer 2 pods. Each has a transport,
     * such as "shm", or "" for the network of a machine that is only described. */
    int layers;
    const char *const *transports;

    bool is_part;     /* it was split from another communicator, or is what is left of one */
    bool wants_links; /* the user wants link parameters even if they are from another topology */

    /* Rank 0's HCCL_TUNER_CONFIG_FILE: its name, for messages, and its text. "" if none is set. */
    const char *config_file, *config;
    size_t config_bytes;

    /* A layer's parameters are named with their units, as in "latency_us" or "wire_gb_per_s".
     * Getting gives -1 if there is no such layer or name. Setting works only during `open`, and
     * ignores a layer that the job lacks. It returns NULL, or words that complete "it must ...". */
    double (*get_link)(const tutti_tuner_job *job, int layer, const char *name);
    const char *(*set_link)(const tutti_tuner_job *job, int layer, const char *name, double value);

    void (*log)(const tutti_tuner_job *job, tutti_tuner_level level, const char *format, ...)
        __attribute__((format(printf, 3, 4)));
};

/* The calls for which a choice is being made. */
typedef struct tutti_tuner_call {
    size_t struct_bytes;
    tutti_operator op;
    uint64_t bytes, most_bytes; /* of the larger buffer, as `tutti bench` counts: from and up to */
    int widening; /* partial results are so many times as wide as elements: 2 for a sum of bf16 */
    bool is_strict;
} tutti_tuner_call;

typedef struct tutti_tuner_candidate {
    size_t struct_bytes;
    const char *name;            /* "AivAllReduceSoleMeshTwoShotMem2Mem" */
    const char *engine;          /* "HOST", "AIV", "AI_CPU", "CCU_MS" or "CCU_SCHED" */
    const char *composition;     /* "Sole", "Sequence", "Parallel" or "Concur" */
    const char *const *families; /* the innermost first, ended by NULL */
    bool is_mem2mem;

    /* Among many ranks an estimate takes long, so it starts as a lower bound. `adjust` is called
     * again as the promising ones are worked out. */
    bool is_exact;
    double estimate_us;

    /* The estimate, or 0 if the candidate was proposed, until a tuner changes it. The lowest wins,
     * and of equals the lowest estimate. A negative cost bars it, unless all are barred. */
    double cost_us;
} tutti_tuner_candidate;

/* Each function may be NULL. */
typedef struct tutti_tuner {
    uint32_t abi, struct_bytes;
    const char *help; /* a line for `tutti info` */

    /* Called once for each communicator. If it returns false, the communicator is not made. */
    bool (*open)(const tutti_tuner_job *job, void **state);
    void (*close)(void *state);

    /* The name of an executor, a composition or a family that is to win if it can run, or NULL.
     * It takes part even if Tutti would not have thought of it. */
    const char *(*propose)(const void *state, const tutti_tuner_call *call);

    /* May change each `cost_us`. */
    void (*adjust)(const void *state, const tutti_tuner_call *call,
                   tutti_tuner_candidate *const *candidates, size_t count);
} tutti_tuner;

/* Use this once, with the members from `help` on. */
#define TUTTI_TUNER(...) \
    const tutti_tuner tutti_tuner_plugin = {TUTTI_TUNER_ABI, sizeof(tutti_tuner), __VA_ARGS__}

extern __attribute__((visibility("default"))) const tutti_tuner tutti_tuner_plugin;

#ifdef __cplusplus
}
#endif

#endif
