#!/bin/sh
# bench/scale.sh - how time and memory grow with the size of a call, and with the number of ranks.
set -eu
build=${BUILD:-$(dirname "$0")/../build}
operators='AllReduce AllGather ReduceScatter Broadcast AlltoAll'

# microseconds OPERATOR RANKS SIZE CALLS: after as many again, as links reserve their memory on use.
microseconds() {
    result=$("$build/bin/tutti" bench "$1" -n "$2" -b "$3" -e "$3" -w "$4" --iters "$4")
    printf '%s\n' "$result" | awk '$1 != "#" { print $6 == "N/A" ? $10 : $6 }'
}

echo "Microseconds for each MiB, on 2 ranks"
printf '%-14s %8s %8s %8s\n' operator 128M 512M 1280M
for operator in $operators; do
    printf '%-14s' "$operator"
    for mib in 128 512 1280; do
        time=$(microseconds "$operator" 2 ${mib}M 3)
        printf ' %8d' $((${time%.*} / mib))
    done
    echo
done

printf '\nMiB for each rank, beyond the buffers\n'
"$build/bench/memory" -n 2 -e 1280M

echo "Microseconds for a call, by the number of ranks"
printf '%-14s %5s %8s %8s %8s %8s\n' operator size 8 20 40 80
for operator in $operators; do
    for size in 1K 1M; do
        printf '%-14s %5s' "$operator" $size
        for ranks in 8 20 40 80; do
            time=$(microseconds "$operator" $ranks $size 50)
            printf ' %8d' "${time%.*}"
        done
        echo
    done
done
