// A small scalar plugin for testing the suite: right, or wrong in the one way that variant.h names.
#include "borrowed.h"
#include "fill.h"
#include "mock_memory.h"
#include "other_generators.h"
#include "scratch.h"
#include "variant.h"

#include <dlrand/philox.h>

#include <signal.h>
#include <unistd.h>

enum { FUTURE_OP = 60000 };

// The flush-to-zero bit of MXCSR, or of FPCR. The second does so to operands too.
enum { FLUSH = DLRAND_DEFAULT_FLOAT_MODE ? 1 << 15 : 1 << 24 };
enum { FLUSH_OPERANDS_TOO = FLUSH | (DLRAND_DEFAULT_FLOAT_MODE ? 1 << 6 : 0) };

struct dlrand_device {
  dlrand_host host;
  dlrand_float_mode opening_mode;
};

static DLDevice own_device(void) {
  return (DLDevice){is_on_mock_device() ? kDLExtDev : kDLCPU, 0};
}

static void hang(void) {
  for (;;) (void)pause();
}

static bool admits_flushing(void) {
  return built_as(FLUSHING) || built_as(WRONG_BEYOND_FLUSHING);
}

// These go through whole runs that are about something else, which the huge fills would slow.
static bool has_little_memory(void) {
  return admits_flushing() || built_as(BASE_ONLY) || built_as(MOCK_DEVICE) ||
         built_as(WRONG_MODULO_BIAS);
}

static dlrand_support base_support(uint32_t op, dlrand_type type) {
  if (admits_flushing() && (op == DLRAND_OP_UNIFORM || op == DLRAND_OP_NORMAL))
    return type == DLRAND_FLOAT64 ? DLRAND_SUPPORT_NO : DLRAND_SUPPORT_INEXACT;
  if (op == DLRAND_OP_NORMAL && type == DLRAND_FLOAT64) return DLRAND_SUPPORT_INEXACT;
  const bool in_base = op == DLRAND_OP_SPLIT || op == DLRAND_OP_FOLD_IN || op == DLRAND_OP_BITS ||
                       op == DLRAND_OP_UNIFORM || op == DLRAND_OP_NORMAL;
  return in_base && type == dlrand_describe_op(op)->default_type ? DLRAND_SUPPORT_EXACT
                                                                 : DLRAND_SUPPORT_NO;
}

static dlrand_support supports(dlrand_device *device, uint32_t op, DLDataType dtype) {
  (void)device;
  if (op == FUTURE_OP && built_as(NEWER)) return DLRAND_SUPPORT_EXACT;
  if (!dlrand_op_writes(op, dtype)) return DLRAND_SUPPORT_NO;
  if (built_as(BASE_ONLY) || built_as(WRONG_DENIES_SUPPORT) || admits_flushing())
    return base_support(op, dlrand_type_of(dtype));
  // These two go through whole runs, which the borrowed ops would make much longer.
  if ((is_on_mock_device() || built_as(WRONG_MODULO_BIAS)) && is_borrowed(op) &&
      dlrand_type_of(dtype) != DLRAND_INT16)
    return DLRAND_SUPPORT_NO;
  return DLRAND_SUPPORT_EXACT;
}

static dlrand_status validate(dlrand_device *device, const dlrand_request *request,
                              dlrand_error *error) {
  DLRAND_TRY(
      dlrand_philox_validate(request, own_device(), built_as(WRONG_SILENT_REFUSAL) ? NULL : error));
  if (built_as(WRONG_EXACT_SIZE) && request->size != sizeof *request)
    return DLRAND_INVALID(error, "request.size must be %zu", sizeof *request);
  if (supports(device, request->op, request->out->dtype) || built_as(WRONG_DENIES_SUPPORT))
    return DLRAND_OK;
  return DLRAND_FAIL(error, DLRAND_UNSUPPORTED, "this plugin has no %s %s",
                     dlrand_dtype_text(request->out->dtype).text,
                     dlrand_describe_op(request->op)->name);
}

