#!/bin/sh
# peers.sh [OPTION]... - installs the other MPIs below the build folder, and runs peers.py; see --help.
# The build folder is $BUILD, or else the one that ./bootstrap makes.
set -eu
top=$(cd "$(dirname "$0")/.." && pwd)
build=${BUILD:-$top/build}
peers=$build/peers

die() {
    echo "peers.sh: $*" >&2
    exit 1
}

# install NAME PACKAGE...
install() {
    folder=$peers/$1
    shift
    [ ! -d "$folder" ] || return 0
    command -v micromamba >/dev/null || die "the peers come from conda-forge; install micromamba"
    echo "Installing $*" >&2
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
        "$@" >/dev/null
}

# link_with NAME HEADERS: bench/compare for that MPI.
link_with() {
    cc -std=c11 -D_GNU_SOURCE -O2 -ftree-vectorize -I"$top/include" -I"$top/src" \
        -I"$peers/$2/include" -o "$peers/$1/compare" \
        "$top/bench/compare.c" "$top/bench/lineup.c" "$top/bench/race.c" \
        "$build/src/cli/.libs/libtools.a" "$build/lib/.libs/libtutti.so" "$peers/$1/lib/libmpi.so" \
        -lhwloc -lm -Wl,-rpath,"$build/lib/.libs" -Wl,-rpath,"$peers/$1/lib"
}

[ -x "$build/bench/compare" ] || die "$build/bench/compare is missing; run ./bootstrap check"
install python python=3.12 matplotlib-base
install openmpi openmpi=5 ucx ucc
install mpich mpich=5
link_with openmpi openmpi
link_with mpich mpich
if [ "$(uname -m)" = x86_64 ]; then
    install intel impi_rt
    link_with intel mpich # It comes without headers, and has MPICH's ABI.
fi
exec "$peers/python/bin/python" -B "$top/bench/peers.py" --build "$build" "$@"
