#!/bin/sh
# same_bytes.sh DLRAND: `dlrand draw` writes the CPU's bytes on OpenCL, subnormal results included.
set -eu
dlrand=$1
compare() {
  for backend in cpu opencl; do
    "$dlrand" draw "$@" --seed 42 --shape 300,4001 --format raw --backend $backend -o $backend.raw
  done
  test -s cpu.raw
  cmp cpu.raw opencl.raw
}
compare normal
compare normal std=1e-41
compare normal std=1e-320 --dtype float64
compare uniform high=1e-40 --dtype bfloat16 --no-check
compare uniform high=1e-6 --dtype float16 --global-shape 400,5000 --offset 7,333
compare randint high=1500000000
"$dlrand" draw normal std=1e-41 --seed 42 --shape 1 --backend opencl | grep -x -- '-9.70[0-9]*e-42'
