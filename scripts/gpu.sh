# shellcheck shell=bash
# ./dev gpu, which sources this file: all that needs an NVIDIA GPU, in a fixed time, with one report.
# It needs no network. It uses the frameworks of the python3 on PATH, and installs nothing there.

GPU_BUILD=$PWD/build/gpu
GPU_RESULTS=$GPU_BUILD/results
GPU_SKIPPED=77
GPU_STEPS=(machine build large-fills known certify graph memcheck racecheck synccheck wheel
  test-torch test-torch_cuda test-torch_override test-jax test-cupy bench bench-torch bench-jax)
# Every op and dtype once, and rows that are long enough to take whole blocks and several launches.
GPU_SANITIZED_CASES=known,threefry/known,axes,threefry/rows/categorical
GPU_SANITIZED_CASES+=,rows/categorical/int64/4097-every-set,rows/choice/int64/weighted-unique-4096
GPU_SANITIZED_CASES+=,torch_cuda/known,torch_cuda/launches/dropout/float16/shards,chacha20/known
GPU_SANITIZED_CASES+=,chacha20/axes,chacha20/rows/categorical/int64/4096
GPU_SANITIZED_CASES+=,chacha20/rows/sample_tokens/int64/4096,chacha20/rows/dirichlet/float32/1031
GPU_SANITIZED_CASES+=,tokens/sample_tokens_with_logprobs/int32/50257
GPU_SANITIZED_CASES+=,tokens/token_logprobs/float32/all-equal
GPU_SANITIZED_CASES+=,rows/dirichlet/float32/1031,rows/multivariate_normal/float32/259-shared

# It is written afresh after each step, so that a run that is cut short still leaves one.
write_gpu_report() (
  flock 9
  cd "$GPU_RESULTS" || return
  local step
  {
    echo "dlrand on a GPU, $(date -u +%F)"
    echo
    for step in "${GPU_STEPS[@]}"; do
      cat "$step.result" 2>/dev/null || printf '%-19s not finished\n' "$step"
    done
    for step in "${GPU_STEPS[@]}"; do
      [[ -e $step.result ]] || continue
      grep -Eq '^(build|wheel) +passed|^[^ ]+ +skipped' "$step.result" && continue
      printf '\n== %s ==\n' "$step"
      awk 'NR <= 40 { print; next } { last[NR % 160] = $0 }
        END { if (NR > 200) print "[" NR - 200 " lines are left out]"
              for (n = NR > 200 ? NR - 159 : 41; n <= NR; n++) print last[n % 160] }' "$step.log"
    done
  } >report.new
  mv report.new "$GPU_BUILD/report.txt"
) 9>"$GPU_RESULTS/lock"

# note_gpu_step NAME RESULT SECONDS DETAIL
note_gpu_step() {
  printf '%-19s %-9s %4d s  %.150s\n' "$@" | tee "$GPU_RESULTS/$1.result"
  write_gpu_report
}

# gpu_step NAME PERCENT COMMAND... stops the command once that much of the whole time has passed.
# It returns whether the command passed.
gpu_step() {
  local name=$1 log=$GPU_RESULTS/$1.log start=$SECONDS status=0 result=FAILED
  local limit=$((GPU_SECONDS * $2 / 100 - SECONDS))
  : >"$log"
  if ((limit > 0)); then
    timeout --kill-after 3 "$limit" "${@:3}" </dev/null >"$log" 2>&1 &
    echo $! >"$GPU_RESULTS/$name.pid"
    wait $! || status=$?
    rm "$GPU_RESULTS/$name.pid"
  fi
  ((status)) || result=passed
  ((status != GPU_SKIPPED)) || result=skipped
  ((limit > 0 && (status == 0 || SECONDS - start < limit))) || result='TIMED OUT'
  local detail
  detail=$(grep . "$log" | tail -n 1) || true
  [[ $result != passed || ! $name =~ ^(machine|build|wheel|bench) ]] || detail=
  note_gpu_step "$name" "$result" $((SECONDS - start)) "${detail#skipped: }"
  [[ $result == passed ]]
}

