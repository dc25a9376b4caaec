# dlrand_add_plugin(NAME SOURCES...) makes the target dlrand_NAME, the file libdlrand_NAME.so. It
# sees the ABI headers but not core, and exports only the entry symbol.
function(dlrand_add_plugin name)
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")
  add_library(dlrand_${name} MODULE ${ARGN})
  target_link_libraries(dlrand_${name} PRIVATE dlrand_abi dlrand_build_options m)
  target_link_options(dlrand_${name} PRIVATE "LINKER:--version-script=${exports}")
  set_property(TARGET dlrand_${name} APPEND PROPERTY LINK_DEPENDS "${exports}")
endfunction()

# The target dlrand_plugins builds every plugin that is installed.
add_custom_target(dlrand_plugins)
function(dlrand_install_plugin name)
  install(TARGETS dlrand_${name} LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
  add_dependencies(dlrand_plugins dlrand_${name})
endfunction()

# For a plugin whose tools are missing.
function(dlrand_skip_plugin name reason)
  if(name IN_LIST DLRAND_REQUIRED_PLUGINS)
    message(FATAL_ERROR "The ${name} plugin is required, but ${reason}.")
  endif()
  message(NOTICE "Skipping the ${name} plugin: ${reason}.")
  if(DLRAND_TESTS)
    dlrand_skip_test(${name} "${reason}")
  endif()
endfunction()
