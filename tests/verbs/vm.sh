#!/bin/sh
# vm.sh - runs a command on a kernel that has Soft-RoCE, in an emulated machine. It needs no root.
set -eu
PATH=$PATH:/usr/sbin:/sbin

usage() {
    cat <<'END'
Usage: vm.sh fetch           unpack Debian's kernel into ~/.cache/tutti, without installing it
       vm.sh check           fail, and say why, if the machine cannot start
       vm.sh run COMMAND...  run the command there, as root, in the present folder

The machine sees this one's files, and what it writes is lost. It has no network but its own: the
RDMA devices rxe0 and rxe1, on the ends wire0 and wire1 of one cable. The command's output, errors
included, comes on stdout. VM_SECONDS (900) limits its time.
END
}

packages='qemu-system-x86 busybox-static kmod iproute2 ibverbs-providers'
modules='virtio_pci 9pnet_virtio 9p overlay veth sch_netem crc32_generic rdma_rxe'
# Emulation is slow, and translates code anew at each new address.
shortcuts='mitigations=off cryptomgr.notests init_on_alloc=0 norandmaps apparmor=0 audit=0'
kernel=${XDG_CACHE_HOME:-$HOME/.cache}/tutti/kernel-$(echo "$modules" | cksum | cut -d ' ' -f 1)

die() {
    printf '%s\n' "$*" >&2
    exit 125
}

make_scratch() {
    scratch=$(mktemp -d "$@")
    trap 'rm -rf "$scratch"' EXIT
    trap 'exit 125' HUP INT TERM
}

check_packages() {
    [ "$(uname -m)" = x86_64 ] || die "the virtual machine needs an x86-64 host"
    for program in qemu-system-x86_64 busybox modprobe rdma; do
        command -v "$program" >/dev/null || die "there is no $program; install $packages"
    done
    [ -f /etc/libibverbs.d/rxe.driver ] || die "libibverbs has no rxe driver; install $packages"
    if ldd "$(command -v busybox)" >/dev/null 2>&1; then
        die "busybox is not static; install $packages"
    fi
}

check() {
    check_packages
    [ -d "$kernel" ] || die "the virtual machine has no kernel; run $0 fetch"
}

# Keeps the image, and the modules numbered in the order in which they load.
fetch() {
    check_packages
    [ ! -d "$kernel" ] || return 0
    mkdir -p "${kernel%/*}"
    make_scratch "$kernel.XXXXXX"
    cd "$scratch"
    package=$(apt-cache depends linux-image-amd64 | sed -n 's/^ *Depends: \(linux-image\)/\1/p')
    [ -n "$package" ] || die "apt knows no linux-image-amd64; run apt-get update"
    apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package" ||
        die "cannot download $package; run apt-get update"
    dpkg-deb --extract ./*.deb .
    [ -d lib ] || ln -s usr/lib lib
    version=$(ls lib/modules)
    depmod --basedir . "$version"

    mkdir -p kept/modules
    cp "boot/vmlinuz-$version" kept/image
    # shellcheck disable=SC2086 # The names are meant to split.
    modprobe --dirname "$PWD" --set-version "$version" --show-depends --all $modules >needed
    awk '$1 == "insmod" && !seen[$2]++ { print 100 + NR, $2 }' needed | while read -r number file; do
        cp "$file" "kept/modules/$number-${file##*/}"
    done
    mv -T kept "$kernel"
}

quote() {
    for word; do
        printf "'%s' " "$(printf '%s\n' "$word" | sed "s/'/'\\\\''/g")"
    done
}

# The serial ports are, in order: the kernel's console, the command's output, and its status.
write_init() {
    cat <<'END'
#!/busybox sh
set -e
/busybox mkdir -p /bin /proc /host /changes /merged
/busybox --install -s /bin
mount -t proc proc /proc
for module in /modules/*; do insmod "$module"; done
mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=262144 host /host
mount -t tmpfs tmpfs /changes
mkdir /changes/files /changes/work
mount -t overlay -o lowerdir=/host,upperdir=/changes/files,workdir=/changes/work none /merged
mount -t proc proc /merged/proc
mount -t sysfs sysfs /merged/sys
mount -t devtmpfs devtmpfs /merged/dev
ln -s /proc/self/fd /merged/dev/fd
ulimit -l unlimited
ulimit -n 16384

exec 3<>/merged/dev/ttyS1 4<>/merged/dev/ttyS2
stty raw <&3
stty raw <&4
chroot /merged /bin/sh -ec "$(cat /network)"
status=0
chroot /merged /bin/sh -ec "$(cat /command)" </merged/dev/null >&3 2>&3 3>&- 4>&- || status=$?
echo "$status" >&4
stty raw <&3 # waits until all is sent
stty raw <&4
poweroff -f
END
}

write_network() {
    cat <<'END'
PATH=/usr/sbin:/usr/bin:/sbin:/bin
ip link set lo up
ip link add wire0 type veth peer name wire1
for i in 0 1; do
    echo 1 >/proc/sys/net/ipv4/conf/wire$i/accept_local
    ip address add 192.0.2.1$i/24 dev wire$i
    ip link set wire$i mtu 9000 up
done
for i in 0 1; do rdma link add rxe$i type rxe netdev wire$i; done
until [ "$(rdma link | grep -c ACTIVE)" = 2 ]; do sleep 0.1; done
END
}

make_initrd() (
    mkdir "$scratch/root"
    printf 'export PATH=%s; cd %s; exec %s\n' "$(quote "$PATH")" "$(quote "$PWD")" "$(quote "$@")" \
        >"$scratch/root/command"
    cd "$scratch/root"
    cp -R "$kernel/modules" "$(command -v busybox)" .
    write_network >network
    write_init >init
    chmod +x init
    find . | busybox cpio -o -H newc >../initrd 2>/dev/null
)

run() {
    check
    make_scratch
    make_initrd "$@"
    cd "$scratch"
    # The pipe keeps QEMU from making the caller's stdout non-blocking.
    timeout --foreground "${VM_SECONDS:-900}" qemu-system-x86_64 \
        -nodefaults -display none -nic none -no-reboot -accel tcg -m 2G \
        -kernel "$kernel/image" -initrd initrd \
        -append "console=ttyS0 quiet panic=-1 no_timer_check $shortcuts" \
        -virtfs local,path=/,mount_tag=host,readonly=on,security_model=none,multidevs=remap \
        -serial file:console -serial stdio -serial file:status </dev/null 2>errors | cat
    [ ! -s status ] || exit "$(cat status)"
    tail -n 40 errors console >&2
    die "the virtual machine failed, or ran out of time"
}

case $#:${1-} in
1:fetch) fetch ;;
1:check) check ;;
1:-h | 1:--help) usage ;;
[!1]*:run | 1?*:run)
    shift
    run "$@"
    ;;
*)
    usage >&2
    exit 2
    ;;
esac
