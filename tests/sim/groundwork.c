/* The simulator writes each rank's schedule on what the last one left. A job starts afresh, and
 * both must come to the same.
 */
#include "plan/compose.h"
#include "rig.h"

#define ARE_EQUAL(a, b) \
    ((a).count == (b).count && (!(a).count || !memcmp((a).at, (b).at, (a).count * sizeof *(a).at)))

static bool is_as_afresh(tutti_groundwork *groundwork, const tutti_algorithm *algorithm,
                         tutti_shape shape)
{
    tutti_script kept, fresh;

    require(tutti_script_write_on(groundwork, algorithm, &shape, &kept));
    require(tutti_script_write(algorithm, &shape, &fresh));
    const bool is_same = kept.steps == fresh.steps && kept.layers == fresh.layers &&
                         ARE_EQUAL(kept.verbs, fresh.verbs) &&
                         ARE_EQUAL(kept.sources, fresh.sources);
    tutti_script_free(&kept);
    tutti_script_free(&fresh);
    return is_same;
}

int main(void)
{
    static const char *const names[] = {
        "HostAllReduceSequenceMeshNHR",    "HostAllReduceSequenceRingNHRRing",
        "HostAllReduceParallelMeshNHR",    "HostReduceScatterSequenceRingNB",
        "HostAllGatherSequenceMeshNHRNHR", "HostBroadcastSequenceNHRNHRRing",
        "HostReduceSequenceMeshNHR",       "HostScatterSequenceMeshNHR",
    };
    static const int hosts[] = {0, 0, 1, 1, 1, 2, 3, 2, 3, 4, 0, 4, 4, 4, 5};
    const int ranks = TUTTI_COUNT(hosts);
    tutti_topology topology = topology_of(hosts, ranks, 4);

    for (size_t i = 0; i < TUTTI_COUNT(names); i++) {
        const tutti_algorithm *algorithm = executor_named(names[i])->algorithm;
        const int root = tutti_is_rooted(&tutti_operators[algorithm->op]) ? 7 : 0;
        tutti_groundwork groundwork = {0};
        int same = 0;

        for (int rank = 0; rank < ranks; rank++)
            same +=
                is_as_afresh(&groundwork, algorithm, tutti_shape_in(&topology, rank, ranks, root));
        tap_is(same, ranks, "%s is the same for every rank of uneven hosts", names[i]);
        tutti_groundwork_free(&groundwork);
    }
    tutti_topology_free(&topology);
    return tap_done();
}