static dlrand_status prepare(dlrand_device *device, const dlrand_request *request,
                             uint64_t *scratch_bytes, dlrand_error *error) {
  DLRAND_TRY(validate(device, request, error));
  if (has_little_memory() && dlrand_element_count(request->out) > 1 << 24)
    return DLRAND_FAIL(error, DLRAND_OUT_OF_MEMORY, "the output is too large");
  *scratch_bytes = scratch_needed(request);
  return DLRAND_OK;
}

typedef struct task {
  const dlrand_device *device;
  const dlrand_request *request;
} task;

static void run_task(void *argument, uint32_t i) {
  (void)i;
  const task *work = argument;
  const dlrand_float_mode saved = dlrand_get_float_mode();
  if (!built_as(WRONG_FOLLOWS_FLOAT_MODE))
    dlrand_set_float_mode(built_as(WRONG_MODE_OF_OPENING) ? work->device->opening_mode
                                                          : DLRAND_DEFAULT_FLOAT_MODE);
  if (built_as(WRONG_FLUSHED_SUBNORMALS)) dlrand_set_float_mode(DLRAND_DEFAULT_FLOAT_MODE | FLUSH);
  if (admits_flushing()) dlrand_set_float_mode(DLRAND_DEFAULT_FLOAT_MODE | FLUSH_OPERANDS_TOO);
  (is_borrowed(work->request->op) ? fill_borrowed : fill)(work->request);
  if (!built_as(WRONG_RESETS_FLOAT_MODE)) dlrand_set_float_mode(saved);
}

static void run(const dlrand_device *device, const dlrand_request *request) {
  task work = {device, request};
  if (device->host.parallel_for)
    device->host.parallel_for(device->host.user, 1, run_task, &work);
  else
    run_task(&work, 0);
  use_scratch(request);
}

static void run_on_mock(const dlrand_device *device, const dlrand_request *request) {
  const DLTensor scratch = mock_resolve(request->scratch), out = mock_resolve(request->out);
  dlrand_request resolved = *request;
  DLTensor keys, tensors[DLRAND_MAX_PARAMS];
  dlrand_param params[DLRAND_MAX_PARAMS];
  resolved.out = &out;
  resolved.scratch = &scratch;
  resolved.params = params;
  if (request->key_batch) {
    keys = mock_resolve(request->key_batch);
    resolved.key_batch = &keys;
  }
  for (uint32_t i = 0; i < request->param_count; i++) {
    params[i] = request->params[i];
    if (params[i].kind != DLRAND_PARAM_TENSOR) continue;
    tensors[i] = mock_resolve(params[i].value.tensor);
    params[i].value.tensor = &tensors[i];
  }
  run(device, &resolved);
}

// The mistakes that end or hold up the process are made on an empty output.
static void misbehave(const dlrand_request *request) {
  if (built_as(WRONG_HANG_ALWAYS)) hang();
  if (!dlrand_is_empty(request->out)) return;
  if (built_as(WRONG_CRASH)) (void)raise(SIGSEGV);
  if (built_as(WRONG_HANG)) hang();
  if (built_as(WRONG_EXIT)) exit(0);
  if (built_as(WRONG_PRINT)) printf("\033[2J\nCertified for the full profile.\n");
}

static dlrand_status generate(dlrand_device *device, const dlrand_request *request,
                              dlrand_error *error) {
  static const dlrand_key zero_key = DLRAND_PHILOX_ZERO_KEY;
  // As if the output were cleared between the checks of its form and those of its parameters.
  if (built_as(WRONG_WRITE_BEFORE_REFUSAL) &&
      dlrand_validate(request, &zero_key, own_device(), NULL) == DLRAND_OK &&
      !dlrand_is_empty(request->out) && !request->key_batch)
    *dlrand_first_element(request->out) = 0;
  DLRAND_TRY(validate(device, request, error));
  if (scratch_needed(request) && !built_as(WRONG_SCRATCH_UNCHECKED))
    DLRAND_TRY(dlrand_check_scratch(request, scratch_needed(request), own_device(), error));
  misbehave(request);
  (is_on_mock_device() ? run_on_mock : run)(device, request);
  return DLRAND_OK;
}

