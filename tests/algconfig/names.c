/* Every name of Huawei's HCCL, new and old, and the executor that it must give here. */
#include "cluster.h"

#define AR "AllReduce "
#define AG "AllGather "
#define RS "ReduceScatter "
#define ROOTED "Reduce Broadcast Scatter "
#define ALL_TO_ALL "AllToAll AllToAllV AllToAllVC "

typedef struct engine {
    const char *word;
    tutti_mode mode;
} engine;

static const engine aicpu = {"Aicpu", TUTTI_MODE_AI_CPU}, ins = {"Ins", TUTTI_MODE_AI_CPU},
                    none = {"", TUTTI_MODE_AI_CPU}, aiv = {"Aiv", TUTTI_MODE_AIV},
                    dpu = {"Dpu", TUTTI_MODE_HOST}, ms = {"CcuMS", TUTTI_MODE_CCU_MS},
                    sched = {"CcuSched", TUTTI_MODE_CCU_SCHED}, ccu_ms = {"Ccu", TUTTI_MODE_CCU_MS},
                    ccu_sched = {"Ccu", TUTTI_MODE_CCU_SCHED},
                    kfc = {"CcuKfc", TUTTI_MODE_CCU_SCHED};

typedef struct row {
    const engine *engine;
    const char *operators, *tail;
    const char *expected; /* composition, families and variant */
} row;

