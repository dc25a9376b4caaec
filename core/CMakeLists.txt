add_library(dlrand SHARED
  backends.c capture.c checks.c claims.c context.c default_rng.c draw.c elements.c extremes.c
  key_form.c key_reuse.c key_use.c keys.c limit_laws.c lines.c parameters.c plugins.c rng.c
  rng_draw.c rng_share.c rng_state.c rows.c rules.c samplers.c scratch.c staging.c streams.c
  system.c tails.c use_tree.c)
add_library(dlrand::dlrand ALIAS dlrand)
target_include_directories(dlrand PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(dlrand PUBLIC dlrand_abi PRIVATE dlrand_build_options ${CMAKE_DL_LIBS} m)
# Calls between the library's own functions then skip the PLT.
target_link_options(dlrand PRIVATE LINKER:-Bsymbolic-functions)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(dlrand PRIVATE "LINKER:--version-script=${exports},--no-undefined-version")
set_target_properties(dlrand PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 LINK_DEPENDS "${exports}")
if(NOT PROJECT_IS_TOP_LEVEL)
  add_dependencies(dlrand dlrand_plugins) # Whoever links the library will want to draw.
endif()

install(TARGETS dlrand EXPORT dlrand LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(FILES include/dlrand.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

if(DLRAND_TESTS)
  add_subdirectory(tests)
endif()