skip_gpu_steps() {
  local step
  for step in "${@:2}"; do note_gpu_step "$step" skipped 0 "$1"; done
}

# Each step has a process group of its own, which Ctrl-C does not reach.
stop_gpu_steps() {
  local file
  # shellcheck disable=SC2046 # It is a list of numbers.
  kill $(jobs -p) 2>/dev/null || true
  for file in "$GPU_RESULTS"/*.pid; do [[ ! -e $file ]] || kill "$(<"$file")" 2>/dev/null || true; done
  echo "Stopped. The report so far is $GPU_BUILD/report.txt" >&2
  exit 130
}

describe_gpu_machine() {
  git describe --always --dirty 2>/dev/null
  echo "$(uname -srm), $(nproc) cores"
  nvidia-smi --query-gpu=name,compute_cap,memory.total,driver_version --format=csv,noheader 2>&1
  cc --version | head -n 1
  cmake --version | head -n 1
  PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin nvcc --version 2>&1 | grep release
  python3 --version 2>&1
  python3 -m pip list --disable-pip-version-check --format=freeze 2>/dev/null |
    grep -Ei '^(numpy|torch|jax|cupy[^=]*|nvidia-curand[^=]*|transformers)='
  true
}

build_for_gpu() {
  local architectures options=()
  # Only this machine's GPUs, if it can tell them.
  architectures=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) &&
    options=("-DDLRAND_CUDA_ARCHITECTURES=$(tr -d . <<<"$architectures" | sort -u | paste -sd ';')")
  cmake -S . -B build/gpu -DDLRAND_TESTS=OFF -DDLRAND_EXAMPLES=ON -DDLRAND_REQUIRED_PLUGINS=cuda \
    -DDLRAND_SKIPPED_PLUGINS=opencl "${options[@]}" &&
    cmake --build build/gpu --target dlrand_cli example_cuda_graph dlrand_large_fills dlrand_bench_gpu
}

# has_python_modules NAME... prints the first that is missing, and imports none.
has_python_modules() {
  python3 -c 'import sys, importlib.util as u
for name in sys.argv[1:]: u.find_spec(name) or sys.exit(f"python3 lacks {name}")' "$@" 2>&1
}

# pytest also succeeds when it has skipped every test.
test_on_gpu() {
  local log=build/gpu/results/test-$1.log
  python3 -m pytest --quiet --tb=short "bindings/python/tests/test_$1_on_gpu.py" || return
  tail -n 1 "$log" | grep -q ' passed' && return
  echo "skipped: $(sed -n 's/^SKIPPED [^ ]* [^ ]* //p' "$log" | head -n 1)"
  return 77
}
export -f describe_gpu_machine build_for_gpu test_on_gpu

# The suite provokes some of the driver's errors on purpose, so those are not reported.
sanitize_on_gpu() {
  local tool sanitizer
  sanitizer=$(PATH=$PATH:${CUDA_HOME:-/usr/local/cuda}/bin command -v compute-sanitizer) ||
    { skip_gpu_steps "compute-sanitizer is not installed" memcheck racecheck synccheck && return; }
  for tool in memcheck racecheck synccheck; do
    gpu_step $tool 70 "$sanitizer" --tool $tool --target-processes all --error-exitcode 1 \
      --report-api-errors no --print-limit 10 \
      build/gpu/bin/dlrand certify cuda --case "$GPU_SANITIZED_CASES" &
  done
  wait
}

# The wheel takes its CUDA plugin from the build before it, so nvcc need not run again.
test_frameworks_on_gpu() {
  local framework lack steps=(test-{torch,torch_cuda,torch_override,jax,cupy} bench-{torch,jax})
  lack=$(has_python_modules pip scikit_build_core numpy) ||
    { skip_gpu_steps "$lack" wheel "${steps[@]}" && return; }
  DLRAND_SKIPPED_PLUGINS='cuda;opencl' gpu_step wheel 70 python3 -m pip install --no-index --no-deps \
    --no-build-isolation --config-settings build-dir=build/gpu-wheel --target build/gpu/site . ||
    { skip_gpu_steps "the wheel was not built" "${steps[@]}" && return; }
  for framework in torch torch_cuda torch_override jax cupy; do
    if lack=$(has_python_modules pytest "${framework%_*}"); then
      gpu_step test-$framework 70 bash -c "test_on_gpu $framework" &
    else
      skip_gpu_steps "$lack" test-$framework
    fi
  done
  wait
}

# bench_framework_on_gpu NAME PERCENT ELEMENTS
bench_framework_on_gpu() {
  local lack
  [[ ! -e $GPU_RESULTS/bench-$1.result ]] || return 0
  lack=$(has_python_modules "$1") || { skip_gpu_steps "$lack" "bench-$1" && return; }
  gpu_step "bench-$1" "$2" python3 bench/python/gpu.py "$1" "$3"
}

# The checks share the GPU, since they mostly keep a core busy. The large fills, which may take all
# its memory, and each benchmark have it alone.
run_gpu_steps() {
  local elements=$1 dlrand=build/gpu/bin/dlrand
  gpu_step machine 10 bash -c describe_gpu_machine &
  gpu_step build 55 bash -c build_for_gpu ||
    { wait && skip_gpu_steps "the build did not pass" "${GPU_STEPS[@]:2}" && return; }
  gpu_step large-fills 60 build/gpu/bench/dlrand_large_fills cuda $((16 * elements))
  gpu_step certify 70 $dlrand certify cuda --profile full-0.2 --json "$GPU_BUILD/certificate.json" &
  gpu_step known 70 $dlrand certify cuda --case known,threefry/known,torch_cuda/known,chacha20/known &
  gpu_step graph 70 build/gpu/examples/example_cuda_graph &
  sanitize_on_gpu &
  test_frameworks_on_gpu &
  wait
  gpu_step bench 82 build/gpu/bench/dlrand_bench_gpu "$elements"
  bench_framework_on_gpu torch 88 $((elements / 4))
  bench_framework_on_gpu jax 98 $((elements / 4))
}

run_gpu() {
  local elements=${1:-$((1 << 28))}
  GPU_SECONDS=${DLRAND_GPU_SECONDS:-480}
  [[ $elements =~ ^[1-9][0-9]{0,11}$ && $GPU_SECONDS =~ ^[1-9][0-9]{0,8}$ ]] ||
    { echo "ELEMENTS and DLRAND_GPU_SECONDS must be whole numbers above 0" >&2 && exit 2; }
  install_needs cc:gcc c++:g++ stdio.h:libc6-dev cmake:cmake
  if has ninja; then export CMAKE_GENERATOR=Ninja; else install_needs make:make; fi
  [[ -e build/headers/dlpack/dlpack.h ]] || has_python_modules torch >/dev/null ||
    has_python_modules tvm_ffi >/dev/null || install_needs dlpack/dlpack.h:libdlpack-dev
  has "${CUDA_HOME:-/usr/local/cuda}/bin/nvcc" || require_every_plugin
  ! has ccache || share_compiler_cache
  export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
  export DLRAND_PLUGIN_PATH=$GPU_BUILD/lib PYTHONPATH=$GPU_BUILD/site${PYTHONPATH:+:$PYTHONPATH}
  export PYTHONUNBUFFERED=1 CMAKE_INCLUDE_PATH=$PWD/build/headers
  rm -rf "$GPU_RESULTS" "$GPU_BUILD"/{site,report.txt,certificate.json}
  mkdir -p "$GPU_RESULTS"
  echo "This takes up to $GPU_SECONDS seconds. Each step's output goes to $GPU_RESULTS."
  SECONDS=0
  trap stop_gpu_steps INT TERM
  run_gpu_steps "$elements" || true # The report says what went wrong.
  echo "The report, which you can send us, is $GPU_BUILD/report.txt"
  ! grep -Eq '^[^ ]+ +(FAILED|TIMED OUT)' "$GPU_RESULTS"/*.result
}
