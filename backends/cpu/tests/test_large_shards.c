// A large shard, by rows or by columns, has kernels of its own. It must equal the same elements
// drawn as pieces that are too small for those kernels, and leave its gaps alone.
#include "support/test_list.h"

#include <dlrand.h>

enum { ROOM = 400000, PIECE = 60, MARGIN = 1027 }; // The margin misaligns every element.

static _Alignas(64) char whole[2 * MARGIN + 4 * ROOM], pieces[sizeof whole];
static dlrand_error error = DLRAND_ERROR_INIT;
static dlrand_context *context;

typedef struct shard {
  int64_t shape[2], strides[2], global[2], offset[2];
} shard;

// `bounds` is NULL for bits.
static void draw(char *first, shard place, const dlrand_param *bounds) {
  dlrand_key key;
  assert_int_equal(dlrand_make_key(context, "philox", 7, &key, &error), DLRAND_OK);
  DLTensor out = dlrand_host_tensor(first, bounds ? DLRAND_FLOAT32 : DLRAND_UINT32, 2, place.shape);
  out.strides = place.strides;
  const dlrand_options options = {.size = sizeof options,
                                  .global_shape = place.global,
                                  .offset = place.offset,
                                  .shard_rank = 2};
  if (dlrand_draw(context, bounds ? DLRAND_OP_UNIFORM : DLRAND_OP_BITS, &key, &out, bounds,
                  bounds ? 2 : 0, &options, &error))
    fail_msg("%s", error.message);
}

static void draw_in_pieces(char *first, shard place, const dlrand_param *bounds) {
  shard piece = place;
  piece.shape[0] = 1;
  for (int64_t row = 0; row < place.shape[0]; row++) {
    for (int64_t column = 0; column < place.shape[1]; column += PIECE) {
      piece.shape[1] = place.shape[1] - column < PIECE ? place.shape[1] - column : PIECE;
      piece.offset[0] = place.offset[0] + row;
      piece.offset[1] = place.offset[1] + column;
      draw(first + 4 * (row * place.strides[0] + column * place.strides[1]), piece, bounds);
    }
  }
}

static void expect_same(shard place) {
  const dlrand_param uniforms[][2] = {{dlrand_real(0), dlrand_real(1)},
                                      {dlrand_real(-3), dlrand_real(7)}};
  int64_t first = MARGIN;
  for (int axis = 0; axis < 2; axis++)
    if (place.strides[axis] < 0) first -= 4 * place.strides[axis] * (place.shape[axis] - 1);
  for (size_t law = 0; law <= COUNT(uniforms); law++) {
    const dlrand_param *bounds = law ? uniforms[law - 1] : NULL; // Law 0 is bits.
    memset(whole, 0xa5, sizeof whole);
    memset(pieces, 0xa5, sizeof pieces);
    draw(whole + first, place, bounds);
    draw_in_pieces(pieces + first, place, bounds);
    if (memcmp(whole, pieces, sizeof whole) != 0)
      fail_msg("law %zu differs in %ld x %ld from column %ld of %ld", law, (long)place.shape[0],
               (long)place.shape[1], (long)place.offset[1], (long)place.global[1]);
  }
}

TEST(rows_at_every_place_in_a_block) {
  static const int64_t lengths[] = {57, 64, 250, 257, 1021};
  for (size_t i = 0; i < COUNT(lengths); i++) {
    const int64_t length = lengths[i];
    for (int64_t start = 0; start < 4; start++) {
      expect_same((shard){{301, length}, {length, 1}, {400, 2000}, {9, start}});
      expect_same((shard){{301, length}, {-length - 3, 1}, {400, 2000 + start}, {9, 5}});
    }
  }
}

TEST(long_rows_from_odd_indices) {
  expect_same((shard){{1, 200001}, {1, 1}, {1, 300000}, {0, 3}});
  expect_same((shard){{3, 70001}, {70002, 1}, {4, 100001}, {1, 1}});
}

TEST(columns_at_every_place_in_a_block) {
  for (int64_t start = 0; start < 4; start++) {
    expect_same((shard){{1024, 70}, {1, 1024}, {2000, 100}, {0, start}});
    expect_same((shard){{1101, 129}, {1, -1103}, {2000, 200}, {7, start}});
    expect_same((shard){{301, 64}, {1, 302}, {2000, 200 + start}, {7, 1}});
  }
}

// Element 2^34 is in the first block whose counter has a high word.
TEST(counters_that_carry_or_nearly_do) {
  const int64_t width = 1024, carry = ((int64_t)1 << 34) / width;
  static const int64_t rows_before[] = {0, 1, 150, 299, 300};
  for (size_t i = 0; i < COUNT(rows_before); i++) {
    const int64_t row = carry - rows_before[i];
    expect_same((shard){{300, 250}, {250, 1}, {2 * carry, width}, {row, width - 250}});
    expect_same((shard){{300, 63}, {1, 300}, {2 * carry, width}, {row, width - 63}});
  }
}

int main(void) {
  if (dlrand_open(NULL, &context, &error)) return 1;
  const int failed = run_defined_tests(NULL, NULL);
  dlrand_close(context);
  return failed;
}
