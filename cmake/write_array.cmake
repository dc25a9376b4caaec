# cmake -DINPUT=FILE -DSYMBOL=NAME -P write_array.cmake writes NAME.c, for dlrand_embed.
file(READ "${INPUT}" hex HEX)
string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
file(WRITE "${SYMBOL}.c" "_Alignas(16) const unsigned char ${SYMBOL}[] = {\n${bytes}0};\n")
