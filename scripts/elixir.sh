# shellcheck shell=bash
# The Elixir bindings' part of ./dev, which sources this file. Mix builds into build/elixir.
#
# Each function takes an optional build of the C library, by default build/release, which must be
# up to date. Only the NIF is compiled against it.

install_elixir() {
  install_needs mix:elixir
  mkdir -p build/elixir
  local erlang
  erlang=$(erl -noshell -eval 'io:put_chars(code:root_dir()), halt().')
  install_needs "$erlang/usr/include/erl_nif.h:erlang-dev" "$@"
}

# mix_in FOLDER ARGUMENT... Unless ERL_FLAGS is set, the schedulers spend no CPU time spinning.
mix_in() {
  env -C "$1" "ERL_FLAGS=${ERL_FLAGS-+sbwt none +sbwtdcpu none +sbwtdio none}" \
    "ELIXIR_ERL_OPTIONS=${ELIXIR_ERL_OPTIONS:-+fnu}" mix "${@:2}"
}

# run_mix PROJECT LIBRARY_BUILD ARGUMENT...
run_mix() {
  MIX_BUILD_ROOT=$PWD/build/elixir/$1 MIX_DEPS_PATH=$PWD/build/elixir/deps \
    DLRAND_PREBUILT=$(realpath "${2:-build/release}") mix_in "bindings/$1" "${@:3}"
}

is_new_enough_for_nx() {
  [[ $(printf '%s\n' 1.17 "$(elixir --short-version)" | sort -V | sed -n 1p) == 1.17 ]]
}

# with_nx LIBRARY_BUILD WHAT COMMAND...: fetches Nx and EXLA and runs the command, with conda-forge's
# Elixir if the system's is too old. Without them it reports WHAT as skipped.
with_nx() {
  local newer=$PWD/build/elixir/conda log=build/elixir/hex.log PATH=$PATH
  if ! is_new_enough_for_nx && has micromamba; then
    [[ -d $newer ]] || micromamba create --quiet --yes --prefix "$newer" -c conda-forge 'elixir>=1.17'
    PATH=$newer/bin:$PATH
  fi
  if ! is_new_enough_for_nx; then
    echo "skipped: $2 of dlrand_nx: Nx needs Elixir 1.17 or later, and this is $(elixir --short-version)"
  elif ! run_mix elixir_nx "$1" "do" local.hex --if-missing --force + deps.get >$log 2>&1 </dev/null; then
    echo "skipped: $2 of dlrand_nx: Nx could not be fetched from Hex, as $log shows"
  else
    "${@:3}"
  fi
}

test_nx() {
  install_elixir
  with_nx "${1:-}" "the tests" run_mix elixir_nx "${1:-}" test --warnings-as-errors
}

test_elixir() {
  install_elixir
  share_kernel_cache
  run_mix elixir "${1:-}" test --warnings-as-errors && test_nx "${1:-}"
}

