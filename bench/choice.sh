#!/bin/sh
# bench/choice.sh [--tuned] [OPTION]... - runs bench/choice on 2, 4 and 8 ranks, over shared memory
# and over TCP. With --tuned each job first makes its table. Other options go to bench/choice.
set -eu
build=${BUILD:-$(dirname "$0")/../build}

table=
if [ "${1-}" = --tuned ]; then
    shift
    table=$(mktemp)
    trap 'rm -f "$table"' EXIT
    trap 'exit 1' HUP INT TERM
fi

for transport in shm tcp; do
    for ranks in 2 4 8; do
        printf '\n== %s ranks over %s\n' $ranks $transport
        export TUTTI_TRANSPORTS=$transport HCCL_SOCKET_IFNAME='=lo'
        [ -z "$table" ] || "$build/bin/tutti" tune -n $ranks -o "$table"
        TUTTI_TUNING=$table "$build/bench/choice" -n $ranks "$@"
    done
done
