# shellcheck shell=sh
# suite.sh - runs the operators' tests on a cluster. Source it after tap.sh.

# run_program PROGRAM CLUSTER WORDS: see TUTTI_TEST_CLUSTER in tests/hccl/harness/job.h.
run_program() {
    report=$(TUTTI_TEST_CLUSTER=$2 "${top_builddir:?}/tests/$1" 2>&1) &&
        printf '%s\n' "$report" | grep -q '^ok '
    tap_result $? "$1 $3" "$(printf '%s\n' "$report" | grep -v '^ok ')"
}

suite='shapes types sequences uneven transfers groups subcomms strict streams'

# run_suite CLUSTER WORDS [SHRINK]: each run tries the next share of the executors.
# SUITE_SHRINK overrides SHRINK, for these runs alone; with 1 they are all in full.
run_suite() {
    export TUTTI_TEST_SHRINK="${SUITE_SHRINK:-${3:-1}}" TUTTI_TEST_SHARE=$((TUTTI_TEST_SHARE + 1))
    for program in $suite; do
        run_program "hccl/$program" "$1" "$2"
    done
}

# run_topologies WORDS SHRINK
run_topologies() {
    export TUTTI_TEST_RANKS=8
    run_suite "shm,tcp aabb" "on 2 hosts of 2 ranks, $1" "$2"
    run_suite "shm,tcp aaabbc" "on hosts of 3, 2 and 1 ranks, $1" "$2"
    run_suite "shm,tcp ab" "on 2 interleaved hosts, $1" "$2"
    run_suite "shm,tcp aabbccdd xxxxyyyy" "on 2 pods of 2 hosts, $1" "$2"
}
