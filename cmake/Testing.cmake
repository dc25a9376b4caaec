enable_testing()
enable_language(CXX)

# Makes the target dlrand_NAME for a library that only tests use.
function(find_test_library name)
  string(TOUPPER ${name} upper)
  find_path(${upper}_INCLUDE_DIR ${name}.h)
  find_library(${upper}_LIBRARY ${name})
  if(NOT ${upper}_INCLUDE_DIR OR NOT ${upper}_LIBRARY)
    message(FATAL_ERROR "The tests need the library ${name}. Run ./dev setup, or configure "
                        "with -DDLRAND_TESTS=OFF.")
  endif()
  add_library(dlrand_${name} INTERFACE)
  target_include_directories(dlrand_${name} SYSTEM INTERFACE "${${upper}_INCLUDE_DIR}")
  target_link_libraries(dlrand_${name} INTERFACE "${${upper}_LIBRARY}")
endfunction()

find_test_library(cmocka)
find_test_library(jansson)

# dlrand_add_test_program(TARGET SOURCES... [LIBRARIES ...]) builds a cmocka program.
function(dlrand_add_test_program target)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" LIBRARIES)
  add_executable(${target} ${test_UNPARSED_ARGUMENTS})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${target} PRIVATE
    dlrand_abi dlrand_build_options dlrand_cmocka m ${test_LIBRARIES})
endfunction()

# dlrand_add_test(NAME ...) builds test_NAME likewise, and runs it as the test NAME. A test that
# cannot run here says why and exits with 77, which CTest reports as skipped.
function(dlrand_add_test name)
  dlrand_add_test_program(test_${name} ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

# dlrand_mark_threaded(NAME...) names the tests that ThreadSanitizer's presets build and run.
add_custom_target(dlrand_threaded_tests)
function(dlrand_mark_threaded)
  foreach(name IN LISTS ARGN)
    set_property(TEST ${name} APPEND PROPERTY LABELS threaded)
    add_dependencies(dlrand_threaded_tests test_${name})
  endforeach()
endfunction()

# dlrand_add_test_plugin(NAME SOURCES...) is dlrand_add_plugin for a plugin that only tests load. It
# lands in the current build folder, off the search path.
function(dlrand_add_test_plugin name)
  dlrand_add_plugin(${name} ${ARGN})
  set_target_properties(dlrand_${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

# dlrand_skip_test(NAME REASON) stands in for a test whose tool is missing.
function(dlrand_skip_test name reason)
  add_test(NAME ${name} COMMAND sh -c [[echo "skipped: $0" && exit 77]] "${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# dlrand_add_fuzzer(NAME SOURCE [LINKED SOURCES...]) makes the libFuzzer program fuzz_NAME under the
# fuzz preset. Other builds only compile SOURCE, so that the warnings and the linter reach it.
option(DLRAND_FUZZ "Link the fuzzers, which needs Clang" OFF)
function(dlrand_add_fuzzer name source)
  cmake_parse_arguments(PARSE_ARGV 2 fuzzer "" "" LINKED)
  if(DLRAND_FUZZ)
    add_executable(fuzz_${name} ${source} ${fuzzer_LINKED})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  else()
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE dlrand_support dlrand_build_options m)
endfunction()