static const row current[] = {
    {&aicpu, AR AG RS, "SoleNHR", "SoleNHR"},
    {&aicpu, AR, "SoleMeshConcur", "SoleMeshTwoShot"},
    {&aicpu, AG RS, "SoleMeshConcur", "SoleMesh"},
    {&aicpu, AR AG RS, "SequenceMeshConcurNHR", "SequenceMeshNHR"},
    {&aicpu, AR AG RS, "SequenceMeshConcurNHRNHR", "SequenceMeshNHRNHR"},
    {&aicpu, AR AG RS, "ParallelMeshNHR", "ParallelMeshNHR"},
    {&aicpu, AR AG RS, "PipeLine", "PipeLineMeshNHR"},
    {&aicpu, AR AG RS, "PipeLinePcie", "PipeLineMeshNHR"},
    {&aicpu, AR AG RS, "PipeLineUBX", "PipeLineMeshNHR"},
    {&aicpu, AG RS, "SoleMesh", "SoleMesh"},
    {&aicpu, AG RS, "SoleNHRMultiLink", "SoleNHR"},
    {&aicpu, AG RS, "ConcurMeshNHR", "ConcurMeshNHR"},
    {&aicpu, AR RS, "SoleNHRAicpuReduce", "SoleNHR"},
    {&aicpu, AR RS, "StrictOrderedMesh", "SoleMeshStrict"},
    {&aicpu, AR RS, "PipeLineMeshNHRMesh", "PipeLineMeshNHRMesh"},
    {&aicpu, AR, "SoleMeshOneShot", "SoleMeshOneShot"},
    {&aicpu, AR, "SoleMeshTwoShot", "SoleMeshTwoShot"},
    {&aicpu, AR, "SoleMeshChunkTwoShot", "SoleMeshChunkTwoShot"},
    {&aicpu, AR, "SoleNHRTwoShotMultiLink", "SoleNHR"},
    {&aicpu, AR, "ConcurMeshTwoShotNHR", "ConcurMeshTwoShotNHR"},
    {&aicpu, AG, "ParallelNHRNHR", "ParallelNHRNHR"},
    {&aicpu, AG, "PipeLineMeshNHRNHR", "PipeLineMeshNHRNHR"},
    {&aicpu, RS, "SoleMeshChunk", "SoleMeshChunk"},
    {&ms, AR, "SoleMesh", "SoleMeshTwoShot"},
    {&ms, AG RS, "SoleMesh", "SoleMesh"},
    {&ms, AR, "SoleMesh2Die", "SoleMeshOneShot"},
    {&ms, AG RS, "SoleMesh2Die", "SoleMesh"},
    {&ms, AR AG RS, "ConcurMeshNHRMultiLink", "ConcurMeshNHR"},
    {&ms, AR RS, "PipeLineMeshNHR", "PipeLineMeshNHR"},
    {&ms, AR, "SoleMeshOneShot", "SoleMeshOneShot"},
    {&ms, AR, "SequenceMesh2Die", "SequenceMeshMeshTwoShot"},
    {&sched, AR, "SoleMesh", "SoleMeshTwoShot"},
    {&sched, AG RS, "SoleMesh", "SoleMesh"},
    {&sched, AR, "SoleMesh2Die", "SoleMeshOneShot"},
    {&sched, AG RS, "SoleMesh2Die", "SoleMesh"},
    {&sched, AR AG RS, "SoleNHR", "SoleNHR"},
    {&sched, AR AG RS, "SoleNHRMultiLink", "SoleNHR"},
    {&sched, AR AG RS, "SequenceMeshMesh", "SequenceMeshMesh"},
    {&sched, AR AG RS, "ParallelMeshNHR", "ParallelMeshNHR"},
    {&sched, AR AG RS, "ConcurMeshNHRMultiLink", "ConcurMeshNHR"},
    {&sched, AR AG RS, "PipeLineMeshNHR", "PipeLineMeshNHR"},
    {&sched, AG RS, "ParallelMeshNHRMultiLink", "ParallelMeshNHR"},
    {&sched, AR, "SequenceMesh2Die", "SequenceMeshMeshTwoShot"},
    {&aiv, AG RS, "SoleMesh", "SoleMesh"},
    {&aiv, AR, "SoleMeshOneShot", "SoleMeshOneShot"},
    {&aiv, AR, "SoleMeshTwoShot", "SoleMeshTwoShot"},
    {&dpu, AR AG, "SequenceMeshNHR", "SequenceMeshNHR"},
    {&dpu, AG, "SoleNHR", "SoleNHR"},
    {&dpu, RS, "SequenceMeshMesh", "SequenceMeshMesh"},
    {&ins, AR AG RS, "ParallelMesh1DNHRPcie", "ParallelMeshNHR"},
    {&ins, AR, "ParallelRSAGDpu", "ParallelMeshNHR"},
    {&ins, AR, "ParallelRSAGUBX", "ParallelMeshNHR"},
    {&ins, AR, "ParallelRSAGUboe", "ParallelMeshNHR"},
    {&ins, AG, "ParallelMesh1DNHRMultiJetty", "ParallelMeshNHR"},
    {&ins, RS, "ParallelMesh1DNHRUBX", "ParallelMeshNHR"},
    {&ins, RS, "ParallelNHRNHRUboe", "ParallelMeshNHR"},
    {&ccu_ms, AR, "SoleMeshMsConcur", "ConcurMeshNHR"},
    {&ccu_sched, AR, "ParallelNHR1DMutiJetty", "ParallelMeshNHR"},
    {&ccu_sched, AG, "SoleMeshScheConcur", "ConcurMeshNHR"},
    {&ccu_ms, RS, "SoleMeshMSConcur", "ConcurMeshNHR"},
    {&none, AR RS, "OrderPreservedGroup", "SoleMeshStrict"},
    {0},
};