lint_nif() {
  local compiler built erts library
  library=$(realpath "${1:-build/release}")
  erts=$(erl -noshell -eval 'io:put_chars([code:root_dir(), "/usr/include"]), halt().')
  clang-format --dry-run --Werror bindings/elixir/c_src/*
  for compiler in gcc clang; do
    built=build/elixir/nif-$compiler
    cmake -S bindings/elixir -B $built "-DCMAKE_C_COMPILER=$compiler" -DDLRAND_WERROR=ON \
      -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "-DERTS_INCLUDE_DIR=$erts" "-DDLRAND_PREBUILT=$library" \
      >/dev/null
    cmake --build $built >/dev/null
  done
  clang-tidy -p $built --quiet --extra-arg=-fno-caret-diagnostics --header-filter=/c_src/ \
    bindings/elixir/c_src/*.c
}

# Dialyzer's table has only the modules that ours call, which takes seconds and not minutes. A call
# to one that is missing from it is an error, so nothing goes unchecked.
run_dialyzer() {
  local elixir table modules
  elixir=$(elixir -e 'IO.write(Path.dirname(:code.lib_dir(:elixir)))')
  mapfile -t modules < <(elixir bindings/elixir/mix/called_modules.exs "$@")
  table=build/elixir/$({ elixir --version && echo "${modules[@]}"; } | cksum | cut -d' ' -f1).plt
  [[ -e $table ]] || dialyzer -pa "$elixir/elixir/ebin" --build_plt --output_plt "$table" \
    "${modules[@]}" >"$table.log" || [[ $? == 2 ]] # 2 is for warnings about those modules.
  dialyzer -pa "$elixir/elixir/ebin" --plt "$table" --no_check_plt -Wunknown \
    -Werror_handling -Wextra_return "$1"
}

lint_elixir() {
  install_elixir dialyzer:erlang-dialyzer gcc:gcc clang:clang clang-format:clang-format \
    clang-tidy:clang-tidy
  run_mix elixir "${1:-}" format --check-formatted
  run_mix elixir_nx "${1:-}" format --check-formatted
  run_mix elixir "${1:-}" compile --force --warnings-as-errors
  run_dialyzer build/elixir/elixir/dev/lib/dlrand/ebin
  lint_nif "${1:-}"
  with_nx "${1:-}" "the warnings and Dialyzer" lint_nx "${1:-}"
}

lint_nx() {
  local built=build/elixir/elixir_nx/dev/lib
  run_mix elixir_nx "$1" compile --force --warnings-as-errors
  run_dialyzer $built/dlrand_nx/ebin $built/{dlrand,nx,exla,complex}/ebin
}

bench_elixir() {
  install_elixir
  # With the VM's own settings.
  ERL_FLAGS=${ERL_FLAGS:-} run_mix elixir "${1:-}" run bench/draws.exs
  ERL_FLAGS=${ERL_FLAGS:-} with_nx "${1:-}" "the benchmarks" run_mix elixir_nx "${1:-}" \
    run -r bench/nx_random.exs -r bench/exla.exs
}

# stage_packages FOLDER: HEAD's two packages, each standing alone as Hex needs.
stage_packages() {
  rm -rf "$1"
  mkdir -p "$1"/{dlrand/native,dlrand_nx}
  git archive HEAD:bindings/elixir | tar -x -C "$1/dlrand"
  git archive HEAD:bindings/elixir_nx | tar -x -C "$1/dlrand_nx"
  git archive HEAD CMakeLists.txt README.md abi backends bench bindings/xla cli cmake conformance core \
    support | tar -x -C "$1/dlrand/native" --exclude=tests
}

build_hex_packages() {
  install_elixir git:git
  stage_packages build/hex
  local package
  for package in dlrand dlrand_nx; do
    mix_in build/hex/$package "do" local.hex --if-missing --force + hex.build --output ../$package.tar
  done
}

# make_elixir_user FOLDER DEPENDENCY: a project that depends on dlrand.
make_elixir_user() {
  mkdir -p "$1"
  cat >"$1/mix.exs" <<END
defmodule User.MixProject do
  use Mix.Project
  def project, do: [app: :user, version: "0.1.0", deps: [{:dlrand, $2}]]
end
END
}

# As a path dependency and a git one; and Hex's files, built from source, in a release that is moved.
check_elixir_packaging() {
  install_elixir git:git
  local library work=$PWD/build/elixir/packaging
  local draw='[3, 1, 7, 7] = Dlrand.Tensor.to_list(Dlrand.randint(Dlrand.key(42), {4}, high: 10))'
  library=$(realpath "${1:-build/release}")
  rm -rf "$work"
  make_elixir_user "$work/by_path" "path: \"$PWD/bindings/elixir\""
  make_elixir_user "$work/by_git" \
    "git: \"$PWD\", ref: \"$(git rev-parse HEAD)\", subdir: \"bindings/elixir\""
  stage_packages "$work/staged"
  make_elixir_user "$work/by_hex" "path: \"$work/staged/dlrand\""
  DLRAND_PREBUILT=$library mix_in "$work/by_path" run -e "$draw"
  DLRAND_PREBUILT=$library mix_in "$work/by_git" "do" deps.get + run -e "$draw"
  # Only the packaging is in question, so this is the quickest build.
  MIX_ENV=prod CMAKE_BUILD_TYPE=None CFLAGS=-Og DLRAND_SKIPPED_PLUGINS='cuda;opencl' \
    DLRAND_PREBUILT='' mix_in "$work/by_hex" release --path "$work/release" \
    >"$work/log" 2>&1 || { cat "$work/log" && return 1; }
  mv "$work/release" "$work/moved"
  rm -rf "$work"/{by_hex,staged}
  ELIXIR_ERL_OPTIONS=+fnu "$work/moved/bin/user" eval "$draw"
  rm -rf "$work"
  echo "dlrand works as a path dependency, as a git dependency, from Hex's files and in a release."
}
