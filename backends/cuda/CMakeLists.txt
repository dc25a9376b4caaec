if(NOT DLRAND_NVCC)
  dlrand_skip_plugin(cuda "nvcc was not found")
  return()
endif()

if(DLRAND_CUDA_VERSION LESS 12040)
  dlrand_skip_plugin(cuda "it needs CUDA 12.4 or later, and ${DLRAND_NVCC} is older")
  return()
endif()

# A cubin also runs on later minor versions of its architecture, and the PTX on later majors.
set(architectures 75 80 90 100 110 120)
if(DEFINED ENV{DLRAND_CUDA_ARCHITECTURES})
  set(architectures "$ENV{DLRAND_CUDA_ARCHITECTURES}")
endif()
set(DLRAND_CUDA_ARCHITECTURES "${architectures}" CACHE STRING "The GPUs to build cubins for")
include(targets.cmake)

# The float options are nvcc's defaults, but for fmad.
set(kernels "${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu")
set(nvcc "${DLRAND_NVCC}" "-I${PROJECT_BINARY_DIR}/include" "-I${PROJECT_SOURCE_DIR}/backends"
         -std=c++17 -Wno-deprecated-gpu-targets)
set(options --fmad=false --ftz=false --prec-div=true --prec-sqrt=true -Xptxas --verbose)
if(DLRAND_WERROR)
  list(APPEND options --Werror all-warnings -Xptxas --warn-on-spills)
endif()
file(GLOB_RECURSE included CONFIGURE_DEPENDS ../device/kernels/*.h "${PROJECT_SOURCE_DIR}/abi/kernel/*.h")
foreach(name kernels chacha20)
  string(COMPARE EQUAL ${name} chacha20 uses_chacha20)
  add_custom_command(OUTPUT ${name}.fatbin BYPRODUCTS ${name}.log
    COMMAND sh "${CMAKE_CURRENT_SOURCE_DIR}/log_ptxas.sh" ${name}.log
            ${nvcc} ${options} -DUSES_CHACHA20=${uses_chacha20} -fatbin --threads 0 -Xfatbin -compress-all
            ${targets} "${kernels}" -o ${name}.fatbin
    DEPENDS "${kernels}" float16.h ${included} VERBATIM)
  dlrand_embed(${name}_image "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin")
endforeach()

dlrand_add_backend(cuda ${device_sources} capture.c device.c driver.c memory.c requests.c
  chacha20_image.c kernels_image.c)
target_link_libraries(dlrand_cuda PRIVATE $<BUILD_INTERFACE:dlrand_cuda_headers> pthread ${CMAKE_DL_LIBS})
target_compile_definitions(dlrand_cuda PRIVATE OFFERS_CAPTURE)
dlrand_prefix_names(cuda TARGETS dlrand_cuda NAMES ${device_names} STREAM_CAPTURE chacha20_image check_cuda cuda
  enter_context enter_for_stream find_stream kernels_image leave_context leave_for_stream start_driver)

if(DLRAND_TESTS)
  add_subdirectory(tests)
endif()