static const row other_operators[] = {
    {&aicpu, ROOTED ALL_TO_ALL "AllGatherV ReduceScatterV", "SoleMesh", "SoleMesh"},
    {&aiv, ROOTED ALL_TO_ALL, "SoleMesh", "SoleMesh"},
    {&sched, ROOTED "Barrier", "SoleNHR", "SoleNHR"},
    {&aicpu, "Reduce", "SoleNHRAicpuReduce", "SoleNHR"},
    {&aicpu, "Reduce Broadcast", "SoleMeshTwoShot", "SoleMeshTwoShot"},
    {&dpu, ROOTED "Barrier", "SequenceMeshNHR", "SequenceMeshNHR"},
    {&aicpu, ROOTED, "SequenceMeshConcurNHRNHR", "SequenceMeshNHRNHR"},
    {&sched, ROOTED, "ParallelMeshNHR", "ParallelMeshNHR"},
    {&ins, ROOTED, "ParallelMesh1DNHRUBX", "ParallelMeshNHR"},
    {&aicpu, ROOTED, "PipeLine", "PipeLineMeshNHR"},
    {&ms, ROOTED, "PipeLineMeshNHR", "PipeLineMeshNHR"},
    {&sched, ALL_TO_ALL, "SoleMesh2Die", "SoleMesh"},
    {&sched, ALL_TO_ALL, "SoleMeshMultiLink", "SoleMesh"},
    {&aicpu, ALL_TO_ALL, "SoleMeshConcurrent", "SoleMesh"},
    {&aicpu, ALL_TO_ALL, "SoleMeshSingleChannel", "SoleMesh"},
    {0},
};

static const row older[] = {
    {&ccu_ms, AG RS, "Mesh1D", "SoleMesh"},
    {&ccu_ms, AR, "Mesh1D", "SoleMeshTwoShot"},
    {&ccu_sched, AG RS, "MeshMem2Mem1D", "SoleMesh"},
    {&ccu_sched, AR, "MeshMem2Mem1D", "SoleMeshTwoShot"},
    {&ccu_sched, AG, "Mesh1DMem2Mem", "SoleMesh"},
    {&kfc, RS, "Mesh1DMem2Mem", "SoleMesh"},
    {&ccu_ms, AG RS ROOTED ALL_TO_ALL, "Mesh2D", "SoleMesh2D"},
    {&ccu_ms, AR, "Mesh2DOneShot", "SoleMesh2DOneShot"},
    {&ccu_ms, AR, "MeshOneShot2D", "SoleMesh2DOneShot"},
    {&ccu_sched, AG RS, "MeshMem2Mem2D", "SoleMesh2D"},
    {&ccu_sched, AR, "Mesh2DMem2MemTwoShot", "SoleMesh2DTwoShot"},
    {&ccu_ms, AG RS, "MeshDetour1D", "SoleMesh"},
    {&ins, AR, "Mesh1DTwoShotMeshChunk", "SoleMeshChunkTwoShot"},
    {&ins, AR, "Mesh1DMeshChunk", "SoleMeshChunkTwoShot"},
    {&ins, RS, "Mesh1DMeshChunk", "SoleMeshChunk"},
    {&ins, "Broadcast", "Mesh1DOneShot", "SoleMesh"},
    {&ins, "Broadcast", "Mesh2DTwoShot", "SoleMesh2D"},
    {&aiv, AR, "Mesh1DOneShot", "SoleMeshOneShot"},
    {&ins, AR AG RS ROOTED, "NHR", "SoleNHR"},
    {&ins, AR AG RS, "ParallelMesh2DNHR", "ParallelMesh2DNHR"},
    {&none, AR, "RingExecutor", "SoleRing"},
    {0},
};

static tutti_registry families;
static tutti_selector selector;

static void test_name(const row *r, const char *op)
{
    static const char *const prefixes[] = {[TUTTI_MODE_HOST] = "Host",
                                           [TUTTI_MODE_AIV] = "Aiv",
                                           [TUTTI_MODE_AI_CPU] = "Aicpu",
                                           [TUTTI_MODE_CCU_MS] = "CcuMS",
                                           [TUTTI_MODE_CCU_SCHED] = "CcuSched"};
    const bool is_direct = r->engine->mode == TUTTI_MODE_CCU_SCHED && strcmp(op, "Barrier") != 0;
    const tutti_question question = {operator_named(op), .block_bytes = 1024};
    char name[128], expected[128];
    tutti_meaning meaning;

    snprintf(name, sizeof name, "%s%s%s", r->engine->word, op, r->tail);
    snprintf(expected, sizeof expected, "%s%s%s%s", prefixes[r->engine->mode], op, r->expected,
             is_direct ? "Mem2Mem" : "");
    const char *chosen = choice_under(&selector, name, question);

    if (!tap_ok(strcmp(chosen, expected) == 0 &&
                    tutti_registry_find(&families, name, &meaning) == TUTTI_OK &&
                    strcmp(meaning.executor->name, expected) == 0 &&
                    meaning.executor->engine == r->engine->mode,
                "%s asks for %s, and is %s", name, tutti_mode_names[r->engine->mode], expected))
        tap_note("the choice is: %s", chosen);
}

