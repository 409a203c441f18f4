# shellcheck shell=sh
# suite.sh - runs the operators' tests on a cluster. Source it after tap.sh.

# run_suite CLUSTER WORDS: see TUTTI_TEST_CLUSTER in tests/hccl/harness/job.h.
run_suite() {
    for program in shapes types sequences uneven transfers groups subcomms strict streams; do
        report=$(TUTTI_TEST_CLUSTER=$1 "${top_builddir:?}/tests/hccl/$program" 2>&1) &&
            printf '%s\n' "$report" | grep -q '^ok '
        tap_result $? "$program $2" "$(printf '%s\n' "$report" | grep -v '^ok ')"
    done
}

# run_topologies WORDS
run_topologies() {
    export TUTTI_TEST_RANKS=8
    run_suite "shm,tcp aabb" "on 2 hosts of 2 ranks, $1"
    run_suite "shm,tcp aaabbc" "on hosts of 3, 2 and 1 ranks, $1"
    run_suite "shm,tcp ab" "on 2 interleaved hosts, $1"
    run_suite "shm,tcp aabbccdd xxxxyyyy" "on 2 pods of 2 hosts, $1"
}
