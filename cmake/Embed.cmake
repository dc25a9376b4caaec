# dlrand_embed(SYMBOL FILE) generates SYMBOL.c, an array of the file's bytes and then a NUL.
function(dlrand_embed symbol file)
  set(script "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/write_array.cmake")
  add_custom_command(OUTPUT ${symbol}.c
    COMMAND "${CMAKE_COMMAND}" "-DINPUT=${file}" -DSYMBOL=${symbol} -P "${script}"
    DEPENDS "${file}" "${script}" VERBATIM)
endfunction()
