#!/bin/sh
# compare.sh [-n RANKS] [--tcp] [OPTION]... [SIZE]... - runs bench/compare under Open MPI; see --help.
# The program comes from the folder $BUILD, or else from the one that ./bootstrap makes.
set -eu

program=${BUILD:-$(dirname "$0")/../build}/bench/compare
if [ ! -x "$program" ]; then
    echo "compare.sh: $program is missing; run ./bootstrap check, or set BUILD" >&2
    exit 1
fi

ranks=2
btl=vader
while :; do
    case ${1-} in
    -h | --help) exec "$program" --help ;;
    -n)
        ranks=${2:?-n needs the number of ranks}
        shift 2
        ;;
    --tcp)
        btl=tcp
        export TUTTI_TRANSPORTS=tcp HCCL_SOCKET_IFNAME='=lo'
        shift
        ;;
    *) break ;;
    esac
done

# Open MPI's best settings for one host. It yields by itself when ranks outnumber the cores.
exec mpirun --allow-run-as-root --oversubscribe -n "$ranks" --bind-to core:overload-allowed \
    --mca pml ob1 --mca btl "self,$btl" --mca btl_tcp_if_include lo "$program" "$@"
