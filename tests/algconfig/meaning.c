/* What a setting makes the selector choose on each kind of cluster, and why it may not. */
#include "cluster.h"

#include <fnmatch.h>

static const cluster lone = {"one rank", 1, 1, 1}, host = {"one host", 1, 1, 4},
                     singles = {"hosts of one rank", 1, 4, 1}, hosts = {"hosts", 1, 3, 2},
                     pods = {"pods", 2, 2, 2}, thin_pods = {"pods of single ranks", 2, 3, 1};

#define AUTOMATIC NULL

static const struct example {
    const cluster *cluster;
    const char *text, *op;
    const char *choice;   /* a glob for what follows the operator in its name */
    const char *fallback; /* a part of the reason, if there must be one */
    bool strict;
} examples[] = {
    {&lone, "level0:ring", "AllReduce", .choice = "SoleRing"},
    {&host, "level0:ring;level1:NB", "AllReduce", .choice = "SoleRing"},
    {&host, "level0:NA;level1:ring", "AllReduce", .choice = AUTOMATIC, "one host"},
    {&host, "level0:NA", "AllReduce", .choice = AUTOMATIC},
    {&host, "level0:meshtwoshot", "AllReduce", .choice = "SoleMeshTwoShot"},
    {&host, "level0:pipeline", "AllGather", .choice = "SolePipeline"},
    {&host, "alltoall=level0:fullmesh;level1:pairwise", "AllToAll", .choice = "SoleMesh"},
    {&singles, "level0:NA;level1:ring", "AllReduce", .choice = "SoleRing"},
    {&singles, "level0:mesh;level1:H-D_R;level2:NB;level3:NHR", "Reduce", .choice = "SoleRHD"},
    {&singles, "level0:ring", "AllReduce", .choice = AUTOMATIC, "each host has one rank"},
    {&hosts, "level0:NA;level1:NHR_V1", "AllReduce", .choice = "Sequence*NHR_V1"},
    {&hosts, "level0:ring", "AllReduce", .choice = "SequenceRing*"},
    {&hosts, "level0:ring;level1:NB", "Broadcast", .choice = "SequenceRingNB"},
    {&hosts, "level0:ring;level1:NB", "Reduce", .choice = AUTOMATIC,
     "Ring, at level0, lacks a part"},
    {&hosts, "level0:ring;level1:NHR", "Reduce", .choice = "Sequence*NHR",
     "Ring, at level0, lacks a part"},
    {&hosts, "level0:ring;level1:pairwise", "AllGather", .choice = "SequenceRing*"},
    {&hosts, "level0:ring;level1:pairwise", "AllToAllV", .choice = "SolePairwise"},
    {&hosts, "level1:pairwise", "AllReduce", .choice = AUTOMATIC, "nothing that serves AllReduce"},
    {&hosts, "level0:NA;level1:AHC", "ReduceScatter", .choice = "SoleAHC"},
    {&hosts, "level0:mesh;level1:AHC_BROKE", "AllReduce", .choice = "SoleAHC_BROKE"},
    {&hosts, "level0:NA;level1:pipeline", "AllGatherV", .choice = "SolePipeline"},
    {&hosts, "alltoall=level1:pipeline", "AllToAll", .choice = AUTOMATIC,
     "does not serve the operator"},
    {&hosts, "level2:ring", "AllReduce", .choice = AUTOMATIC, "no pods"},
    {&hosts, "level1:ring", "AllReduce", .choice = AUTOMATIC, "strict mode", .strict = true},
    {&hosts, "allgather=level0:NB;level1:ring", "AllGatherV", .choice = "SequenceNBRing"},
    {&hosts, "reducescatter=level0:NB;level1:ring", "ReduceScatterV", .choice = "SequenceNBRing"},
    {&hosts, "alltoall=level1:pairwise", "AllToAllVC", .choice = "SolePairwise"},
    {&hosts, "others=level0:NB;level1:NB/scatter=level0:mesh;level1:ring", "Scatter",
     .choice = "SequenceMeshRing"},
    {&hosts, "scatter=level1:ring/others=level0:NB;level1:NB", "AllGather",
     .choice = "SequenceNBNB"},
    {&hosts, "allreduce=level1:NA/others=level1:NB", "AllReduce", .choice = AUTOMATIC},
    {&pods, "level0:ring;level1:NB;level2:H-D_R", "AllReduce", .choice = "SequenceRingNBRHD"},
    {&pods, "level0:NA;level1:NA;level2:NB", "AllGather", .choice = "Sequence*NB"},
    {&pods, "level1:AHC;level2:ring", "AllReduce", .choice = "SoleAHC"},
    {&pods, "level3:ring", "AllReduce", .choice = AUTOMATIC, "no layer above"},
    {&thin_pods, "level1:NB;level2:ring", "AllReduce", .choice = "Sequence*NBRing"},

    {&host, "nhr;allreduce:ring", "AllReduce", .choice = "SoleRing"},
    {&host, "nhr;allreduce:ring", "AllGather", .choice = "SoleNHR"},
    {&host, "allreduce:ring;nhr", "AllReduce", .choice = "SoleNHR"},
    {&host, "allgather:ring", "AllGatherV", .choice = AUTOMATIC, "nothing that serves AllGatherV"},
    {&host, "ring,pairwise", "AllReduce", .choice = "SoleRing"},
    {&host, "ring,pairwise", "AllToAll", .choice = "SolePairwise"},
    {&host, "nhr;meshoneshot", "Broadcast", .choice = "SoleNHR"},
    {&host, "meshchunk", "ReduceScatter", .choice = "SoleMeshChunk"},
    {&host, "ring;allreduce:pairwise", "AllReduce", .choice = "SoleRing", "no installed algorithm"},
    {&host, "ring;sole{mesh,nhr}", "AllReduce", .choice = "SoleRing", "no installed algorithm"},
    {&host, "parallel{mesh,nhr,nhr}", "AllReduce", .choice = AUTOMATIC, "no installed algorithm"},
    {&host, "DpuAllGatherSoleNHR", "AllGather", .choice = "SoleNHR"},
    {&host, "AicpuAllGatherSoleNHR", "AllGather", .choice = "SoleNHR"},
    {&host, "strictordered{}", "ReduceScatter", .choice = "SoleMeshStrict"},
    {&host, "strictordered{mesh}", "AllReduce", .choice = "SoleMeshStrict*", .strict = true},
    {&host, "ring", "AllReduce", .choice = AUTOMATIC, "strict mode", .strict = true},
    {&host, "not(mesh)", "AllReduce", .choice = AUTOMATIC, "strict mode", .strict = true},
    {&host, "not(mesh);not(mesh2d)", "AllToAllV", .choice = "SolePairwise"},
    {&host, "not(mesh);not(mesh2d);not(pairwise)", "AllToAllV", .choice = AUTOMATIC,
     "leaves no algorithm"},
    {&host, "not(mesh);mesh", "AllToAllV", .choice = "SoleMesh"},
    {&host, "ring;not(pairwise)", "AllReduce", .choice = "SoleRing"},
    {&host, "sole{not(mesh)}", "Gather", .choice = "Sole[NS]*"},
    {&singles, "sequence{mesh,ring}", "AllReduce", .choice = "SequenceMeshRing"},
    {&hosts, "sole{}", "AllReduce", .choice = "Sole*"},
    {&hosts, "not(sole{})", "AllReduce", .choice = "Sequence*"},
    {&hosts, "not(parallel{})", "Broadcast", .choice = AUTOMATIC},
    {&hosts, "sequence{}", "AllReduce", .choice = "Sequence*"},
    {&hosts, "sequence{ring}", "AllReduce", .choice = "SequenceRing*"},
    {&hosts, "sequence{level1=ring}", "AllReduce", .choice = "Sequence*Ring"},
    {&hosts, "sequence{meshtwoshot,nhr}", "AllReduce", .choice = "SequenceMeshTwoShotNHR"},
    {&hosts, "sequence{level0=mesh,level1=not(nhr)}", "Gather", .choice = "SequenceMesh[MS]*"},
    {&hosts, "parallel{}", "Scatter", .choice = "Parallel*"},
    {&hosts, "concur{ring}", "AllGather", .choice = "ConcurRing[!R]*"},
    {&hosts, "pipeline{mesh,nhr}", "Reduce", .choice = "PipeLineMeshNHR"},
    {&hosts, "sequence{mesh,nhr}", "AllToAll", .choice = AUTOMATIC, "nothing that serves AllToAll"},
};

