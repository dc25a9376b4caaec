#!/bin/sh
# check_ptx.sh SOURCE NVCC -IFOLDER -IFOLDER OPTION...: the PTX has no approximate or flushing
# instruction, and each float add and multiply names its rounding, which forbids fusing it. Built
# with fast-math, it must fail.
set -eu
source=$1
shift
loose='\.(approx|ftz)|div\.full|(add|sub|mul|mad)(\.sat)?\.f(32|64)'

"$@" -ptx -arch=compute_75 "$source" -o exact.ptx
for wanted in 'mul\.rn\.f32' 'add\.rn\.f32' 'sqrt\.rn\.f32' 'div\.rn\.f64' 'st\.global\.v4'; do
  grep -q "$wanted" exact.ptx || { echo "the PTX has no $wanted" && exit 1; }
done
if grep -E "$loose" exact.ptx; then exit 1; fi

"$1" "$2" "$3" -std=c++17 --use_fast_math -ptx -arch=compute_75 "$source" -o fast.ptx
grep -q '\.ftz' fast.ptx
sed 's/\.ftz//; s/\.approx//' fast.ptx | grep -Eq "$loose"
