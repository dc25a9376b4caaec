# The folders are layers, from the lowest up. Each uses only those before it.
set(sources
  loader/backends.c loader/key_form.c loader/plugins.c loader/table.c
  call/capture.c call/lines.c call/options.c call/scratch.c call/staging.c
  keys/derive.c keys/formats.c keys/gpus.c keys/secret.c
  checks/determinism.c checks/elements.c checks/extremes.c checks/key_reuse.c checks/key_use.c
  checks/limit_laws.c checks/parameters.c checks/rows.c checks/rules.c checks/small_tensors.c
  checks/streams.c checks/tails.c checks/use_tree.c
  rng/claims.c rng/devices.c rng/draw.c rng/rng.c rng/share.c rng/state.c rng/transaction.c
  api/context.c api/draw.c api/keys.c api/samplers.c)

if(DLRAND_STATIC)
  # Every symbol is hidden, so a library that links this one keeps its copy to itself.
  add_library(dlrand STATIC ${sources} loader/built_in.c $<TARGET_OBJECTS:dlrand_system>)
  target_compile_definitions(dlrand PRIVATE DLRAND_API=)
  set_target_properties(dlrand PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  target_link_libraries(dlrand PRIVATE ${DLRAND_SYSTEM_LIBRARIES})
else()
  add_library(dlrand SHARED ${sources} loader/files.c)
  target_link_libraries(dlrand PRIVATE dlrand_system)
  set_target_properties(dlrand PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
  dlrand_export_only(dlrand "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  if(WIN32)
    target_compile_definitions(dlrand PRIVATE "DLRAND_API=__declspec(dllexport)")
  elseif(NOT APPLE)
    # Calls between the library's own functions then skip the PLT.
    target_link_options(dlrand PRIVATE LINKER:-Bsymbolic-functions,--no-undefined-version)
  endif()
  if(NOT PROJECT_IS_TOP_LEVEL)
    add_dependencies(dlrand dlrand_plugins) # Whoever links the library will want to draw.
  endif()
endif()
add_library(dlrand::dlrand ALIAS dlrand)
target_include_directories(dlrand PRIVATE . include .. ../support)
target_include_directories(dlrand ${DLRAND_HEADERS} INTERFACE
                           "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(dlrand PUBLIC dlrand_abi PRIVATE $<BUILD_INTERFACE:dlrand_build_options>)

install(TARGETS dlrand EXPORT dlrand)
install(FILES include/dlrand.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tests/ports EXCLUDE_FROM_ALL)
endif()
if(DLRAND_TESTS)
  add_subdirectory(tests)
endif()
