#!/bin/sh
# bench/narrow.sh - the speed of a bf16 or fp16 AllReduce over that of fp32, for the same bytes.
set -eu
build=${BUILD:-$(dirname "$0")/../build}

# microseconds TYPE RANKS SIZE CALLS
microseconds() {
    result=$("$build/bin/tutti" bench allreduce -d "$1" -n "$2" -b "$3" -e "$3" -w "$4" --iters "$4")
    printf '%s\n' "$result" | awk '$1 != "#" { print $6 }'
}

# ratio TYPE RANKS SIZE CALLS: the median of seven turns.
ratio() {
    type=$1
    shift
    turns=
    for _ in 1 2 3 4 5 6 7; do
        wide=$(microseconds float "$@")
        narrow=$(microseconds "$type" "$@")
        turns="$turns $wide:$narrow"
    done
    echo "$turns" | awk -v RS=' ' -F: 'NF { printf "%.2f\n", $1 / $2 }' | sort -n | sed -n 4p
}

printf '%-9s %5s %6s %6s %6s %6s\n' type ranks 1K 32K 1M 16M
for type in bfloat16 half; do
    for ranks in 2 4 8; do
        printf '%-9s %5s' $type $ranks
        for cell in 1K:20000 32K:2000 1M:200 16M:16; do
            median=$(ratio $type $ranks "${cell%:*}" $((${cell#*:} / ranks)))
            printf ' %6s' "$median"
        done
        echo
    done
done
