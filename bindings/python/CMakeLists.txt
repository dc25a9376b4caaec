# scikit-build-core names the stable ABI's component, unless this Python lacks that ABI, as a
# free-threaded one does.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
if(SKBUILD_SABI_COMPONENT)
  set(stable_abi USE_SABI 3.10)
endif()

# The binding needs a newer DLPack than most systems have.
dlrand_find_packaged_dlpack(packaged_dlpack)
dlrand_find_python_package(numpy numpy_folder)
find_path(DLPACK_1_INCLUDE_DIR dlpack/dlpack.h HINTS ${packaged_dlpack} "${DLPACK_INCLUDE_DIR}"
          REQUIRED NO_CACHE)
find_path(NUMPY_INCLUDE_DIR numpy/random/bitgen.h HINTS "${numpy_folder}/_core/include" REQUIRED NO_CACHE)

Python_add_library(dlrand_python MODULE WITH_SOABI ${stable_abi}
  src/backend.c src/checks.c src/errors.c src/exchange.c src/fast.c src/fill.c src/key.c
  src/module.c src/numbers.c src/objects.c src/rng.c src/signature.c src/tensor.c src/threads.c
  src/word_stream.c ../xla/cuda_handler.c ../xla/handler.c)
target_include_directories(dlrand_python SYSTEM BEFORE PRIVATE
  "${DLPACK_1_INCLUDE_DIR}" "${NUMPY_INCLUDE_DIR}")
target_link_libraries(dlrand_python PRIVATE dlrand dlrand_build_options)
if(WIN32 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  target_compile_definitions(dlrand_python PRIVATE MS_WIN64=) # Python 3.10 sets it only for MSVC.
endif()
set_target_properties(dlrand_python PROPERTIES
  OUTPUT_NAME _core INSTALL_RPATH "${DLRAND_ORIGIN}/${CMAKE_INSTALL_LIBDIR}")
install(TARGETS dlrand_python LIBRARY DESTINATION .)

# Our headers include DLPack's, which a user of the wheel may lack. It is under Apache-2.0.
set(dlpack_folder "${CMAKE_INSTALL_INCLUDEDIR}/dlpack")
file(GLOB licence "${DLPACK_1_INCLUDE_DIR}/../../apache_tvm_ffi-*.dist-info/licenses/LICENSE")
install(FILES "${DLPACK_1_INCLUDE_DIR}/dlpack/dlpack.h" ${licence} DESTINATION "${dlpack_folder}")
