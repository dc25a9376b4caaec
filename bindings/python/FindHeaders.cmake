# Finds Python, and the headers that the build dependencies in pyproject.toml bring. It runs before
# abi/, which takes their DLPack if the system has none.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)

function(find_python_package name variable)
  execute_process(OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET
    COMMAND "${Python_EXECUTABLE}" -c
            "import importlib.util as u; print(*u.find_spec('${name}').submodule_search_locations)")
  set(${variable} "${folder}" PARENT_SCOPE)
endfunction()

# Nothing is cached, since pip installs those dependencies afresh for each build.
find_python_package(tvm_ffi tvm_ffi_folder)
find_python_package(numpy numpy_folder)
find_path(DLPACK_1_INCLUDE_DIR dlpack/dlpack.h HINTS "${tvm_ffi_folder}/include" REQUIRED NO_CACHE)
find_path(NUMPY_INCLUDE_DIR numpy/random/bitgen.h HINTS "${numpy_folder}/_core/include" REQUIRED NO_CACHE)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h PATHS "${DLPACK_1_INCLUDE_DIR}" NO_CACHE)