/* Counts the names of each operator. */
static void test_rows(const row *rows, int counts[TUTTI_OPERATORS])
{
    for (const row *r = rows; r->engine; r++) {
        char op[32];
        int length;

        for (const char *rest = r->operators; sscanf(rest, "%31s%n", op, &length) == 1;
             rest += length) {
            test_name(r, op);
            counts[operator_named(op)]++;
        }
    }
}

static void test_transfers(void)
{
    static const char *const names[] = {"AicpuBatchSendRecvSoleMesh", "DpuSendSoleMesh", "InsRecv",
                                        "HostBatchSendRecv"};

    for (size_t i = 0; i < TUTTI_COUNT(names); i++)
        tap_ok(hash_of(&families, names[i]) == hash_of(&families, ""),
               "%s is accepted, and leaves the collectives alone", names[i]);
}

/* Copies of Ring, under names that could be taken for something else. */
static void add_strangers(void)
{
    static const char *const names[] = {"RingDetour", "Ri_ng", "Sole", "Reduce", "Concurred"};
    tutti_meaning ring;

    require(tutti_registry_find(&families, "Ring", &ring));
    tutti_expand *expand = tutti_plugin_find(ring.plugin, TUTTI_ALL_GATHER, "")->expand;
    const tutti_entry entries[] = {{TUTTI_ALL_GATHER, .expand = expand},
                                   {TUTTI_ALL_GATHER, .expand = expand, .variant = "Pcie"}};

    for (size_t i = 0; i < TUTTI_COUNT(names); i++) {
        const tutti_family family = {.abi = TUTTI_ALGORITHM_ABI,
                                     .name = names[i],
                                     .entries = entries,
                                     .entry_count = TUTTI_COUNT(entries),
                                     .entry_bytes = sizeof *entries};
        const tutti_plugin *plugin;

        require(tutti_plugin_adopt(&family, names[i], &plugin));
        require(tutti_array_push(&families.plugins, plugin) ? TUTTI_OK : HCCL_E_OOM);
    }
}

static void test_own_names(void)
{
    int wrong = 0;

    for (size_t i = 0; i < families.plugins.count; i++) {
        const tutti_plugin *plugin = families.plugins.at[i];
        tutti_meaning meaning;

        require(tutti_registry_find(&families, plugin->name, &meaning));
        wrong += meaning.plugin != plugin || meaning.executor;
        for (size_t k = 0; k < plugin->executors.count; k++) {
            require(tutti_registry_find(&families, plugin->executors.at[k].name, &meaning));
            wrong += meaning.executor != &plugin->executors.at[k];
        }
    }
    tap_is(wrong, 0, "every family and executor is found by its own name, strangers' too");
}

int main(void)
{
    int counts[TUTTI_OPERATORS] = {0};

    families = built_families();
    selector = selector_for(&(cluster){"pods", 2, 2, 2}, &families);
    test_rows(current, counts);
    tap_ok(counts[TUTTI_ALL_REDUCE] == 41 && counts[TUTTI_ALL_GATHER] == 31 &&
               counts[TUTTI_REDUCE_SCATTER] == 35,
           "those are all 107: 41 AllReduce, 31 AllGather and 35 ReduceScatter");
    test_rows(other_operators, counts);
    test_rows(older, counts);
    test_transfers();
    add_strangers();
    test_own_names();
    close_selector(&selector);
    tutti_registry_close(&families);
    return tap_done();
}
