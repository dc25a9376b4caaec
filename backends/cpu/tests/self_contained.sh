#!/bin/sh
# self_contained.sh PLUGIN LIBRARY: the plugin exports one symbol, the library only its own, and
# neither needs more than the C library (and a sanitizer's, if the build has one).
set -eu
exports() { nm -D --defined-only --format=posix "$1" | cut -d' ' -f1; }
needs() { readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'; }

test "$(exports "$1")" = dlrand_plugin_entry
exports "$2" | grep -qx 'dlrand_open@@DLRAND_0.1'
needs "$1" | grep -q '^libc\.'
if exports "$2" | grep -Ev '^(dlrand_[a-z_]+@@)?DLRAND_[0-9.]+$'; then exit 1; fi
if { needs "$1" && needs "$2"; } | grep -Ev '^(lib(c|m|dl|pthread|[a-z]+san)\.so|ld-linux)'; then
  exit 1
fi
