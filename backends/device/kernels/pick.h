// permutation, shuffle and choice without weights, which need no floats. It is a part of
// op_kernels.h.
#ifndef DLRAND_DEVICE_KERNELS_PICK_H
#define DLRAND_DEVICE_KERNELS_PICK_H

// A shuffle's thread finds its place on the axis once, and copies every few elements of a line.
DEVICE_FN void copy_line(const launch *job, buffers data, launch_place row, dlrand_i64 source) {
  GLOBAL const char *from = data.params[0] + row.params[0] + source * job->rows.class_step;
  for (dlrand_i64 i = row.unit; i < job->length; i += job->rows.count)
    store_bits(data.out + row.out + i * job->along.out, (int)job->out_word_bytes,
               load_bits(from + i * job->along.params[0], job->out_word_bytes));
}

DEVICE_FN void pick_unit(const launch *job, buffers data, launch_place row) {
  const dlrand_stream stream = load_stream(job, data, row.key);
  const dlrand_u64 index = (dlrand_u64)row.index;
  const dlrand_u32 algorithm = job->rows.variant;
  dlrand_u64 n = (dlrand_u64)job->rows.classes, value = ~(dlrand_u64)0;
  if (algorithm != PICK_SHUFFLED)
    n = dlrand_population(param_integer(job->params[0], load_param(job, data, row, 0, 0)),
                          job->most);
  if (algorithm == PICK_EVEN && n)
    value = dlrand_even_choice(dlrand_stream_block(stream, index, 0, job->domain), n);
  if (algorithm != PICK_EVEN && index < n)
    value = dlrand_permutation_at(stream, index, n, job->domain);
  if (algorithm == PICK_SHUFFLED)
    copy_line(job, data, row, (dlrand_i64)value);
  else
    store_component(job, data, row, 0, value);
}

DEFINE_RUN(run_pick_32, pick_unit)

#endif
