set(dlrand $<TARGET_FILE:dlrand_cli>)
set(certify_cases "${CMAKE_CURRENT_SOURCE_DIR}/certify_cases.sh" ${dlrand})

# add_opencl_test(NAME DRIVER WITHOUT COMMAND...) runs a test with one driver, and with the abilities
# WITHOUT taken away. Its time goes to the driver's compiler, so only one preset needs to run it.
function(add_opencl_test name driver without)
  if(NOT driver)
    dlrand_skip_test(${name} "its OpenCL driver (pocl-opencl-icd or oclgrind) is not installed")
    return()
  endif()
  add_test(NAME ${name} COMMAND ${ARGN})
  set(environment "OCL_ICD_VENDORS=${driver}" "DLRAND_OPENCL_WITHOUT=${without}"
      "POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl_cache" OCLGRIND_DATA_RACES=1
      OCLGRIND_UNIFORM_WRITES=1 OCLGRIND_CHECK_API=1
      ASAN_OPTIONS=detect_leaks=0) # The drivers' compilers keep memory until exit.
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" TIMEOUT 1800 LABELS device_compiler)
endfunction()

find_file(POCL_DRIVER pocl.icd PATHS /etc/OpenCL/vendors NO_DEFAULT_PATH)
find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)

dlrand_add_test_program(test_opencl test_opencl.c LIBRARIES dlrand_support OpenCL::OpenCL)
add_dependencies(test_opencl dlrand_plugins)
add_opencl_test(opencl "${POCL_DRIVER}" "" $<TARGET_FILE:test_opencl>)
set_tests_properties(opencl PROPERTIES LABELS "")

add_opencl_test(opencl_certify "${POCL_DRIVER}" "" ${dlrand} certify opencl --profile full-0.2)
add_opencl_test(opencl_same_bytes "${POCL_DRIVER}" "" "${CMAKE_CURRENT_SOURCE_DIR}/same_bytes.sh" ${dlrand})
add_opencl_test(opencl_random_requests "${POCL_DRIVER}" "" $<TARGET_FILE:test_random_requests> opencl 1000)
add_opencl_test(opencl_long_rows "${POCL_DRIVER}" "" $<TARGET_FILE:test_long_rows> opencl)
set_tests_properties(opencl_same_bytes opencl_random_requests opencl_long_rows PROPERTIES DEPENDS opencl_certify)

# PoCL adds that variable's options to every build.
add_opencl_test(opencl_build_failure_has_the_log "${POCL_DRIVER}" "" sh -c [[
  POCL_EXTRA_BUILD_FLAGS=-DSTORE_BYTES=broken+ "$0" draw bits --seed 1 --shape 4 --backend opencl 2>&1 |
    grep "cannot build the kernel general_BITS_4_F32: .*error: .*enumerator"]] ${dlrand})

# The kernels and launches that a GPU gets, with a spoiled square root to repair, and no float64.
add_opencl_test(opencl_certify_as_a_small_gpu "${POCL_DRIVER}" cpu-tuning,rounded-sqrt,float64
  sh -c [[
  if test -z "$CI"
  then echo "skipped: it compiles every kernel again, so it runs only with CI=true" && exit 77
  fi
  exec "$0" certify opencl --profile base]] ${dlrand})
