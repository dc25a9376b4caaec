# dlrand_add_plugin(NAME SOURCES...) makes the target dlrand_NAME, the file libdlrand_NAME.so. It
# sees the ABI headers but not core, and exports only the entry symbol.
function(dlrand_add_plugin name)
  set(exports "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")
  add_library(dlrand_${name} MODULE ${ARGN})
  target_link_libraries(dlrand_${name} PRIVATE dlrand_abi dlrand_build_options m)
  target_link_options(dlrand_${name} PRIVATE "LINKER:--version-script=${exports}")
  set_property(TARGET dlrand_${name} APPEND PROPERTY LINK_DEPENDS "${exports}")
endfunction()
