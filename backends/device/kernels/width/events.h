// dirichlet, whose unit is a sample, and multivariate_normal, whose unit is a block's components.

// The three sweeps find the greatest boost, the sum and the shares. The output holds the relative
// sizes in between, if it is wide enough. Otherwise they are drawn again.
DEVICE_FN void DR_OWN(share_unit)(const launch *job, buffers data, launch_place row) {
  const dlrand_stream stream =
      dlrand_sample_stream(load_stream(job, data, row.key), (dlrand_u64)row.index, job->domain);
  const dlrand_output out = launch_output(job);
  const bool holds_sizes = job->out_word_bytes == DR_BITS / 8;
  DR_REAL top = DR(lowest_top)();
  DR_TYPE(total) total = {0, 0, 0};
  KEEP_ROLLED
  for (int sweep = 0; sweep < 3; sweep++)
    for (dlrand_i64 j = 0; j < job->rows.classes; j++) {
      const DR_REAL alpha = DR_OWN(load_entry)(job, data, row, 0, j * job->rows.class_step);
      if (sweep == 0 && !(alpha < 1)) { // Its boost is 0, and none is greater.
        top = 0;
        break;
      }
      DR_REAL size = 0;
      if (sweep == 2 && holds_sizes) {
        size =
            DR(as_f)((DR_WORD)load_bits(data.out + row.out + j * job->out_word_step, DR_BITS / 8));
      } else {
        const DR_TYPE(variate) g = DR(component_at)(stream, (dlrand_u64)j, alpha, out);
        if (sweep == 0) top = DR_MAX(g.boost, top);
        size = DR(relative_size)(g.body, g.boost, top);
      }
      if (sweep == 1) total = DR(add_to_total)(total, size);
      if (sweep == 1 && holds_sizes) store_component(job, data, row, j, DR(bits)(size));
      if (sweep == 2)
        store_component(job, data, row, j,
                        DR_OWN(real_bits)(job, DR(share)(size, total.top, total.rest, out)));
    }
}

DEFINE_RUN(DR_OWN(run_dirichlet), DR_OWN(share_unit))

DEVICE_FN void DR_OWN(correlate_unit)(const launch *job, buffers data, launch_place row) {
  const dlrand_stream stream =
      dlrand_sample_stream(load_stream(job, data, row.key), (dlrand_u64)row.index, job->domain);
  const dlrand_i64 first = row.unit * DR_BLOCK_LANES, classes = job->rows.classes;
  DR_REAL sums[DR_BLOCK_LANES];
  UNROLL
  for (int i = 0; i < DR_BLOCK_LANES; i++)
    sums[i] = first + i < classes
                  ? DR_OWN(load_entry)(job, data, row, 0, (first + i) * job->rows.class_step)
                  : 0;
  for (dlrand_i64 block = 0; block <= row.unit; block++) {
    const dlrand_block normals =
        DR(draw_block)(stream, (dlrand_u64)block, 0, job->domain, DLRAND_DRAW_NORMAL);
    KEEP_ROLLED
    for (dlrand_u32 lane = 0; lane < DR_BLOCK_LANES; lane++) {
      const dlrand_i64 k = block * DR_BLOCK_LANES + lane;
      const DR_REAL z = DR(as_f)(DR(drawn_lane)(normals, lane));
      UNROLL
      for (int i = 0; i < DR_BLOCK_LANES; i++)
        if (k <= first + i && first + i < classes)
          sums[i] = DR_FMA(DR_OWN(load_entry)(job, data, row, 1,
                                              (first + i) * job->rows.factor_steps[0] +
                                                  k * job->rows.factor_steps[1]),
                           z, sums[i]);
    }
  }
  UNROLL
  for (int i = 0; i < DR_BLOCK_LANES; i++)
    if (first + i < classes)
      store_component(job, data, row, first + i,
                      DR_OWN(real_bits)(job, DR(finish_correlated)(sums[i], launch_output(job))));
}

DEFINE_RUN(DR_OWN(run_correlate), DR_OWN(correlate_unit))
