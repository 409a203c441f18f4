#!/bin/sh
# overlap.sh [--rate RATE] [OPTION]... - runs bench/overlap over TCP, in a network of its own whose
# loopback is slowed with tbf; see --help.
# The program comes from the folder $BUILD, or else from the one that ./bootstrap makes.
set -eu

program=${BUILD:-$(dirname "$0")/../build}/bench/overlap
if [ ! -x "$program" ]; then
    echo "overlap.sh: $program is missing; run ./bootstrap, or set BUILD" >&2
    exit 1
fi

rate=200mbit
case ${1-} in
-h | --help) exec "$program" --help ;;
--rate)
    rate=${2:?--rate needs a rate, such as 200mbit}
    shift 2
    ;;
esac

# A tile must not fit in the socket buffers, or the kernel would do the overlapping.
export TUTTI_TRANSPORTS=tcp HCCL_SOCKET_IFNAME='=lo'
# shellcheck disable=SC2016 # The inner shell expands these.
exec unshare --map-root-user --net sh -euc '
    ip link set lo up mtu 9000
    tc qdisc add dev lo root tbf rate "$0" burst 64k latency 100ms
    echo 4096 131072 131072 >/proc/sys/net/ipv4/tcp_wmem
    echo 4096 131072 131072 >/proc/sys/net/ipv4/tcp_rmem
    echo "TCP at $0, with socket buffers of 128K"
    exec "$@"' "$rate" "$program" "$@"
