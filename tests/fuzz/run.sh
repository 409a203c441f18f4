#!/bin/sh
# tests/fuzz/run.sh TARGET [LIBFUZZER-OPTION]... - fuzzes a target for ten minutes, under ASan and
# UBSan, in build-fuzz/. A finding lands in the target's corpus, so `make check` fails until it is
# fixed; then give it a telling name and commit it.
set -eu
cd "$(dirname "$0")/../.."

if [ ! -d "tests/fuzz/${1-}_corpus" ]; then
    echo "Usage: $0 TARGET [LIBFUZZER-OPTION]..., where tests/fuzz/TARGET_corpus exists" >&2
    exit 2
fi
target=tests/fuzz/$1
shift

./bootstrap packages clang libclang-rt-dev
[ -f configure ] || autoreconf --install
mkdir -p "build-fuzz/${target}_grown"
cd build-fuzz
if [ ! -f Makefile ]; then
    echo 'src:*/kernel/*' >spared # They parse nothing, and take minutes to instrument.
    { cat spared && echo 'fun:tutti_typos'; } >untraced # Tracing it would take most of the time.
    ../configure --quiet CC=clang CFLAGS="-O1 -g -fsanitize=fuzzer-no-link,address,undefined \
        -fno-sanitize-recover=all -fsanitize-ignorelist=spared -fsanitize-coverage-ignorelist=untraced"
fi
make -s -j"$(nproc)" LTO_CFLAGS= NO_LTO_FLAGS= FUZZ_ENGINE=-fsanitize=fuzzer "$target"

[ ! -f "../$target.dict" ] || set -- -dict="../$target.dict" "$@"
exec "$target" -max_total_time=600 -timeout=10 -artifact_prefix="../${target}_corpus/" "$@" \
    "${target}_grown" "../${target}_corpus"
