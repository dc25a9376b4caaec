#!/bin/sh
# installed.sh BUILD_FOLDER CMAKE COMPILER...: installs, moves the tree, and from there builds and
# runs the README's program, and builds and certifies the example plugin.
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

awk '/^```/ { inside = !seen && $0 == "```c"; seen += inside; next } inside' \
  "$examples/../README.md" >first.c
cmp first.c "$examples/first.c"
"$@" first.c -Imoved/include -L"$lib" -ldlrand -Wl,-rpath,"$lib" -o first
test "$(./first)" = "-0.970190 0.194019 -1.235620"
moved/bin/dlrand list | grep -F "$lib/libdlrand_cpu.so"

test "$(wc -l <"$examples/plugin/plugin.c")" -lt 150
cp -R "$examples/plugin" outside
compiler=$1
shift
"$cmake" -S outside -B outside/build -DCMAKE_PREFIX_PATH="$work/moved" \
  -DCMAKE_C_COMPILER="$compiler" -DCMAKE_C_FLAGS="$*" >/dev/null
"$cmake" --build outside/build
DLRAND_PLUGIN_PATH=$work/outside/build moved/bin/dlrand certify simple --profile base
