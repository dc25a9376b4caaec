// How fills share out their work. A row is cut into *strips*, each of which starts with a block. A
// strip's lanes take its units in turn, so that their stores coalesce, and each finds its row, its
// key and its law once for several units.
#ifndef DLRAND_DEVICE_KERNELS_STRIPS_H
#define DLRAND_DEVICE_KERNELS_STRIPS_H

#include "places.h"

// Columns count from the strip's first block, so a row's first strip may begin after column 0.
typedef struct strip {
  launch_place row; // Of column 0.
  dlrand_u32 begin, end;
  dlrand_u32 column, stride; // This lane's next unit, and the way to the one after.
} strip;

DEVICE_FN strip open_strip(const launch *job, dlrand_u64 item, dlrand_u32 block_values,
                           dlrand_u32 unit_values) {
  launch_place row = find_row(job, item);
  const dlrand_u32 skip = (dlrand_u32)row.index & (block_values - 1);
  const dlrand_i64 passed = row.part * job->strip_values, first = passed - skip;
  row.index += passed * job->along.index - skip;
  row.out += first * job->along.out;
  DLRAND_UNROLL_ON_DEVICE
  for (int i = 0; i < LAUNCH_SLOTS; i++) row.params[i] += first * job->along.params[i];
  // Rows that start late in a block may need a strip more than this one does.
  const dlrand_i64 left = job->length > first ? job->length - first : 0;
  const strip part = {row, row.part ? 0 : skip,
                      left < job->strip_values ? (dlrand_u32)left : job->strip_values,
                      lane_of(job, item) * unit_values, unit_values << job->lane_bits};
  return part;
}

// The strip that `function` is given has at least one unit for its lane.
#define DEFINE_STRIP_RUN(name, function, block_values, unit_values)                                \
  DEVICE_FN void name(const launch *job, buffers data, worker self) {                              \
    for (; self.item < self.end; self.item += self.step) {                                         \
      const strip part = open_strip(job, self.item, block_values, unit_values);                    \
      if (part.column < part.end) function(job, data, part);                                       \
    }                                                                                              \
  }

#define EACH_UNIT(part)                                                                            \
  KEEP_ROLLED                                                                                      \
  for (; (part).column < (part).end; (part).column += (part).stride)

// One loop over both the units and their attempts, whose body moves on when it has a value. In two
// nested loops, a warp would wait at each unit for its least lucky lane. The pin keeps nvcc from
// nesting them again.
#define EACH_ATTEMPT(part)                                                                         \
  KEEP_ROLLED                                                                                      \
  for (; (part).column < (part).end; (part).column = pin((part).column))

// The columns of the lane's next unit that are in the row.
#define EACH_COLUMN(column_name, part, unit_values)                                                \
  KEEP_ROLLED                                                                                      \
  for (dlrand_u32 column_name = own_column(part);                                                  \
       column_name < (part).column + (unit_values) && column_name < (part).end; column_name++)

DEVICE_FN dlrand_u64 index_at(strip part, dlrand_u32 column) {
  return (dlrand_u64)part.row.index + column;
}

// The first column of the lane's next unit that is in the row.
DEVICE_FN dlrand_u32 own_column(strip part) {
  return part.column > part.begin ? part.column : part.begin;
}

// The block of the lane's next unit.
DEVICE_FN dlrand_u64 own_block(strip part, dlrand_u32 block_values) {
  return (dlrand_u64)part.row.index / block_values + part.column / block_values;
}

DEVICE_FN line out_line(const launch *job, buffers data, strip part) {
  return make_line(data.out + part.row.out, job->along.out, job->out_word_bytes, part.begin,
                   part.end);
}

// Of a parameter that is a tensor, moved on by `offset` bytes.
DEVICE_FN line input_line(const launch *job, buffers data, strip part, int which,
                          dlrand_i64 offset) {
  return make_line(data.params[which] + part.row.params[which] + offset, job->along.params[which],
                   job->params[which].bytes, part.begin, part.end);
}

#endif
