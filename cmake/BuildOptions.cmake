# How our own targets compile, and where they land. Link dlrand_build_options privately.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the shape of an installed one, so libdlrand finds the plugins beside it.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

set(DLRAND_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wvla
                    $<$<BOOL:${DLRAND_WERROR}>:-Werror>)

add_library(dlrand_build_options INTERFACE)
target_compile_definitions(dlrand_build_options INTERFACE
  _GNU_SOURCE DLRAND_VERSION="${PROJECT_VERSION}")
# The float flags come after the user's own, so that those cannot change the bits.
target_compile_options(dlrand_build_options INTERFACE
  ${DLRAND_WARNINGS} $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
  -fno-fast-math -ffp-contract=off -fno-math-errno)