static tutti_registry families;

/* Without engine, operator and data path. */
static bool is_named_like(const char *name, const struct example *e)
{
    char plain[128], direct[128];

    snprintf(plain, sizeof plain, "*[vtu]%s%s", e->op, e->choice);
    snprintf(direct, sizeof direct, "*[vtu]%s%sMem2Mem", e->op, e->choice);
    return fnmatch(plain, name, 0) == 0 || fnmatch(direct, name, 0) == 0;
}

static void test_example(const struct example *e)
{
    const tutti_question question = {operator_named(e->op), 1 << 16, .strict = e->strict};
    tutti_selector selector = selector_for(e->cluster, &families);
    const char *automatic = choice_under(&selector, "", question);
    const char *chosen = choice_under(&selector, e->text, question);
    const char *fallback = tutti_selector_fallback(&selector, question);

    if (!tap_ok((e->choice ? is_named_like(chosen, e) : chosen == automatic) &&
                    (e->fallback ? strstr(fallback, e->fallback) != NULL : !*fallback),
                "on %s, %s makes %s%s %s", e->cluster->name, e->text, e->strict ? "strict " : "",
                e->op, e->choice ? e->choice : "automatic"))
        tap_note("the choice is %s, and the fallback \"%s\"", chosen, fallback);
    close_selector(&selector);
}

