// dlrand draw: from its arguments to a drawing.
#include "command.h"
#include "stream.h"

#include "support/output_file.h"

#include <dlrand/error.h>

#include <unistd.h>

typedef struct draw_options {
  const char *seed, *key, *generator, *backend, *dtype, *inclusive;
  const char *shape, *global_shape, *offset, *format, *output;
} draw_options;

static bool read_param(const dlrand_param_info *info, const char *text, dlrand_param *param) {
  const dlrand_param_class accepts = dlrand_describe_kind(info->kind)->accepts;
  if (info->kind == DLRAND_KIND_SETTING) {
    static const char *const words[] = {"0", "1", "false", "true", NULL};
    int chosen = 0;
    const bool known = parse_choice(info->name, text, words, &chosen);
    *param = dlrand_int(chosen % 2);
    return known;
  }
  if (accepts == DLRAND_INTEGER_PARAM) return parse_integer(info->name, text, param);
  *param =
      accepts == DLRAND_STRING_PARAM ? dlrand_string(text, (uint32_t)strlen(text)) : dlrand_real(0);
  return accepts == DLRAND_STRING_PARAM || parse_real(info->name, text, &param->value.f64);
}

// The first parameter that a command line cannot give, or NULL.
static const char *needed_tensor(const dlrand_op_info *op) {
  for (uint32_t i = 0; i < op->param_count; i++)
    if (dlrand_param_kind(op, i)->forms == DLRAND_AS_TENSOR) return op->params[i].name;
  return NULL;
}

static bool is_typed(const dlrand_op_info *op, uint32_t param) {
  return dlrand_param_kind(op, param)->forms & DLRAND_AS_SCALAR;
}

// Files a NAME=VALUE operand under its parameter.
static bool match_param(const dlrand_op_info *op, const char *operand, const char **texts) {
  const size_t length = strcspn(operand, "=");
  char names[128] = "none";
  size_t used = 0;
  for (uint32_t i = 0; i < op->param_count; i++) {
    const char *name = op->params[i].name;
    if (operand[length] && strncmp(name, operand, length) == 0 && !name[length]) {
      if (!is_typed(op, i)) return complain("%s is a tensor, which only the library takes", name);
      if (texts[i]) return complain("%s is given twice", name);
      texts[i] = operand + length + 1;
      return true;
    }
    if (is_typed(op, i))
      used += (size_t)snprintf(names + used, sizeof names - used, "%s%s=", used ? ", " : "", name);
  }
  return complain("\"%s\" is not a parameter of %s, which has %s", operand, op->name, names);
}

static bool read_params(const command_line *given, const draw_options *options, drawing *what) {
  const dlrand_op_info *op = what->op;
  const char *texts[DLRAND_MAX_PARAMS] = {op->op == DLRAND_OP_KEY ? options->seed : NULL};
  for (int i = 1; i < given->operand_count; i++)
    if (!match_param(op, given->operands[i], texts)) return false;
  for (uint32_t i = 0; i < op->param_count; i++) {
    what->params[i] = dlrand_none();
    if (!is_typed(op, i)) continue;
    const char *text = texts[i] ? texts[i] : op->params[i].usual;
    if (!text) return complain("%s needs %s=VALUE", op->name, op->params[i].name);
    if (!read_param(&op->params[i], text, &what->params[i])) return false;
  }
  what->flags = options->inclusive ? DLRAND_INCLUSIVE_HIGH : 0;
  return !(what->flags & ~op->flags) || complain("--inclusive does not apply to %s", op->name);
}

// A permutation is one axis of n, unless the options say otherwise.
static bool read_box(const draw_options *options, drawing *what) {
  const bool has_length = what->op->op == DLRAND_OP_PERMUTATION && what->params[0].value.i64 >= 0;
  const axis_list whole = {.rank = has_length, .at = {what->params[0].value.i64}};
  if (!options->shape && !what->op->writes_keys && !has_length)
    return complain("give a --shape, such as 7,8");
  if (options->offset && !options->global_shape && !has_length)
    return complain("--offset needs --global-shape");
  what->shape = whole;
  if (options->shape && !parse_extents("--shape", options->shape, &what->shape)) return false;
  what->global_shape = options->offset ? whole : what->shape;
  what->offset = (axis_list){.rank = what->shape.rank};
  if ((options->global_shape &&
       !parse_extents("--global-shape", options->global_shape, &what->global_shape)) ||
      (options->offset && !parse_extents("--offset", options->offset, &what->offset)))
    return false;
  const int rank = what->shape.rank;
  if (what->global_shape.rank != rank || what->offset.rank != rank)
    return complain("--shape has %d axes, so --global-shape and --offset must too", rank);
  for (int axis = 0; axis < rank; axis++)
    if (what->offset.at[axis] > what->global_shape.at[axis] - what->shape.at[axis])
      return complain("--shape %s at --offset %s lies outside --global-shape %s",
                      dlrand_list_text(what->shape.at, rank).text,
                      dlrand_list_text(what->offset.at, rank).text,
                      dlrand_list_text(what->global_shape.at, rank).text);
  return true;
}

static bool has_npy_suffix(const char *path) {
  const char *suffix = path ? strrchr(path, '.') : NULL;
  return suffix && strcmp(suffix, ".npy") == 0;
}

