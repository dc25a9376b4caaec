#include "extremes.h"
#include "lines.h"

#include <dlrand/kernel/portable.h>
#include <dlrand/parallel.h>
#include <dlrand/validate_tensor.h>

enum { PIECE_BYTES = 1 << 20, MOST_PIECES = 64 };

// One core has too few reads in flight on one stream to use its share of the memory's speed.
enum { STREAMS = 4, CACHE_LINE = 64 };

// Elements are compared as signed integers, once an unsigned one has its top bit flipped and a
// negative float its other bits. That map is its own inverse, and the loop vectorises.
#define DEFINE_SCAN(bits)                                                                          \
  DLRAND_FN int##bits##_t order##bits(int##bits##_t x, DLDataType dtype) {                         \
    const int##bits##_t top = dtype.code == kDLUInt ? INT##bits##_MIN : 0;                         \
    const int##bits##_t rest = dtype.code > kDLUInt ? INT##bits##_MAX : 0;                         \
    return (int##bits##_t)(x ^ top ^ (x < 0 ? rest : 0));                                          \
  }                                                                                                \
  DLRAND_FN extremes scan##bits(tensor_line line, int64_t step) {                                  \
    int##bits##_t least = INT##bits##_MAX, greatest = INT##bits##_MIN, x = 0;                      \
    for (int64_t i = 0; i < line.length; i++) {                                                    \
      memcpy(&x, line.first + i * step, sizeof x);                                                 \
      x = order##bits(x, line.dtype);                                                              \
      if (x < least) least = x;                                                                    \
      if (x > greatest) greatest = x;                                                              \
    }                                                                                              \
    return (extremes){(uint##bits##_t)order##bits(least, line.dtype),                              \
                      (uint##bits##_t)order##bits(greatest, line.dtype)};                          \
  }                                                                                                \
  /* For 16 cache lines or more. The streams overlap a little, and so need no tail. */             \
  DLRAND_FN extremes scan_dense##bits(tensor_line line) {                                          \
    enum { BYTES = (bits) / 8, LANES = CACHE_LINE / BYTES };                                       \
    const int64_t each = (line.length / STREAMS / LANES + 1) * LANES;                              \
    int##bits##_t ends[2][LANES], x = 0;                                                           \
    for (int i = 0; i < LANES; i++) ends[0][i] = INT##bits##_MAX, ends[1][i] = INT##bits##_MIN;    \
    for (int64_t start = 0; start < each; start += LANES)                                          \
      for (int s = 0; s < STREAMS; s++) {                                                          \
        const int64_t first = start + (s < STREAMS - 1 ? s * each : line.length - each);           \
        _Pragma("GCC unroll 1") for (int i = 0; i < LANES; i++) {                                  \
          memcpy(&x, line.first + (first + i) * BYTES, BYTES);                                     \
          x = order##bits(x, line.dtype);                                                          \
          ends[0][i] = x < ends[0][i] ? x : ends[0][i];                                            \
          ends[1][i] = x > ends[1][i] ? x : ends[1][i];                                            \
        }                                                                                          \
      }                                                                                            \
    for (int i = 0; i < 2 * LANES; i++)                                                            \
      ends[i % 2][i / 2] = order##bits(ends[i % 2][i / 2], line.dtype);                            \
    return scan##bits((tensor_line){(const char *)ends, 2L * LANES, BYTES, line.dtype}, BYTES);    \
  }
DEFINE_SCAN(8)
DEFINE_SCAN(16)
DEFINE_SCAN(32)
DEFINE_SCAN(64)

DLRAND_FN extremes scan_dense(tensor_line line) {
  switch (line.dtype.bits) {
    case 8: return scan_dense8(line);
    case 16: return scan_dense16(line);
    case 32: return scan_dense32(line);
    default: return scan_dense64(line);
  }
}

#ifdef __x86_64__
__attribute__((target("avx2"))) static extremes scan_dense_avx2(tensor_line line) {
  return scan_dense(line);
}
#endif

extremes dlrand_line_extremes(tensor_line line) {
  const int64_t step = line.byte_step;
  if (!step) line.length = 1;
  if (step == line.dtype.bits / 8 && line.length * step >= 16L * CACHE_LINE) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return scan_dense_avx2(line);
#endif
    return scan_dense(line);
  }
  switch (line.dtype.bits) {
    case 8: return scan8(line, step);
    case 16: return scan16(line, step);
    case 32: return scan32(line, step);
    default: return scan64(line, step);
  }
}