/* What is named at the last level has no say in the choice for the first. */
static void test_open_level(void)
{
    const tutti_question question = {TUTTI_ALL_REDUCE, .block_bytes = 1 << 20};
    tutti_selector selector = selector_for(&(cluster){"large hosts", 1, 2, 16}, &families);
    tutti_choice free = {0}, forced = {0};

    require(tutti_selector_force(&selector, "not(sole{})"));
    require(tutti_select(&selector, question, &free));
    require(tutti_selector_force(&selector, "level0:NA;level1:NHR_V1"));
    require(tutti_select(&selector, question, &forced));
    tap_ok(forced.executor->algorithm->composition->levels[0].divide ==
               free.executor->algorithm->composition->levels[0].divide,
           "NA gets the family that the automatic Sequence has at that level");
    close_selector(&selector);
}

static void test_nominees(const cluster *c, bool has_two_levels, bool has_three)
{
    tutti_selector selector = selector_for(c, &families);
    tutti_bids bids = {0};
    bool has[TUTTI_MOST_LEVELS + 1] = {false};

    require(tutti_selector_rank(&selector,
                                (tutti_question){TUTTI_ALL_REDUCE, .block_bytes = 1 << 20}, &bids));
    for (size_t i = 0; i < bids.count; i++) {
        const tutti_composition *composition = bids.at[i].executor->algorithm->composition;
        has[composition ? composition->level_count : 1] = true;
    }
    tap_ok(has[1] && has[2] == has_two_levels && has[3] == has_three,
           "on %s, only Sequences that differ from a sole family compete", c->name);
    free(bids.at);
    close_selector(&selector);
}

static void test_objection(const char *text, const char *executor, const char *objection)
{
    tutti_selector selector = selector_for(&host, &families);
    tutti_bids bids = {0};
    const char *found = "";

    require(tutti_selector_force(&selector, text));
    require(tutti_selector_rank(&selector, (tutti_question){TUTTI_ALL_REDUCE, .block_bytes = 8},
                                &bids));
    for (size_t i = 0; i < bids.count; i++)
        if (strcmp(bids.at[i].executor->name, executor) == 0 && bids.at[i].obstacle)
            found = bids.at[i].obstacle;
    tap_contains(found, objection, "under %s, %s is told: %s", text, executor, objection);
    free(bids.at);
    close_selector(&selector);
}

int main(void)
{
    families = built_families();
    for (size_t i = 0; i < TUTTI_COUNT(examples); i++)
        test_example(&examples[i]);
    test_open_level();
    test_nominees(&host, false, false);
    test_nominees(&singles, false, false);
    test_nominees(&hosts, true, false);
    test_nominees(&thin_pods, false, true);
    test_nominees(&pods, true, true);
    test_objection("ring", "HostAllReduceSoleNHR", "another family");
    test_objection("meshoneshot", "HostAllReduceSoleMeshTwoShot", "another variant");
    test_objection("sequence{}", "HostAllReduceSoleNHR", "another composition");
    test_objection("AivAllReduceSoleNHR", "HostAllReduceSoleNHR", "another engine");
    test_objection("HostAllReduceSoleNHRMem2Mem", "HostAllReduceSoleNHR", "another data path");
    test_objection("not(nhr)", "HostAllReduceSoleNHR", "excludes it");
    tutti_registry_close(&families);
    return tap_done();
}