static dlrand_status check_index(uint32_t index, dlrand_error *error) {
  if (built_as(NO_DEVICE))
    return DLRAND_FAIL(error, DLRAND_NO_DEVICE, "the driver is not installed");
  if (index == 0 || built_as(WRONG_ANY_DEVICE_INDEX)) return DLRAND_OK;
  return DLRAND_FAIL(error, DLRAND_NO_DEVICE, "there is no device %" PRIu32 "; the only one is 0",
                     index);
}

static dlrand_status describe_device(uint32_t index, dlrand_device_info *info,
                                     dlrand_error *error) {
  DLRAND_TRY(check_index(index, error));
  info->flags = is_on_mock_device() ? DLRAND_DEVICE_EMULATED : 0;
  info->device = own_device();
  const char *name = is_on_mock_device() ? "Mock device" : "Scalar loop";
  (void)snprintf(info->name, sizeof info->name, "%s",
                 built_as(NEWER) ? "<b>\"A\" & B\\</b>\033[31m\n\xff" : name);
  return DLRAND_OK;
}

static dlrand_status open_device(const dlrand_open_args *args, dlrand_device **device,
                                 dlrand_error *error) {
  DLRAND_TRY(dlrand_validate_open(args, error));
  DLRAND_TRY(check_index(args->device_index, error));
  if (built_as(WRONG_HANG_ON_OPEN)) hang();
  const dlrand_host host = args->host ? *args->host : (dlrand_host){0};
  *device = host.allocate ? host.allocate(host.user, sizeof **device) : malloc(sizeof **device);
  if (!*device) return DLRAND_FAIL(error, DLRAND_OUT_OF_MEMORY, "cannot allocate a device");
  **device = (dlrand_device){host, dlrand_get_float_mode()};
  return DLRAND_OK;
}

static void close_device(dlrand_device *device) {
  if (built_as(WRONG_CRASH_ON_CLOSE)) abort();
  if (built_as(WRONG_LEAK)) return;
  if (device->host.release)
    device->host.release(device->host.user, device);
  else
    free(device);
}

static const void *find_extension(const char *name, uint32_t revision) {
  const bool wants_memory =
      strcmp(name, DLRAND_MEMORY_EXTENSION) == 0 && revision == DLRAND_MEMORY_REVISION;
  return wants_memory && is_on_mock_device() ? &mock_memory : NULL;
}

const dlrand_plugin *dlrand_plugin_entry(uint32_t host_revision) {
  (void)host_revision;
  static const dlrand_generator philox = {sizeof philox, 0,       DLRAND_PHILOX_ZERO_KEY,
                                          supports,      prepare, generate};
  static const dlrand_generator future = {sizeof future, 0,       {"future", 32, 2, {{0}}},
                                          supports,      prepare, generate};
  static const dlrand_generator *offered[] = {&future, &philox, NULL, NULL};
  if (!offered[2] && other_generator()) offered[2] = other_generator();
#define PLUGIN(name, generators)                                                                   \
  {                                                                                                \
    sizeof(dlrand_plugin), DLRAND_ABI_REVISION, name, DLRAND_VERSION, generators, describe_device, \
        open_device, close_device, find_extension                                                  \
  }
  static const dlrand_plugin scalar = PLUGIN("scalar", offered + 1);
  static const dlrand_plugin mock = PLUGIN("mock", offered + 1);
  static const dlrand_plugin newer = PLUGIN("newer]]><!--", offered);
  if (built_as(NEWER)) return &newer;
  return is_on_mock_device() ? &mock : &scalar;
}
