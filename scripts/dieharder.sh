# shellcheck shell=bash
# run_dieharder [TEST...]: those tests, or the whole battery, on each pattern that keys create. The
# patterns run side by side, and their reports stay in build/dieharder.

PATTERN_WRITER=build/release/core/tests/laws/dlrand_patterns

summarise_dieharder() {
  awk -F '[ |]+' -v pattern="$1" '{ sub(/ +$/, "") } /GB were read/ { read += $2 }
    /PASSED|WEAK|FAILED/ { seen[$NF]++ }
    END { printf "%-9s %d passed, %d weak, %d failed, on %.1f GB\n", pattern, seen["PASSED"],
          seen["WEAK"], seen["FAILED"], read
          exit seen["FAILED"] || !(seen["PASSED"] + seen["WEAK"]) }' "build/dieharder/$1.txt"
}

# test_pattern PATTERN OPTION...: each option starts the pattern afresh.
test_pattern() {
  local option
  trap '' PIPE # So that the writer lives to say how much was read.
  for option in "${@:2}"; do
    "$PATTERN_WRITER" "$1" | dieharder -g 200 "$option"
  done >"build/dieharder/$1.txt" 2>&1
  summarise_dieharder "$1"
}

run_dieharder() {
  install_needs "${BUILD_NEEDS[@]}" dieharder:dieharder
  build release dlrand_patterns
  local options=(-a)
  (($# == 0)) || options=("${@/#/-d}")
  mkdir -p build/dieharder
  export PATTERN_WRITER
  export -f test_pattern summarise_dieharder
  "$PATTERN_WRITER" | xargs -P "$(nproc)" -I {} bash -c 'test_pattern "$@"' _ {} "${options[@]}"
}
