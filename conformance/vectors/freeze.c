// Prints vectors for the ops named on the command line, to be appended to philox.txt when an op is
// new. No build step or test runs it: lines that are in the file never change.
#include "vectors.h"

#include <inttypes.h>
#include <stdio.h>

static void print_param(const scalar *param) {
  const ref_param *value = &param->value;
  switch (param->kind) {
    case DLRAND_PARAM_INT64: printf(" i:%" PRId64, (int64_t)value->integer); break;
    case DLRAND_PARAM_UINT64: printf(" u:%" PRIu64, (uint64_t)value->integer); break;
    case DLRAND_PARAM_DOUBLE:
      printf(" f:%016" PRIx64, ref_float_to_bits(REF_FLOAT64, value->real));
      break;
    default:
      printf(" s:");
      for (size_t i = 0; i < value->text_size; i++) printf("%02x", (unsigned char)value->text[i]);
  }
}

static void print_vector(const char *name, const frozen_vector *vector) {
  printf("%s %s %s %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIu64 " %" PRIu32, name,
         vector->subject.op->name, ref_type_name(vector->subject.type), vector->stream.key.seed,
         vector->stream.key.offset, vector->stream.counter_xor, vector->index_origin, vector->count,
         vector->params.flags);
  for (int which = 0; which < vector->subject.op->param_count; which++)
    print_param(&vector->params.values[which]);
  char output[VECTOR_OUTPUT_SIZE];
  vector_compute(vector, output);
  printf(" %s\n", output);
}

static void print_pair(pair subject) {
  const param_list list = pair_params(subject);
  const bool indexed = subject.op->draws != DRAWS_NO_INDEX;
  frozen_vector vector = {.subject = subject, .stream = {.key = {42, 0}}, .count = 1};
  if (indexed) vector.count = subject.op->writes_keys ? 4 : 8;
  // Where an op has many types, the edges of its parameters are frozen only in the usual one.
  const bool every_set = subject.type == subject.op->usual_type || subject.op->types == FLOAT_TYPES;
  for (size_t set = 0; set < list.count && (every_set || set < 2); set++) {
    vector.params = list.sets[set];
    if (vector.params.fate == ACCEPTED) print_vector(vector.params.name, &vector);
  }
  if (!indexed) return;
  vector.params = list.sets[0];
  vector.stream.key = (ref_key){0x0123456789abcdef, 0xfffffffeffffff00};
  vector.index_origin = 0x800000003;
  vector.count = 10007;
  print_vector("long", &vector);
}

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    const suite_op *op = op_named(argv[i]);
    if (!op) {
      fprintf(stderr, "the suite has no op named \"%s\"\n", argv[i]);
      return 2;
    }
    printf("\n");
    for (pair subject = first_pair(); subject.op; subject = next_pair(subject))
      if (subject.op == op) print_pair(subject);
  }
  return fflush(stdout) != 0;
}