static extremes join(const extremes *parts, int64_t count, DLDataType dtype) {
  return dlrand_line_extremes(
      (tensor_line){(const char *)parts, 2 * count, sizeof(uint64_t), dtype});
}

static extremes scan_lines(const DLTensor *tensor) {
  line_walk walk;
  dlrand_start_lines(&walk, tensor->shape, tensor->ndim, (const DLTensor *[WALKED]){tensor});
  tensor_line line = {walk.first[0], walk.length, walk.step[0], tensor->dtype};
  extremes found[2] = {dlrand_line_extremes(line)};
  while (dlrand_next_line(&walk)) {
    line.first = walk.first[0];
    found[1] = dlrand_line_extremes(line);
    found[0] = join(found, 2, tensor->dtype);
  }
  return found[0];
}

// The same elements, each once, by rising address and on as few axes as can be.
static void sort_axes(const DLTensor *tensor, tensor_view *view) {
  dlrand_view(tensor, view);
  int rank = 0;
  for (int axis = 0; axis < tensor->ndim; axis++) {
    const int64_t stride = (int64_t)dlrand_magnitude(dlrand_stride(tensor, axis));
    if (!stride) continue;
    int place = rank++;
    for (; place && view->strides[place - 1] < stride; place--) {
      view->shape[place] = view->shape[place - 1];
      view->strides[place] = view->strides[place - 1];
    }
    view->shape[place] = tensor->shape[axis];
    view->strides[place] = stride;
  }
  view->tensor.ndim = 0;
  for (int axis = 0; axis < rank; axis++) {
    const int last = view->tensor.ndim - 1;
    const bool joins = last >= 0 && view->strides[last] == view->shape[axis] * view->strides[axis];
    const int place = joins ? last : view->tensor.ndim++;
    view->shape[place] = view->shape[axis] * (joins ? view->shape[last] : 1);
    view->strides[place] = view->strides[axis];
  }
  view->tensor.data = dlrand_first_element(tensor) + dlrand_reach_of(tensor).start;
  view->tensor.byte_offset = 0;
}

// The pieces are cut along the first axis.
typedef struct shared_scan {
  tensor_view whole;
  int64_t piece_extent, pieces;
  extremes found[MOST_PIECES];
} shared_scan;

static void scan_piece(void *argument, uint32_t number) {
  shared_scan *scan = argument;
  const int64_t start = number * scan->piece_extent, left = scan->whole.shape[0] - start;
  tensor_view piece;
  dlrand_view(&scan->whole.tensor, &piece);
  piece.tensor.byte_offset = (uint64_t)(start * dlrand_byte_stride(&piece.tensor, 0));
  piece.shape[0] = left < scan->piece_extent ? left : scan->piece_extent;
  scan->found[number] = scan_lines(&piece.tensor);
}

extremes dlrand_tensor_extremes(const dlrand_backend *backend, const DLTensor *tensor) {
  shared_scan scan;
  sort_axes(tensor, &scan.whole);
  const DLTensor *whole = &scan.whole.tensor;
  const int64_t wanted =
      (int64_t)dlrand_element_count(whole) * dlrand_element_bytes(whole) / PIECE_BYTES;
  if (wanted < 2) return scan_lines(whole);
  scan.piece_extent = (whole->shape[0] - 1) / (wanted < MOST_PIECES ? wanted : MOST_PIECES) + 1;
  scan.pieces = (whole->shape[0] - 1) / scan.piece_extent + 1;
  const dlrand_parallel *threads =
      backend->plugin->find_extension(DLRAND_PARALLEL_EXTENSION, DLRAND_PARALLEL_REVISION);
  if (threads)
    threads->parallel_for(backend->device, (uint32_t)scan.pieces, scan_piece, &scan);
  else
    for (uint32_t number = 0; number < scan.pieces; number++) scan_piece(&scan, number);
  return join(scan.found, scan.pieces, whole->dtype);
}
