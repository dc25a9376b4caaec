// Prints vectors for the generator and then the ops named on the command line, to be appended to
// its file when an op is new. No build step or test runs it: lines that are in the file never
// change.
#include "vectors.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

// A tensor's bytes repeat after this many elements, which fit in a vector in any type.
enum { MOST_ELEMENTS = 61 };

static void print_bytes(const ref_param *value) {
  for (size_t i = 0; i < value->text_size; i++) printf("%02x", (unsigned char)value->text[i]);
}

static void print_param(const param_value *param, param_role role) {
  const ref_param *value = &param->value;
  switch (param->kind) {
    case DLRAND_PARAM_INT64: printf(" i:%" PRId64, (int64_t)value->integer); break;
    case DLRAND_PARAM_UINT64: printf(" u:%" PRIu64, (uint64_t)value->integer); break;
    case DLRAND_PARAM_DOUBLE:
      printf(" f:%016" PRIx64, ref_float_to_bits(REF_FLOAT64, value->real));
      break;
    case DLRAND_PARAM_NONE: printf(" none"); break;
    case DLRAND_PARAM_TENSOR:
      printf(" t:%s:%" PRId64, ref_type_name(param->entries.type), param->entries.length);
      if (role == PARAM_MATRIX) printf("x%" PRId64, param->entries.length);
      printf(":");
      print_bytes(value);
      break;
    default: printf(" s:"); print_bytes(value);
  }
}

// Turns the recipes of the tensor parameters into bytes.
static void spell_out_tensors(frozen_vector *vector) {
  trial attempt;
  trial_start_at(&attempt, vector->subject, &vector->params,
                 &(layout){SHAPE((int64_t)vector->count)});
  for (int which = 0; which < vector->subject.op->param_count; which++) {
    const ref_tensor *tensor = &attempt.model.tensors[which];
    if (!tensor->memory) continue;
    const int64_t count = ref_element_count(tensor);
    const size_t size =
        (size_t)(count < MOST_ELEMENTS ? count : MOST_ELEMENTS) * ref_type_size(tensor->type);
    memcpy(vector->bytes[which], tensor->memory + tensor->byte_offset, size);
    param_value *param = &vector->params.values[which];
    param->value = (ref_param){.text = vector->bytes[which], .text_size = size};
    param->entries = (recipe){.length = tensor->shape[0], .type = tensor->type};
  }
  trial_free(&attempt);
}

static void print_vector(const char *name, frozen_vector copy) {
  const frozen_vector *vector = &copy;
  spell_out_tensors(&copy);
  if (vector->subject.op->method) printf("%s-", vector->subject.op->method);
  printf("%s %s %s %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIu64 " %" PRIu32, name,
         vector->subject.op->name, ref_type_name(vector->subject.type), vector->stream.key.seed,
         vector->stream.key.offset, vector->stream.counter_xor, vector->index_origin, vector->count,
         vector->params.flags);
  for (int which = 0; which < vector->subject.op->param_count; which++)
    print_param(&vector->params.values[which], vector->subject.op->roles[which]);
  char output[VECTOR_OUTPUT_SIZE];
  vector_compute(vector, output);
  printf(" %s\n", output);
}

enum { SHORT_ROW = 7, LONG_ROW = 10007 };

// For the other generators, whose reference is slower. It is past the first round of a sort.
enum { MODERATE_ROW = 2003 };

static int64_t long_row(const suite_op *op) {
  return op->generator == PHILOX ? LONG_ROW : MODERATE_ROW;
}

static bool has_any_length(const suite_op *op) {
  return has_role(op, PARAM_ROW) && !op->writes_components;
}

// The counter carries inside xla's run, and the words run out inside mt19937's.
static void fit_to_generator(frozen_vector *vector) {
  const suite_op *op = vector->subject.op;
  if (op->generator == PHILOX) return;
  uint64_t *offset = &vector->stream.key.offset;
  *offset = op->generator == MT19937 ? 601 : 0;
  if (op->generator == XLA)
    *offset -= vector->index_origin / (uint64_t)pair_lanes(vector->subject) + 256;
  if (op->generator == MT19937) vector->index_origin = 0;
  if (op->reads_run_length) vector->index_origin = 1000;
  if (op->draws_for_each_class) vector->count = 3;
  if (op->limits_index && op->scalar_only && !has_role(op, PARAM_ROW) &&
      holds_classes(vector->subject, long_row(op)))
    vector->params.values[0] = integer_scalar(long_row(op));
}

static void print_long_vector(frozen_vector vector) {
  const suite_op *op = vector.subject.op;
  vector.params = usual_params(vector.subject);
  vector.stream.key = (ref_key){0x0123456789abcdef, 0xfffffffeffffff00};
  vector.index_origin = op->limits_index ? 3 : 0x800000003;
  vector.count = op->writes_components ? 1009 : (uint64_t)long_row(op);
  fit_to_generator(&vector);
  if (has_role(op, PARAM_SHUFFLED) ||
      (has_any_length(op) && holds_classes(vector.subject, long_row(op))))
    set_row_length(vector.subject, &vector.params, long_row(op));
  const uint64_t room = index_limit(vector.subject, &vector.params) - vector.index_origin;
  if (vector.count > room) vector.count = room;
  print_vector("long", vector);
}

static ref_key key_42(generator_id generator) {
  return op_with_code(generator, DLRAND_OP_KEY)
      ->reference(&(ref_element){.params = {{.integer = 42}}})
      .key;
}

// The edges of the parameters are frozen in the usual type, and for floats also in float64.
static void print_pair(pair subject) {
  const suite_op *op = subject.op;
  const param_list list = pair_params(subject);
  const bool indexed = op->draws != DRAWS_NO_INDEX;
  const bool every_set =
      is_usual(subject) || (op->types == FLOAT_TYPES && subject.type == REF_FLOAT64);
  frozen_vector vector = {.subject = subject, .stream = {.key = key_42(op->generator)}};
  for (size_t set = 0; set < list.count && (every_set || set < 1); set++) {
    vector.params = list.sets[set];
    if (is_refused(&vector.params)) continue;
    if (has_any_length(op) && row_length(subject, &vector.params) == row_length(subject, list.sets))
      set_row_length(subject, &vector.params, SHORT_ROW);
    vector.count = !indexed ? 1 : op->writes_components ? 2 : op->writes_keys ? 4 : 8;
    const uint64_t limit = index_limit(subject, &vector.params);
    if (vector.count > limit || (op->limits_index && op->generator == MT19937))
      vector.count = limit;
    print_vector(vector.params.name, vector);
  }
  if (indexed) print_long_vector(vector);
}

int main(int argc, char **argv) {
  const generator_id generator = argc > 1 ? generator_named(argv[1]) : GENERATOR_COUNT;
  if (generator == GENERATOR_COUNT) {
    fprintf(stderr, "usage: dlrand_freeze_vectors GENERATOR OP...\n");
    return 2;
  }
  for (int i = 2; i < argc; i++) {
    const suite_op *op = op_named(generator, argv[i]);
    if (!op) {
      fprintf(stderr, "%s has no op named \"%s\"\n", argv[1], argv[i]);
      return 2;
    }
    printf("\n");
    for (pair subject = first_pair(generator); subject.op; subject = next_subject(subject))
      if (subject.op->code == op->code) print_pair(subject);
  }
  return fflush(stdout) != 0;
}
