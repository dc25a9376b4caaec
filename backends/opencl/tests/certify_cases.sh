#!/bin/sh
# certify_cases.sh DLRAND GROUP...: runs some groups of the suite on the first OpenCL device. It
# fails a plugin that prints, so anything that Oclgrind reports fails too.
set -eu
dlrand=$1
shift
for group in "$@"; do
  "$dlrand" certify opencl --profile base --timeout 300 --case "$group"
done
