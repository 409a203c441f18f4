# shellcheck shell=sh
# hosts.sh - hosts that are network namespaces, for tests/hccl/harness/job.h. It sources tap.sh.
# shellcheck source=tests/net/private.sh
. "${top_srcdir:?}/tests/net/private.sh"

export TUTTI_TEST_NETWORKS="$scratch"

# make_hosts LETTER...: they last as long as this script holds their pipe open.
make_hosts() {
    mkfifo alive
    exec 9<>alive
    for host; do
        mkfifo "ready-$host" # A common one could still be open from the host before.
        unshare --net sh -c "ip link set lo up; echo >ready-$host; read -r _" <alive 9>&- &
        read -r _ <"ready-$host"
        ln -s "/proc/$!/ns/net" "$host"
    done
}

# make_network INTERFACE PREFIX LETTER...: joins these hosts by a bridge, as PREFIX1, PREFIX2...
make_network() {
    interface=$1 prefix=$2 number=0
    shift 2
    if ! ip link add "$interface" up type bridge; then
        tap_skip "several hosts" "the kernel has no bridges"
        tap_done
    fi
    for host; do
        number=$((number + 1))
        ip link add "$interface-$host" up master "$interface" type veth \
            peer name "$interface" netns "$scratch/$host"
        nsenter --net="$host" ip -batch - <<END
address add $prefix$number/24 dev $interface
link set $interface up
END
    done
}
