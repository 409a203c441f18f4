#!/bin/sh
# applications.sh [-r RUNS] [RANKS]... - runs Debian's hpcc and lammps under Open MPI, without
# libtutti-mpi.so and with it in turn, on 2 and 4 ranks. It prints their median wall times, and
# fails unless hpcc passes its own checks, lammps's thermodynamic output agrees to 6 digits, and
# calls were served. The library comes from the folder $BUILD, or else from ./bootstrap's.
set -eu

fail() {
    echo "applications.sh: $*" >&2
    exit 1
}

runs=3
if [ "${1-}" = -r ]; then
    runs=${2:?-r needs the number of runs}
    shift 2
fi
[ $# -gt 0 ] || set -- 2 4
for number in "$runs" "$@"; do
    case $number in 0* | *[!0-9]*) fail "usage: applications.sh [-r RUNS] [RANKS]..." ;; esac
done

library=$(realpath -m "${BUILD:-$(dirname "$0")/../build}/lib/.libs/libtutti-mpi.so")
[ -f "$library" ] || fail "$library is missing; install libopenmpi-dev and build, or set BUILD"
command -v hpcc >/dev/null || fail "hpcc is missing; install it"
command -v lmp >/dev/null || fail "lmp is missing; install lammps"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
cd "$scratch"
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 TUTTI_LOG=info
# LD_PRELOAD cannot hold a path with a blank.
export LD_LIBRARY_PATH="${library%/*}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

# A Lennard-Jones liquid. The thermostat and the neighbour check each reduce in every step.
cat >melt.in <<'END'
units lj
lattice fcc 0.8442
region box block 0 8 0 8 0 8
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neigh_modify every 1 delay 0 check yes
fix 1 all nvt temp 3.0 3.0 0.5
thermo_style custom step temp pe etotal press
thermo_modify format float %.12g
thermo 25
run 400
END

# launch WAY COMMAND...: adds the time to WAY.times, and leaves the output in WAY.out and WAY.err.
launch() {
    way=$1 preload=
    shift
    [ "$way" = plain ] || preload=${library##*/}
    start=$(date +%s%N)
    LD_PRELOAD=$preload timeout 600 mpirun --allow-run-as-root --oversubscribe -n "$ranks" \
        --mca pml ob1 --mca btl self,vader "$@" >"$way.out" 2>"$way.err" </dev/null ||
        fail "$1 has failed: $(cat "$way.err")"
    echo $((($(date +%s%N) - start) / 1000000)) >>"$way.times"
}

# hpcc_input ROWS COLUMNS: the values of Debian's example, which slim systems lack: a matrix of
# order 1000 in blocks of 80, on this grid of ranks. hpcc goes by the number of the line.
hpcc_input() {
    printf '%s\n' title title HPL.out 8 1 1000 1 80 0 1 "$1" "$2" 16.0 \
        1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 separator 0 1200 0 40
}

run_hpcc() {
    rows=$((ranks % 2 == 0 && ranks > 2 ? 2 : 1))
    hpcc_input "$rows" $((ranks / rows)) >hpccinf.txt
    rm -f hpccoutf.txt
    launch "$1" hpcc
    if ! grep -q '^Success=1' hpccoutf.txt || grep -E 'FAILED|\(failed\)' hpccoutf.txt; then
        fail "hpcc's own checks fail in the $1 run on $ranks ranks"
    fi
}

run_lammps() {
    launch "$1" lmp -in melt.in -log none
    sed -n '/^ *Step/,/^Loop/{/^ *[0-9]/p}' "$1.out" >"$1.thermo"
    [ "$1" = plain ] || paste plain.thermo tutti.thermo | awk '
        NF != 10 { differs = 1 }
        { for (i = 1; i <= 5; i++) if (($i - $(i + 5)) ^ 2 > (1e-6 * $i) ^ 2) differs = 1 }
        END { exit differs || NR != 17 }' ||
        fail "lammps differs on $ranks ranks: $(diff plain.thermo tutti.thermo)"
}

median() {
    sort -n "$1.times" | awk '{ ms[NR] = $1 } END { printf "%.2f", ms[int((NR + 1) / 2)] / 1000 }'
}

printf '%-8s %5s %8s %8s  %s\n' program ranks 'MPI s' 'Tutti s' 'calls of rank 0'
for ranks; do
    for program in hpcc lammps; do
        rm -f ./*.times
        for _ in $(seq "$runs"); do
            "run_$program" plain
            "run_$program" tutti
        done
        calls=$(sed -n 's/.*MPI calls of rank 0: \([1-9]\)/\1/p' tutti.err)
        [ -n "$calls" ] || fail "no call of $program was served: $(cat tutti.err)"
        printf '%-8s %5d %8s %8s  %s\n' "$program" "$ranks" "$(median plain)" "$(median tutti)" \
            "$calls"
    done
done
