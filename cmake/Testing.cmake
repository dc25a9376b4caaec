enable_testing()

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
  message(FATAL_ERROR "The tests need cmocka (libcmocka-dev). Run ./dev setup, or configure with "
                      "-DDLRAND_TESTS=OFF.")
endif()

# dlrand_add_test(NAME SOURCES... [LIBRARIES ...]) makes the cmocka program test_NAME and the test
# NAME. A program that cannot run here says why and exits with 77, which CTest reports as skipped.
function(dlrand_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" LIBRARIES)
  add_executable(test_${name} ${test_UNPARSED_ARGUMENTS})
  target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_include_directories(test_${name} SYSTEM PRIVATE "${CMOCKA_INCLUDE_DIR}")
  target_link_libraries(test_${name} PRIVATE
    dlrand_abi dlrand_build_options "${CMOCKA_LIBRARY}" m ${test_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

# dlrand_add_test_plugin(NAME SOURCES...) is dlrand_add_plugin for a plugin that only tests load. It
# lands in the current build folder, off the search path.
function(dlrand_add_test_plugin name)
  dlrand_add_plugin(${name} ${ARGN})
  set_target_properties(dlrand_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()
