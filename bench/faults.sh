#!/bin/sh
# faults.sh - runs bench/faults on one host, and over TCP between hosts that are network namespaces.
# The program comes from the folder $BUILD, or else from the one that ./bootstrap check makes.
top_srcdir=$(cd "$(dirname "$0")/.." && pwd)
top_builddir=$(cd "${BUILD:-$top_srcdir/build}" && pwd) || exit
# shellcheck source=tests/clusters/hosts.sh
. "$top_srcdir/tests/clusters/hosts.sh"

figures() {
    "$top_builddir/bench/faults" | grep -Ev '^(ok [0-9]+ - run |1\.\.|# TUTTI_TEST_SEED)'
}

echo "On one host"
(unset TUTTI_TEST_NETWORKS && figures)

echo "On four hosts"
make_hosts a b c d
make_network wire 192.0.2. a b c d
TUTTI_TEST_CLUSTER="shm,tcp abcabcad" figures
