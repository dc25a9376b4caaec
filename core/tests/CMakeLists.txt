function(add_core_test name)
  dlrand_add_test(${name} test_${name}.c LIBRARIES dlrand ${ARGN})
  add_dependencies(test_${name} dlrand_cpu)
endfunction()

add_core_test(bad_input)
add_core_test(disposable)
add_core_test(distributions dlrand_reference)
add_core_test(elements)
add_core_test(invariance)
add_core_test(keys)
add_core_test(registering)
add_core_test(rows)
add_core_test(secrets)
add_core_test(streams)
add_core_test(tokens)

add_core_test(pytorch dlrand_jansson)
target_compile_definitions(test_pytorch PRIVATE VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/vectors")

add_core_test(jax_nx dlrand_jansson)
target_sources(test_jax_nx PRIVATE "${PROJECT_SOURCE_DIR}/conformance/vectors/sha256.c")
target_compile_definitions(test_jax_nx PRIVATE VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/vectors")

add_core_test(key_reuse)
add_core_test(mt19937 dlrand_jansson)
add_core_test(torch_cuda)
add_core_test(rng)
add_core_test(rng_processes)
add_core_test(rng_state)
add_core_test(rng_threads Threads::Threads)
foreach(name mt19937 rng_state)
  target_compile_definitions(test_${name} PRIVATE VECTORS="${CMAKE_CURRENT_SOURCE_DIR}/vectors")
endforeach()

dlrand_add_test_plugin(doubtful doubtful_plugin.c)
add_core_test(determinism)
add_dependencies(test_determinism dlrand_doubtful)
target_compile_definitions(test_determinism PRIVATE DOUBTFUL_PLUGIN="$<TARGET_FILE:dlrand_doubtful>")

dlrand_add_test_plugin(odd odd_plugin.c)
add_core_test(loading Threads::Threads)
add_dependencies(test_loading dlrand_odd)
target_compile_definitions(test_loading PRIVATE
  LIBRARY="$<TARGET_FILE:dlrand>" CPU_PLUGIN="$<TARGET_FILE:dlrand_cpu>"
  ODD_PLUGIN="$<TARGET_FILE:dlrand_odd>")

add_core_test(strain Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(test_strain PROPERTIES ENABLE_EXPORTS ON) # For its pthread_create.
dlrand_mark_threaded(disposable key_reuse loading rng_threads strain)

dlrand_add_fuzzer(keys fuzz_keys.c)
dlrand_add_fuzzer(states fuzz_states.c)

add_subdirectory(laws)
