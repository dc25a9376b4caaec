dlrand_add_test(cpu_threads test_threads.c LIBRARIES dlrand Threads::Threads)
add_dependencies(test_cpu_threads dlrand_cpu)
dlrand_mark_threaded(cpu_threads)

dlrand_add_test(cpu_fast_requests test_fast_requests.c)

foreach(kind long_runs large_shards)
  dlrand_add_test_program(test_cpu_${kind} test_${kind}.c LIBRARIES dlrand)
  add_dependencies(test_cpu_${kind} dlrand_cpu)
endforeach()

add_test(NAME cpu_self_contained COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/self_contained.sh"
  $<TARGET_FILE:dlrand_cpu> $<TARGET_FILE:dlrand>)

function(add_isa_test name isa threads)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/on_isa.sh" ${isa} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 600 ENVIRONMENT DLRAND_NUM_THREADS=${threads})
endfunction()

foreach(isa IN LISTS DLRAND_CPU_ISAS)
  add_isa_test(cpu_${isa}_random_requests ${isa} 1 $<TARGET_FILE:test_random_requests> cpu 4000)
  add_isa_test(cpu_${isa}_long_runs ${isa} 1 $<TARGET_FILE:test_cpu_long_runs>)
  add_isa_test(cpu_${isa}_large_shards ${isa} 1 $<TARGET_FILE:test_cpu_large_shards>)
  foreach(threads 1 4)
    add_isa_test(cpu_${isa}_certify_${threads}_threads ${isa} ${threads}
      $<TARGET_FILE:dlrand_cli> certify cpu --profile full-0.2)
  endforeach()
  set_tests_properties(cpu_${isa}_certify_1_threads PROPERTIES LABELS once)
endforeach()
