// A plugin of revision 1, for dense vectors of uint32 `bits`. It shares no code with the tree.
#include <dlrand/abi.h>

#include <stdio.h>

struct dlrand_device {
  int unused;
};

static dlrand_status fail(dlrand_error *error, dlrand_status status, const char *message) {
  if (!error) return status;
  error->status = status;
  (void)snprintf(error->message, sizeof error->message, "%s", message);
  return status;
}

// Revision 1's rule for an argument that may have grown.
static int is_readable(const void *argument, size_t known) {
  const uint32_t size = *(const uint32_t *)argument;
  for (size_t i = known; i < size; i++)
    if (((const unsigned char *)argument)[i]) return 0;
  return size >= known;
}

static dlrand_status describe_device(uint32_t index, dlrand_device_info *info,
                                     dlrand_error *error) {
  if (index) return fail(error, DLRAND_NO_DEVICE, "there is only device 0");
  *info = (dlrand_device_info){info->size, 0, {kDLCPU, 0}, "Revision 1"};
  return DLRAND_OK;
}

static dlrand_status open_device(const dlrand_open_args *args, dlrand_device **device,
                                 dlrand_error *error) {
  static dlrand_device only;
  if (!is_readable(args, sizeof *args) || args->flags || args->device_index)
    return fail(error, DLRAND_UNSUPPORTED, "the arguments are not revision 1's");
  *device = &only;
  return DLRAND_OK;
}

static void close_device(dlrand_device *device) {
  (void)device;
}

static const void *find_extension(const char *name, uint32_t revision) {
  (void)name, (void)revision;
  return NULL;
}

static dlrand_support supports(dlrand_device *device, uint32_t op, DLDataType dtype) {
  (void)device;
  const int offered = op == DLRAND_OP_BITS && dtype.code == kDLUInt && dtype.bits == 32;
  return offered ? DLRAND_SUPPORT_EXACT : DLRAND_SUPPORT_NO;
}

static dlrand_status prepare(dlrand_device *device, const dlrand_request *request,
                             uint64_t *scratch_bytes, dlrand_error *error) {
  if (!is_readable(request, sizeof *request) || request->flags || request->reserved)
    return fail(error, DLRAND_UNSUPPORTED, "the request is not revision 1's");
  const DLTensor *out = request->out;
  if (!supports(device, request->op, out->dtype) || out->ndim != 1 || out->strides ||
      request->key_batch || request->counter_xor ||
      (request->index_strides && *request->index_strides != 1))
    return fail(error, DLRAND_UNSUPPORTED, "only dense vectors of uint32 bits are offered");
  *scratch_bytes = 0;
  return DLRAND_OK;
}

static uint32_t word_at(const dlrand_key *key, uint64_t index) {
  const uint64_t counter = key->words.u64[1] + index / 4;
  uint32_t x[4] = {(uint32_t)counter, (uint32_t)(counter >> 32), 0, 0};
  for (uint32_t round = 0; round < 10; round++) {
    const uint64_t p = (uint64_t)0xD2511F53 * x[0], q = (uint64_t)0xCD9E8D57 * x[2];
    x[0] = (uint32_t)(q >> 32) ^ x[1] ^ (key->words.u32[0] + round * 0x9E3779B9);
    x[1] = (uint32_t)q;
    x[2] = (uint32_t)(p >> 32) ^ x[3] ^ (key->words.u32[1] + round * 0xBB67AE85);
    x[3] = (uint32_t)p;
  }
  return x[index % 4];
}

static dlrand_status generate(dlrand_device *device, const dlrand_request *request,
                              dlrand_error *error) {
  uint64_t scratch_bytes = 0;
  const dlrand_status status = prepare(device, request, &scratch_bytes, error);
  if (status != DLRAND_OK) return status;
  uint32_t *words = (uint32_t *)((char *)request->out->data + request->out->byte_offset);
  for (int64_t i = 0; i < request->out->shape[0]; i++)
    words[i] = word_at(&request->key, request->index_origin + (uint64_t)i);
  return DLRAND_OK;
}

const dlrand_plugin *dlrand_plugin_entry(uint32_t host_revision) {
  (void)host_revision;
  // By position, as a compiled plugin has them.
  static const dlrand_generator philox = {sizeof philox, 0,       {"philox", 64, 2, {{0}}},
                                          supports,      prepare, generate};
  static const dlrand_generator *const generators[] = {&philox, NULL};
  static const dlrand_plugin plugin = {sizeof plugin, DLRAND_ABI_REVISION, "revision1",
                                       "1",           generators,          describe_device,
                                       open_device,   close_device,        find_extension};
  return &plugin;
}
