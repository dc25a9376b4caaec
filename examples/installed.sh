#!/bin/sh
# installed.sh BUILD_FOLDER CMAKE COMPILER...: installs and moves the tree. From there it builds and
# runs the README's program through pkg-config and find_package, and certifies the example plugin.
set -eu
build=$1 cmake=$2
shift 2
examples=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$cmake" --install "$build" --prefix "$work/staged" >/dev/null
mv staged moved
lib=$(dirname "$(find "$work/moved" -name libdlrand.so)")

for page in README.md docs/guides/c.md; do
  awk '/^```/ { inside = !seen && $0 == "```c"; seen += inside; next } inside' \
    "$examples/../$page" >first.c
  cmp first.c "$examples/first.c"
done
expected="-0.970190 0.194019 -1.235620"
# shellcheck disable=SC2046 # The flags are words.
"$@" first.c $(PKG_CONFIG_PATH=$lib/pkgconfig pkg-config --cflags --libs dlrand) \
  -Wl,-rpath,"$lib" -o first
test "$(./first)" = "$expected"
test -s moved/share/man/man1/dlrand.1
moved/bin/dlrand list | grep -F "$lib/libdlrand_cpu.so"

test "$(wc -l <"$examples/plugin/plugin.c")" -lt 150
compiler=$1
shift
flags=$*
for project in program plugin; do
  "$cmake" -S "$examples/$project" -B $project -DCMAKE_PREFIX_PATH="$work/moved" \
    -DCMAKE_C_COMPILER="$compiler" -DCMAKE_C_FLAGS="$flags" >/dev/null
  "$cmake" --build $project
done
test "$(program/first)" = "$expected"
"$(dirname "$cmake")/ctest" --test-dir plugin --no-tests=error --output-on-failure
grep -q '"verdict": "certified"' plugin/certify_dlrand_simple.json
DLRAND_PLUGIN_PATH=$work/plugin moved/bin/dlrand draw bits --seed 42 --shape 1 --backend simple |
  grep -x 2632642643
