// A probe is an op cut down to a function of one word, so that billions can be tried. The probes
// are built once from the kernel as it is and once from a mutant, and find.c compares the two.
#pragma once

enum { BATCH_BYTES = 4096, PROBED_TRIALS = 47 };

// Turns a batch of words into a batch of values of the same width. Its symbol ends in _32 or _64.
typedef void probe(const void *words, void *values);
