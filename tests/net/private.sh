# shellcheck shell=sh
# private.sh - restarts the test that sources it in a network of its own, and then sources tap.sh.

if [ "${1-}" != --in-private-network ]; then
    if ! command -v ip >/dev/null || ! unshare --map-root-user --net true 2>/dev/null; then
        printf '1..1\nok 1 # SKIP it needs network namespaces, and ip from iproute2\n'
        exit
    fi
    exec unshare --map-root-user --net "$0" --in-private-network
fi
ip link set lo up
# shellcheck source=tests/tap.sh
. "${top_srcdir:?}/tests/tap.sh"

# shellcheck disable=SC2046 # The names are meant to split.
unset RANK WORLD_SIZE $(env | sed -En 's/^((HCCL|TUTTI|MASTER|PMIX)_[A-Z0-9_]*)=.*/\1/p')
export HCCL_CONNECT_TIMEOUT=60 HCCL_EXEC_TIMEOUT=60
# shellcheck disable=SC2034
rank=$top_builddir/tests/net/rank
cd "$scratch" || exit
ranks=

# start RANK COMMAND...: starts a rank in the background.
start() {
    number=$1
    shift
    RANK=$number "$@" >>lines 2>>errors &
    ranks="$ranks $!"
}

# Waits for the ranks, and sets $out to how many printed each line, and $err to their errors.
collect() {
    # shellcheck disable=SC2086
    [ -z "$ranks" ] || wait $ranks
    out=$(sort lines | uniq -c | awk '{ $1 = $1 " x"; printf "%s;", $0 }')
    err=$(cat errors)
    ranks=
    rm lines errors
}

have_mpirun() {
    [ -x "$rank-mpi" ] && [ -f "$top_builddir/lib/tutti/launcher-pmix.la" ] &&
        command -v mpirun >/dev/null
}

# under_mpirun ARGUMENT...: sets $status too. Neither Open MPI nor PMIx frees all that it takes.
under_mpirun() {
    ASAN_OPTIONS=detect_leaks=0 TMPDIR=$scratch mpirun --allow-run-as-root --oversubscribe \
        --mca pml ob1 --mca btl self,vader "$@" >lines 2>errors </dev/null
    status=$?
    collect
}
