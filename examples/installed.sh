#!/bin/sh
# installed.sh BUILD_FOLDER CMAKE COMPILER...: installs, moves the tree, and from there builds and
# runs the README's program and the dlrand command.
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
