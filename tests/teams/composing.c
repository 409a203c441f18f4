/* Compositions under the checker: on every small topology, with strangers' families, and with
 * planted faults. */
#include "analyze/check.h"
#include "select/composite.h"
#include "setting.h"

#include <string.h>

enum { MOST_RANKS = 5, HOSTS_IN_POD = 2 };

static tutti_registry registry;

static const tutti_plugin *named(const char *name)
{
    tutti_meaning meaning;

    require(tutti_registry_find(&registry, name, &meaning));
    return meaning.plugin;
}

static void check_on(const tutti_algorithm *algorithm, const int *hosts, int size,
                     tutti_verdict *verdict)
{
    tutti_topology topology = topology_of(hosts, size, HOSTS_IN_POD);
    char name[MOST_RANKS + 1] = "";

    for (int rank = 0; rank < size; rank++)
        name[rank] = (char)('a' + hosts[rank]);
    tutti_check_topology(algorithm, &topology, name, verdict);
    tutti_topology_free(&topology);
}

/* Steps through all ways to deal ranks to hosts, numbered in the order of their lowest ranks. */
static bool next_deal(int *hosts, int size)
{
    for (int rank = size - 1; rank > 0; hosts[rank--] = 0) {
        for (int earlier = 0; earlier < rank; earlier++) {
            if (hosts[earlier] >= hosts[rank]) {
                hosts[rank]++;
                return true;
            }
        }
    }
    return false;
}

static tutti_verdict verdict_on(const tutti_algorithm *algorithm, int most_ranks)
{
    tutti_verdict verdict = {0};

    for (int size = 1; size <= most_ranks; size++) {
        int hosts[MOST_RANKS] = {0};
        do
            check_on(algorithm, hosts, size, &verdict);
        while (next_deal(hosts, size));
    }
    return verdict;
}

static void is_sound(const char *name, size_t operators)
{
    enum { DEALS = 1 + 2 + 5 + 15 + 52 }; /* the Bell numbers */
    const tutti_plugin *plugin = named(name);
    size_t passed = 0;

    for (size_t i = 0; i < plugin->algorithms.count; i++) {
        const tutti_algorithm *algorithm = &plugin->algorithms.at[i];
        const tutti_verdict verdict = verdict_on(algorithm, MOST_RANKS);

        passed += verdict.sizes == DEALS;
        if (verdict.failure.status != TUTTI_OK)
            tap_note("%s: %s", tutti_operators[algorithm->op].name, verdict.failure.message);
    }
    tap_is((long long)passed, (long long)operators,
           "%s serves %zu operators, however up to %d ranks lie", name, operators, MOST_RANKS);
}

/* ---- Strangers' families ---- */

/* Legal, but no rank receives in the step in which its peer sends: rank r idles for r steps. */
static void staggered(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    for (int k = 0; k < r; k++)
        tutti_step(s);
    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 1; k < shape->size; k++) {
        tutti_send(s, r + 1, tutti_output(r - k + 1));
        tutti_recv(s, r - 1, tutti_output(r - k));
        tutti_step(s);
    }
    for (int k = r + 1; k < shape->size; k++)
        tutti_step(s);
}

static void picky(tutti_schedule *s, const tutti_shape *shape)
{
    if (shape->size == 3)
        tutti_decline(s, "dislikes three");
    staggered(s, shape);
}

/* From three ranks on, it drops the share of the rank just behind. */
static void forgetful(tutti_schedule *s, const tutti_shape *shape)
{
    const int r = shape->rank;

    tutti_copy(s, tutti_output(r), tutti_input(r));
    for (int k = 1; k < shape->size; k++) {
        tutti_send(s, r + k, tutti_input(r + k));
        if (k == 1 && shape->size > 2)
            tutti_recv(s, r - k, tutti_scratch(r));
        else
            tutti_reduce(s, tutti_output(r), tutti_output(r), tutti_from(r - k));
    }
}

