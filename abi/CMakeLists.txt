find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h DOC "The folder that holds dlpack/dlpack.h")
if(NOT DLPACK_INCLUDE_DIR)
  message(FATAL_ERROR "dlpack/dlpack.h was not found. Run ./dev setup, install DLPack 0.6 or later "
                      "(libdlpack-dev), or set DLPACK_INCLUDE_DIR.")
endif()

# The link lets our own code say <dlrand/abi.h>, as users of an installed tree do.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/include")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/include/dlrand" SYMBOLIC)

add_library(dlrand_abi INTERFACE)
add_library(dlrand::abi ALIAS dlrand_abi)
set_target_properties(dlrand_abi PROPERTIES EXPORT_NAME abi)
target_include_directories(dlrand_abi INTERFACE "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>")
target_include_directories(dlrand_abi SYSTEM INTERFACE "$<BUILD_INTERFACE:${DLPACK_INCLUDE_DIR}>")

install(TARGETS dlrand_abi EXPORT dlrand INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY ./ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/dlrand"
        FILES_MATCHING PATTERN "*.h" PATTERN tests EXCLUDE)

if(DLRAND_TESTS)
  add_subdirectory(tests)
endif()