static bool read_format(const draw_options *options, const dlrand_op_info *op, writer *out) {
  static const char *const names[] = {"text", "raw", "npy", NULL};
  int format = has_npy_suffix(options->output) ? FORMAT_NPY : FORMAT_TEXT;
  out->type = op->usual_type;
  if ((options->format && !parse_choice("--format", options->format, names, &format)) ||
      (options->dtype && !parse_type(options->dtype, &out->type)))
    return false;
  out->format = (file_format)format;
  if (!dlrand_type_in(out->type, op->types))
    return complain("--dtype is %s, but %s writes %s", dlrand_type_name(out->type), op->name,
                    dlrand_types_text(op->types).text);
  if (format == FORMAT_NPY && out->type == DLRAND_BFLOAT16)
    return complain("NumPy has no bfloat16; use --format raw, or another --dtype");
  if (format != FORMAT_TEXT && !options->output && isatty(STDOUT_FILENO))
    return complain("--format %s is binary; use -o FILE or a pipe", names[format]);
  return true;
}

static dlrand_status find_key(dlrand_context *context, const draw_options *options, uint64_t seed,
                              dlrand_key *key, dlrand_error *error) {
  if (!options->key) return dlrand_make_key(context, options->generator, seed, key, error);
  DLRAND_TRY(dlrand_key_from_text(options->key, key, error));
  if (!options->generator || strcmp(options->generator, key->generator) == 0) return DLRAND_OK;
  return DLRAND_INVALID(error, "--generator is \"%.64s\", but --key is for %s", options->generator,
                        key->generator);
}

static int write_drawing(dlrand_context *context, const dlrand_backend *backend,
                         const drawing *what, writer *out, const char *path) {
  output_file file;
  if (!output_open(&file, path)) return EXIT_FAILED;
  out->stream = file.stream;
  dlrand_error error = DLRAND_ERROR_INIT;
  const dlrand_status status = is_sequence(what)
                                   ? stream_sequence(context, backend, what, out, &error)
                                   : stream_drawing(context, backend, what, out, &error);
  if (status == DLRAND_OK) return output_commit(&file) ? 0 : EXIT_FAILED;
  output_discard(&file);
  return report_error(&error);
}

static bool read_drawing(command_line *given, draw_options *options, drawing *what, writer *out) {
  const option known[] = {{"--seed", &options->seed, false},
                          {"--key", &options->key, false},
                          {"--generator", &options->generator, false},
                          {"--backend", &options->backend, false},
                          {"--dtype", &options->dtype, false},
                          {"--inclusive", &options->inclusive, true},
                          {"--shape", &options->shape, false},
                          {"--global-shape", &options->global_shape, false},
                          {"--offset", &options->offset, false},
                          {"--format", &options->format, false},
                          {"-o", &options->output, false},
                          {"--output", &options->output, false},
                          {0}};
  if (!read_options(given, known, MOST_OPERANDS)) return false;
  if (!given->operand_count)
    return complain("name an op, as in: dlrand draw normal --seed 42 --shape 7,8");
  if (!parse_op(given->operands[0], &what->op)) return false;
  if (needed_tensor(what->op))
    return complain("%s takes the tensor %s, so only the library offers it", what->op->name,
                    needed_tensor(what->op));
  if (!options->seed == !options->key) return complain("give either --seed N or --key TEXT");
  out->shape = &what->shape;
  out->form = what->op->writes_keys ? &what->key : NULL;
  return read_params(given, options, what) && read_box(options, what) &&
         read_format(options, what->op, out);
}

static int run(command_line *given) {
  draw_options options = {0};
  drawing what = {0};
  writer out = {0};
  dlrand_param seed = {0};
  if (!read_drawing(given, &options, &what, &out) ||
      (options.seed && !parse_integer("--seed", options.seed, &seed)))
    return EXIT_USAGE;
  dlrand_error error = DLRAND_ERROR_INIT;
  dlrand_context *context = NULL;
  const dlrand_backend *backend = NULL;
  const bool failed = dlrand_open(NULL, &context, &error) ||
                      find_key(context, &options, seed.value.u64, &what.key, &error) ||
                      dlrand_open_backend(context, options.backend ? options.backend : "cpu", NULL,
                                          &backend, &error);
  if (out.form && !options.dtype && what.key.word_bits == 32) out.type = DLRAND_UINT32;
  const int status =
      failed ? report_error(&error) : write_drawing(context, backend, &what, &out, options.output);
  dlrand_close_backend(backend);
  dlrand_close(context);
  return status;
}

static void list_ops(void) {
  printf("\nOps, with their default dtype and their parameters. Those that write keys need no "
         "--shape.\n");
  const dlrand_op_info *op = NULL;
  for (uint32_t code = 1; (op = dlrand_describe_op(code)); code++) {
    if (needed_tensor(op)) continue;
    printf("  %-18s%-*s", op->name, op->param_count ? 8 : 0,
           op->writes_keys ? "keys" : dlrand_type_name(op->usual_type));
    for (uint32_t i = 0; i < op->param_count; i++)
      if (is_typed(op, i))
        printf(" %s=%s", op->params[i].name, op->params[i].usual ? op->params[i].usual : "...");
    printf("\n");
  }
}

const command DRAW_COMMAND = {
    "draw", "write random values or keys",
    "Usage: dlrand draw OP (--seed N | --key TEXT) --shape 7,8 [NAME=VALUE ...] [OPTION ...]\n"
    "\n"
    "Options:\n"
    "  --dtype NAME             such as float64, bfloat16 or uint8; dlrand list has them all\n"
    "  --inclusive              randint may return high\n"
    "  --global-shape 7,30      draw a shard of a tensor of this shape,\n"
    "  --offset 0,8             starting here\n"
    "  --generator NAME         philox (default), threefry, nx, xla or mt19937\n"
    "  --backend NAME|PATH      default cpu; add :N for another device\n"
    "  --format text|raw|npy    default text, or npy for a FILE that ends in .npy\n"
    "  -o, --output FILE        appears only once it is whole; default standard output\n",
    run, list_ops};
