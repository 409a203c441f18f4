#!/bin/sh
# simulation.sh [HOSTS ALGORITHM]... - the time and memory that tutti sim takes for a hierarchical
# AllReduce of 64 MiB on 16,384 ranks. It fails if a run takes 30 s or 2 GiB.
# The command comes from the folder $BUILD, or else from the one that ./bootstrap makes.
set -eu

tutti=${BUILD:-$(dirname "$0")/../build}/bin/tutti
if [ ! -x "$tutti" ] || [ ! -x /usr/bin/time ]; then
    echo "simulation.sh: needs $tutti, from ./bootstrap, and GNU time as /usr/bin/time" >&2
    exit 1
fi
[ $# -gt 0 ] || set -- 2048x8 SequenceMeshCirculant 16x128x8 SequenceMeshCirculantKNomial \
    2048x8 SequenceMeshRecursiveDoubling 2048x8 SequenceMeshNHR

usage=$(mktemp)
trap 'rm -f "$usage"' EXIT
status=0

printf '%-10s %-30s %14s %9s %12s\n' hosts algorithm 'predicted (ms)' 'took (s)' 'memory (MiB)'
while [ $# -gt 0 ]; do
    table=$(/usr/bin/time -o "$usage" -f '%e %M' \
        "$tutti" sim allreduce --size 64M --hosts "$1" --alg "${2:?name an algorithm for $1}")
    read -r seconds kib <"$usage"
    printf '%s\n' "$table" | awk -v hosts="$1" -v name="$2" -v s="$seconds" -v kib="$kib" '!/^#/ {
        missed = s >= 30 || kib >= 2 * 1024 * 1024
        printf "%-10s %-30s %14.1f %9.1f %12.0f%s\n", hosts, name, $2 / 1000, s, kib / 1024,
            missed ? "  over 30 s or 2 GiB" : ""
        exit missed
    }' || status=1
    shift 2
done
exit "$status"
