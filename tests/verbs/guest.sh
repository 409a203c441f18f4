#!/bin/sh
# guest.sh alone|mixed - what soft_roce.test runs in each of its machines.
# shellcheck source=tests/tap.sh
. "${top_srcdir:?}/tests/tap.sh"
# shellcheck source=tests/clusters/suite.sh
. "$top_srcdir/tests/clusters/suite.sh"

# Every rank loads these. Touching a file moves it from the host into the machine's memory.
find /etc/libibverbs.d -type f ! -name rxe.driver -delete
touch "$top_builddir"/lib/tutti/.libs/*.so /etc/ld.so.cache /etc/libibverbs.d/* \
    /usr/lib/*/libibverbs.so.1 /usr/lib/*/libibverbs/librxe* /usr/lib/*/libnl-*.so.200

# Root could otherwise lock any amount of memory.
run_unprivileged() {
    setpriv --bounding-set -ipc_lock "$top_builddir/tests/verbs/$1" >"$scratch/report" 2>&1
    status=$?
    grep -v '^1\.\.' "$scratch/report"
    tap_is "$status" 0 "tests/verbs/$1 succeeds"
}

# run_briefly CLUSTER WORDS: jobs of up to 4 ranks, and subcomms, which has only larger ones.
run_briefly() {
    export TUTTI_TEST_SHRINK=32 TUTTI_TEST_RANKS=4
    for program in $suite departures; do
        [ "$program" = subcomms ] || run_program "hccl/$program" "$1" "$2"
    done
    TUTTI_TEST_RANKS=6
    prlimit --pid $$ --memlock=$((8 << 20)): # as most users have it
    run_program hccl/subcomms "$1" "$2"
    prlimit --pid $$ --memlock=unlimited:
    unset TUTTI_TEST_SHRINK TUTTI_TEST_RANKS
}

case $1 in
alone)
    run_briefly "verbs ab" "over verbs" # naming hosts leaves out the ranks that are threads
    export TUTTI_TEST_SHRINK=32
    run_program hcomm/channels "verbs ab" "over verbs"
    export TUTTI_TEST_ONLY="every transfer"
    run_program ccu/kernels "verbs ab" "over verbs"
    ;;
mixed)
    run_briefly "shm,verbs aab" "over shm and verbs"
    run_unprivileged wire
    run_unprivileged links # last, as it cuts the cable
    ;;
esac
tap_done
