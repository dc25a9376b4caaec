# Builds on its own, against installed headers: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.21)
project(dlrand_simple C)

find_path(DLRAND_INCLUDE_DIR dlrand/abi.h REQUIRED)

# The file name, libdlrand_simple.so, makes it the plugin "simple".
add_library(dlrand_simple MODULE plugin.c)
target_include_directories(dlrand_simple PRIVATE "${DLRAND_INCLUDE_DIR}")
target_compile_options(dlrand_simple PRIVATE -O2)
target_link_libraries(dlrand_simple PRIVATE m)
set_target_properties(dlrand_simple PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
