cmake_minimum_required(VERSION 3.21)
project(dlrand VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Stateless random numbers for tensor frameworks: the same bits everywhere")

option(DLRAND_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(DLRAND_BENCH "Build the benchmark against peers" ${PROJECT_IS_TOP_LEVEL})
option(DLRAND_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/BuildOptions.cmake)
include(cmake/Plugin.cmake)
if(DLRAND_TESTS)
  include(cmake/Testing.cmake)
endif()

add_subdirectory(abi)
add_subdirectory(core)
add_subdirectory(support)
add_subdirectory(backends/cpu)
add_subdirectory(conformance)
add_subdirectory(bench)
add_subdirectory(cli)
if(DLRAND_TESTS)
  add_subdirectory(examples)
endif()
