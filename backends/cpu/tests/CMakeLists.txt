dlrand_add_test(cpu_threads test_threads.c LIBRARIES dlrand Threads::Threads)
add_dependencies(test_cpu_threads dlrand_cpu)
dlrand_mark_threaded(cpu_threads)
dlrand_add_test(cpu_default_threads test_default_threads.c mock_machine.c
                LIBRARIES dlrand ${CMAKE_DL_LIBS})
add_dependencies(test_cpu_default_threads dlrand_cpu)

dlrand_add_test(cpu_fast_requests test_fast_requests.c)

set(kinds long_runs large_shards measuring small_calls rounding tokens)
foreach(kind IN LISTS kinds)
  dlrand_add_test_program(test_cpu_${kind} test_${kind}.c LIBRARIES dlrand)
  add_dependencies(test_cpu_${kind} dlrand_cpu)
endforeach()
target_sources(test_cpu_measuring PRIVATE ../engine/gather.c ../engine/tally.c)

add_test(NAME cpu_self_contained COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/self_contained.sh"
  $<TARGET_FILE:dlrand_cpu> $<TARGET_FILE:dlrand>)

function(add_isa_test name isa threads schedule)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/on_isa.sh" ${isa} ${ARGN})
  set_tests_properties(${name} PROPERTIES
    SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "DLRAND_NUM_THREADS=${threads};DLRAND_CPU_SCHEDULE=${schedule}")
endfunction()

# Only AVX-512 has two schedules. Each gets one of the two certificates, and the long runs.
foreach(isa IN LISTS DLRAND_CPU_ISAS)
  add_isa_test(cpu_${isa}_random_requests ${isa} 1 registers
    $<TARGET_FILE:test_random_requests> cpu 4000)
  foreach(kind IN LISTS kinds)
    add_isa_test(cpu_${isa}_${kind} ${isa} 1 registers $<TARGET_FILE:test_cpu_${kind}>)
  endforeach()
  set(certify $<TARGET_FILE:dlrand_cli> certify cpu --profile full-0.2)
  add_isa_test(cpu_${isa}_certify_1_threads ${isa} 1 registers ${certify})
  add_isa_test(cpu_${isa}_certify_4_threads ${isa} 4 memory ${certify})
  set_tests_properties(cpu_${isa}_certify_1_threads PROPERTIES LABELS once)
endforeach()
if(avx512 IN_LIST DLRAND_CPU_ISAS)
  add_isa_test(cpu_avx512_long_runs_through_memory avx512 1 memory $<TARGET_FILE:test_cpu_long_runs>)
endif()