set_tests_properties(opencl_certify_as_a_small_gpu PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(opencl_certify opencl_certify_as_a_small_gpu PROPERTIES COST 1000) # Start first.
add_opencl_test(opencl_bernoulli_without_denormals "${POCL_DRIVER}" denormals,float64
  ${certify_cases} params/bernoulli/bool forced/bernoulli/bool)

add_opencl_test(opencl_inexact_ops_are_refused "${POCL_DRIVER}" denormals sh -c [[
  draw="$0 draw gamma --seed 1 --shape 4 alpha=0.01 --backend opencl"
  $draw 2>&1 | grep -e --allow-inexact && $draw --allow-inexact]] ${dlrand})
# The driver claims every ability, but is made to break one.
foreach(case "flushes;-cl-denorms-are-zero" "reorders;-cl-unsafe-math-optimizations")
  list(GET case 0 fault)
  list(GET case 1 option)
  add_opencl_test(opencl_finds_that_a_device_${fault} "${POCL_DRIVER}" "" sh -c [[
    export POCL_EXTRA_BUILD_FLAGS=$1
    for dtype in float32 float64
    do "$0" draw normal --seed 1 --shape 4 --dtype $dtype --backend opencl 2>&1 | grep -e --allow-inexact || exit 1
    done
    "$0" draw bits --seed 42 --shape 1 --backend opencl | grep -x 2632642643]] ${dlrand} ${option})
endforeach()
add_opencl_test(opencl_command_ignoring_sigchld "${POCL_DRIVER}" "" sh -c [[
  POCL_KERNEL_CACHE=0 env --ignore-signal=CHLD "$0" draw bits --seed 42 --shape 1 --backend opencl |
  grep -x 2632642643]] ${dlrand})

# The driver is told to flush, and does: these pass only because subnormals are excused.
add_opencl_test(opencl_flushing "${POCL_DRIVER}" denormals ${dlrand} certify opencl --profile full-0.2-ftz
  --case ops/uniform/float32,ops/normal/float32,witnesses/normal/float32,params/normal/float32,ops/gamma/float32)

add_opencl_test(opencl_under_oclgrind "${OCLGRIND_DRIVER}" "" ${certify_cases}
  layout/bits/uint8 layout/normal/float32 layout/split/uint32 batch/fold_in/uint64
  params/uniform/float16 params/randint/int64 shard/bernoulli/bool
  torch_cuda/known/uniform/float32/usual chacha20/known/split/uint32/plain,known/discrete_gaussian/int32/usual)
# Every kernel that has a barrier.
add_opencl_test(opencl_teams_under_oclgrind "${OCLGRIND_DRIVER}" "" ${certify_cases}
  known/categorical/int32/usual,known/dirichlet/float16/usual,known/multinomial/int32/usual
  known/multivariate_normal/float16/usual,known/choice/int32/weighted-unique-usual
  threefry/known/categorical/int32/usual,known/sample_tokens_with_logprobs/int32/usual)

# AMD's compiler would give each work-item a copy of the launch, if a variable indexed it.
find_program(OPENCL_COMPILER clang)
if(OPENCL_COMPILER)
  add_test(NAME opencl_needs_no_private_memory COMMAND sh -c [[
    code=$("$0" -x cl -cl-std=CL1.2 -Xclang -finclude-default-header -target amdgcn-amd-amdhsa -nogpulib \
      -mcpu=gfx1030 -O3 -S -emit-llvm -o - -DRUN=run_dropout_32 -DUSES_CHACHA20=0 -DON_CPU=0 -DVECTOR_BLOCKS=0 ../whole_kernel.cl) &&
    ! echo "$code" | grep alloca]] "${OPENCL_COMPILER}")
  set_tests_properties(opencl_needs_no_private_memory PROPERTIES LABELS device_compiler)
else()
  dlrand_skip_test(opencl_needs_no_private_memory "clang is not installed")
endif()

# OpenCL C 1.2 forbids them. PoCL takes them, but NVIDIA's compiler does not.
add_test(NAME opencl_has_no_variadic_macros COMMAND sh -c [[
  grep -q '^#define' ../whole_kernel.cl && ! grep -E '^#define [^ ]+\([^)]*\.\.\.' ../whole_*.cl]])

file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/no_drivers")
add_test(NAME opencl_says_why_it_has_no_device COMMAND ${dlrand} list)
set_tests_properties(opencl_says_why_it_has_no_device PROPERTIES
  ENVIRONMENT "OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/no_drivers"
  PASS_REGULAR_EXPRESSION "no device: no OpenCL platform is installed")
