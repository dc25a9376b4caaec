add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(opencl)

if(DLRAND_TESTS)
  dlrand_add_test_program(test_random_requests tests/test_random_requests.c tests/single_samples.c LIBRARIES dlrand_support)
  add_dependencies(test_random_requests dlrand_plugins)
endif()
