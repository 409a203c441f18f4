#!/bin/sh
# guest.sh first|second - what soft_roce.test runs in each of its machines.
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

# over_verbs PROGRAM...: naming hosts leaves out the ranks that are threads.
over_verbs() {
    for program; do
        run_program "$program" "verbs ab" "over verbs"
    done
}

# The two machines share the operators' suite, so that they take about as long.
export TUTTI_TEST_SHRINK=32 TUTTI_TEST_RANKS=4
case $1 in
first)
    over_verbs hccl/shapes hccl/types hccl/uneven hccl/strict hccl/departures
    TUTTI_TEST_RANKS=6                        # as all jobs of subcomms have
    prlimit --pid $$ --memlock=$((8 << 20)): # as most users have it
    over_verbs hccl/subcomms
    ;;
second)
    over_verbs hccl/sequences hccl/transfers hccl/groups hccl/streams hcomm/channels
    for program in sequences transfers departures; do
        run_program "hccl/$program" "shm,verbs aab" "over shm and verbs"
    done
    export TUTTI_TEST_ONLY="every transfer"
    over_verbs ccu/kernels
    unset TUTTI_TEST_SHRINK TUTTI_TEST_RANKS TUTTI_TEST_ONLY
    run_unprivileged wire
    run_unprivileged links # last, as it cuts the cable
    ;;
esac
tap_done
