#!/bin/sh
# check_abi.sh SOURCE_FOLDER DLPACK_FOLDER: abidiff finds no change but new functions between the
# baseline and libdlrand, which exports just what its header declares. With a third argument,
# --describe, it prints a new baseline.
set -eu
source=$1 dlpack=$2 baseline=$1/abi/tests/libdlrand.abi
if ! command -v abidiff >/dev/null || ! command -v gcc >/dev/null || [ "$(uname -m)" != x86_64 ]; then
  echo "skipped: the baseline needs gcc and abidiff (abigail-tools), on x86-64" && exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -R "$source/core" core
cp -R "$source/support/system" core/system
rm -r core/tests core/loader/built_in.c
mkdir core/include/dlrand core/abi
cp -R "$source/abi/private" core/abi
cp -R "$source"/abi/*.h "$source"/abi/sdk/*.h "$source/abi/kernel" core/include/dlrand

# Unoptimised and with debug information, which is where abidiff reads the types.
build() {
  gcc -std=c11 -g -shared -fPIC -fvisibility=hidden -D_GNU_SOURCE '-DDLRAND_VERSION=""' \
    -Icore/include -Icore "-I$dlpack" "-fdebug-prefix-map=$work=." core/*/*.c core/system/posix/*.c \
    -o libdlrand.so -lm -Wl,-soname,libdlrand.so.0,--version-script=core/exports.map
  abidw --headers-dir core/include --drop-private-types --drop-undefined-syms --no-show-locs \
    --no-corpus-path --no-comp-dir-path --no-elf-needed --no-parameter-names --short-locs \
    libdlrand.so >today.abi
}

# It reports a field added at the end of a struct too: its filter for those hides real breaks.
compare() { abidiff --no-added-syms --no-default-suppression "$baseline" today.abi; }

build
[ "${3:-}" != --describe ] || exec cat today.abi
compare
grep -Pzo 'DLRAND_API [^(#]*\(' core/include/dlrand.h | grep -ao 'dlrand_[a-z_]*($' -z |
  tr '\0' '\n' | tr -d '(' | sort >declared
nm -D --defined-only libdlrand.so | sed -n 's/.* T \([a-z_]*\)@@.*/\1/p' | sort | diff declared -

# The comparison must notice a real break.
sed -i 's/^  uint32_t max_threads; \/\/ For one call/  uint64_t max_threads; \/\//' core/include/dlrand.h
build
if compare >/dev/null; then
  echo "abidiff missed a field that grew" && exit 1
fi
