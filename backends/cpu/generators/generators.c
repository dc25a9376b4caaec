// An instruction set's one entry. A generator that has no descriptor fails to link.
#include "generator.h"

#include <dlrand/generators.h>

#define DECLARE(ID, name) extern const struct generator ISA_SYMBOL(name##_generator);
DLRAND_EACH_GENERATOR(DECLARE)

#define LIST(ID, name) &ISA_SYMBOL(name##_generator),
const struct generator *const ISA_SYMBOL(generators)[] = {DLRAND_EACH_GENERATOR(LIST)};
