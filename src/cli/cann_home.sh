#!/bin/sh
# cann_home.sh - lays out the folder that `tutti info --cann-home` names.
#
# Usage: cann_home.sh FOLDER HEADERS LIBRARY COMPILER...
# HEADERS and LIBRARY are where the include folder and libtutti.so.N will be when the folder is
# used. What they hold is read from $top_srcdir and, with $NM, from the current folder's build.
set -eu
home=$1 headers=$2 library=$3
shift 3
umask 022

# Programs name the headers of HCCL, HCOMM and the CCU both with their folders and without.
link_headers() (
    cd "${top_srcdir:?}/include"
    for entry in */ *.h hcomm/ccu hccl/*.h hcomm/*.h hcomm/ccu/*; do
        entry=${entry%/}
        ln -sfn "$headers/$entry" "$home/include/${entry##*/}"
    done
)

declare_exports() {
    echo 'static void filtered(void) { __builtin_trap(); }'
    ${NM:?} -D --defined-only lib/.libs/libtutti.so | awk '$2 == "T" && $3 !~ /@TUTTI_PRIVATE$/ {
        sub(/@.*/, "", $3)
        print "void " $3 "(void) __attribute__((alias(\"filtered\")));"
    }'
}

# A link to libtutti.so would leave programs in need of LD_LIBRARY_PATH, as Makefiles for CANN set
# no run path. So the linker is shown a library with the same names whose soname is the full path
# of the real one, which the program then loads. For whoever opens it with dlopen, it is an ELF
# filter: each name resolves to the real library's. Either way, a process has one copy of Tutti.
link_libraries() {
    exports=$(declare_exports)
    printf '%s\n' "$exports" | "$@" -w -shared -fPIC -x c - -o "$home/lib64/libhccl.so" \
        -Xlinker -soname="$library" -Xlinker --filter="${library##*/}" \
        -Xlinker -rpath="${library%/*}"
    for name in hcomm ascendcl acl_rt acl msprofiler asccomm_aicpu c_sec; do
        ln -sf libhccl.so "$home/lib64/lib$name.so"
    done
}

rm -rf "$home"
mkdir -p "$home/include" "$home/lib64"
home=$(cd "$home" && pwd)
link_headers
link_libraries "$@"
