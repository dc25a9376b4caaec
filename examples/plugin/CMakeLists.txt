# Builds on its own, against an installed dlrand: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.21)
project(dlrand_simple C)

find_package(dlrand 0.1 REQUIRED)

# The file name, libdlrand_simple.so, makes it the plugin "simple".
add_library(dlrand_simple MODULE plugin.c)
target_compile_options(dlrand_simple PRIVATE -O2)
target_link_libraries(dlrand_simple PRIVATE dlrand::abi m)
set_target_properties(dlrand_simple PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)

enable_testing()
dlrand_certify(dlrand_simple PROFILE base)
