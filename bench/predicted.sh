#!/bin/sh
# predicted.sh - draws docs/predicted.svg anew, from tutti sim. It takes a few minutes.
# The command comes from the folder $BUILD, or else from the one that ./bootstrap makes.
set -eu

top=$(dirname "$0")/..
tutti=${BUILD:-$top/build}/bin/tutti
unset TUTTI_TUNING HCCL_TUNER_PLUGIN HCCL_BUFFSIZE HCCL_DETERMINISTIC HCCL_OP_EXPANSION_MODE

network='--bandwidth 100Gbit --latency 5us --overhead 2us'
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# curve SIZE FAMILY: prints "SIZE FAMILY RANKS MICROSECONDS", for as many ranks as can be simulated.
curve() {
    for hosts in 1 2 4 8 16 32 64 128 256 512 1024 2048; do
        links=$network
        [ "$hosts" -gt 1 ] || links= # which would describe the host's own memory
        # shellcheck disable=SC2086 # The options are meant to split.
        if ! "$tutti" sim allreduce --hosts "${hosts}x8" --size "$1" --alg "$2" $links \
            >"$work/table" 2>"$work/errors"; then
            grep -q 'too large to simulate' "$work/errors" && return
            cat "$work/errors" >&2
            exit 1
        fi
        awk -v point="$1 $2 $((hosts * 8))" '!/^#/ { print point, $2 }' "$work/table"
    done
}

for size in 4K 64M; do
    for family in Ring RecursiveDoubling DoubleBinaryTree SequenceMeshRing \
        SequenceMeshRecursiveDoubling SequenceMeshNHR; do
        echo "$family, $size" >&2
        curve "$size" "$family"
    done
done >"$work/points"

awk -f "$top/bench/predicted.awk" -v options="$network" "$work/points" >"$work/plot"
cp "$work/plot" "$top/docs/predicted.svg"
