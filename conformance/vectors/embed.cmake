# cmake -DINPUT=FILE -DOUTPUT=FILE.c -P embed.cmake makes a C array of the file's bytes and a NUL.
file(READ "${INPUT}" hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
file(WRITE "${OUTPUT}" "const unsigned char embedded_vectors[] = {\n${bytes}0};\n")
