#!/bin/sh
# on_isa.sh ISA COMMAND...: runs a test on one instruction set, or skips it. The kernel's list of
# features decides, so that a plugin that wrongly gives up on a path fails and is not skipped.
case $1 in
  avx2) features="avx2 fma f16c" ;;
  avx512) features="avx512f avx512dq avx512bw avx512vl" ;;
  *) features="" ;;
esac
for feature in $features; do
  if ! grep -qw "$feature" /proc/cpuinfo; then
    echo "skipped: this processor lacks $feature"
    exit 77
  fi
done
export DLRAND_CPU_ISA="$1"
shift
exec "$@"