static void add_family(const char *name, const tutti_entry *entry)
{
    const tutti_family family = {TUTTI_ALGORITHM_ABI, sizeof *entry, name, entry, 1};
    const tutti_plugin *plugin;

    require(tutti_plugin_adopt(&family, "planted.so", &plugin));
    require(tutti_array_push(&registry.plugins, plugin) ? TUTTI_OK : HCCL_E_OOM);
}

static tutti_verdict verdict_on_first(const char *name)
{
    return verdict_on(named(name)->algorithms.at, 4);
}

static void test_strangers(void)
{
    add_family("Late", &(tutti_entry){TUTTI_ALL_GATHER, .expand = staggered});
    add_family("Picky", &(tutti_entry){TUTTI_ALL_GATHER, .expand = picky});
    add_family("Lossy", &(tutti_entry){TUTTI_REDUCE_SCATTER, .expand = forgetful});

    is_sound("SequenceLateLateLate", 2);
    is_sound("ParallelLateRing", 2);
    is_sound("ConcurLateRing", 2);

    const tutti_verdict verdict = verdict_on_first("SequencePickyRing");
    tap_ok(verdict.failure.status == TUTTI_OK && verdict.declined == 1 + 4,
           "all ranks decline if a family declines one host");
    tap_contains(verdict.reason, "it runs Picky on a team of 3, and it dislikes three",
                 "and they say why");

    tap_contains(verdict_on_first("SequenceLossyRing").failure.message,
                 "aaa: on rank 0, output block 0", "a fault on a host is caught");
    tap_contains(verdict_on_first("SequenceRingLossy").failure.message,
                 "abc: on rank 0, output block 0", "a fault between hosts is caught");
    tap_contains(verdict_on_first("ConcurRingLossy").failure.message, "lacks the contribution",
                 "a fault in half of the data is caught");
}

static void test_missing_stage(void)
{
    tutti_algorithm algorithm = *tutti_plugin_find(named("SequenceMeshNHR"), TUTTI_ALL_REDUCE, "");
    tutti_composition composition = *algorithm.composition;

    algorithm.composition = &composition;
    composition.levels[0].gather = NULL;
    tap_contains(verdict_on(&algorithm, 2).failure.message,
                 "aa: ", "a Sequence that does not gather on the way back is caught");
}

/* ---- Names ---- */

static void reads_as(const char *word, const char *name)
{
    tutti_meaning meaning;
    const char *found = tutti_registry_find(&registry, word, &meaning) != TUTTI_OK
                            ? tutti_error_message()
                        : meaning.executor ? meaning.executor->name
                                           : meaning.plugin->name;

    tap_contains(found, name, "\"%s\" gives \"%s\"", word, name);
}

static void test_names(void)
{
    const tutti_algorithm *plain =
        tutti_plugin_find(named("SequenceMeshMesh"), TUTTI_ALL_REDUCE, "");

    reads_as("sequencemesh2dnhr_v1", "SequenceMesh2DNHR_V1");
    reads_as("aivallreducesequencemeshchunkmeshoneshotmem2mem",
             "AivAllReduceSequenceMeshChunkMeshOneShotMem2Mem");
    reads_as("SequenceMesh", "no algorithm is named");
    reads_as("SequenceMeshNHRNHRNHR", "no algorithm is named");
    reads_as("ParallelMeshNHRNHR", "no algorithm is named");
    reads_as("SequencePairwiseNHR", "serves no operator");
    reads_as("HostAllToAllSequenceMeshNHR", "has no executor");
    tap_contains(plain->composition->levels[1].whole->variant, "TwoShot",
                 "a plain Mesh in an AllReduce is two-shot");
}

int main(void)
{
    registry = built_families();
    is_sound("SequenceMeshNHR", 10);
    is_sound("SequenceMeshNHRMesh", 10);
    is_sound("ParallelMeshNHR", 10);
    is_sound("ConcurMeshNHR", 10);
    is_sound("PipeLineMeshNHR", 10);
    is_sound("PipeLineMeshNHRMesh", 10);
    is_sound("AHC", 6);
    is_sound("AHC_BROKE", 6);
    is_sound("Pipeline", 6);
    test_strangers();
    test_missing_stage();
    test_names();
    tutti_registry_close(&registry);
    return tap_done();
}
