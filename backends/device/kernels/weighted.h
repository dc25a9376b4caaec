// multinomial, and weighted choice without replacement. It is a part of op_kernels.h.
#ifndef DLRAND_DEVICE_KERNELS_WEIGHTED_H
#define DLRAND_DEVICE_KERNELS_WEIGHTED_H

DEVICE_FN double load_weight(const launch *job, buffers data, launch_place row, dlrand_i64 j) {
  return load_entry_64(job, data, row, 1, j * job->rows.class_step);
}

DEVICE_FN void multinomial_unit(const launch *job, buffers data, launch_place row) {
  const dlrand_stream stream =
      dlrand_sample_stream(load_stream(job, data, row.key), (dlrand_u64)row.index, job->domain);
  const dlrand_output out = launch_output(job);
  double top = 0, left = load_real_64(job, data, row, 0, 0, DLRAND_KIND_TRIALS);
  for (dlrand_i64 j = 0; j < job->rows.classes; j++)
    top = dlrand_raise_top64(top, load_weight(job, data, row, j), false);
  if (!dlrand_is_good_top64(top, false) || !dlrand_allows64(DLRAND_KIND_TRIALS, left, left, out))
    left = dlrand_marker64();
  dlrand_limbs64 later = {0, 0};
  for (dlrand_i64 j = 0; j < job->rows.classes; j++)
    later = dlrand_add_limbs64(later, dlrand_fine_weight(load_weight(job, data, row, j), top));
  for (dlrand_i64 j = 0; j < job->rows.classes; j++) {
    const dlrand_limbs64 weight = dlrand_fine_weight(load_weight(job, data, row, j), top);
    later.high -= weight.high;
    later.low -= weight.low;
    const dlrand_contest contest = dlrand_class_contest(weight, later);
    const double params[DLRAND_LAW_PARAMS] = {left, contest.chance};
    const double rarer =
        left > 0 ? dlrand_binomial64_in(stream, (dlrand_u64)j, job->domain, params, out) : 0;
    const double count = dlrand_class_count(contest.own_is_rarer, left, rarer);
    store_component(job, data, row, j, dlrand_count_bits(count, out));
    left -= count;
  }
}

DEFINE_RUN(run_multinomial_64, multinomial_unit)

// A table has two lists of (rank, class), and each merge goes from one to the other.
DEVICE_FN GLOBAL dlrand_u64 *ranking(const launch *job, buffers data, launch_place row,
                                     dlrand_u32 merges) {
  return table_entry(job, data, row, merges % 2 * job->rows.classes);
}

// Merges sorted runs in pairs: each entry finds its own place by searching the other run. Entries
// that can no longer be among the ranks that are drawn are dropped.
DEVICE_FN void merge_entry(const launch *job, buffers data, launch_place row) {
  const dlrand_i64 width = (dlrand_i64)1 << (job->rows.level - 1), kept = job->rows.count;
  const dlrand_i64 own = row.unit & (width - 1), other = (row.unit - own) ^ width;
  if (own >= kept) return;
  GLOBAL const dlrand_u64 *from = ranking(job, data, row, job->rows.level - 1);
  const dlrand_u64 rank = from[2 * row.unit], wins_ties = other < row.unit;
  dlrand_i64 before = 0, end = job->rows.classes - other;
  end = end < width ? end : width;
  for (end = end < kept ? end : kept; before < end;) {
    const dlrand_i64 middle = (before + end) / 2;
    const dlrand_u64 rival = from[2 * (other + middle)];
    if (rival > rank || (wins_ties && rival == rank))
      before = middle + 1;
    else
      end = middle;
  }
  if (own + before >= kept) return;
  GLOBAL dlrand_u64 *to =
      ranking(job, data, row, job->rows.level) + 2 * ((row.unit & -2 * width) + own + before);
  to[0] = rank;
  to[1] = from[2 * row.unit + 1];
}

DEVICE_FN void rank_unit(const launch *job, buffers data, launch_place row) {
  if (job->rows.pass == PASS_MERGE) {
    merge_entry(job, data, row);
  } else if (job->rows.pass == PASS_RANKS) {
    const dlrand_block block = dlrand_stream_block(load_stream(job, data, row.key),
                                                   (dlrand_u64)row.unit / 2, 0, job->domain);
    GLOBAL dlrand_u64 *to = ranking(job, data, row, 0) + 2 * row.unit;
    to[0] =
        dlrand_class_rank(load_weight(job, data, row, row.unit),
                          dlrand_standard_exponential64(dlrand_block_long(block, row.unit & 1)));
    to[1] = (dlrand_u64)row.unit;
  } else {
    GLOBAL const dlrand_u64 *order = ranking(job, data, row, job->rows.levels);
    store_component(job, data, row, 0,
                    dlrand_is_drawn(order[2 * row.index], order[0]) ? order[2 * row.index + 1]
                                                                    : ~(dlrand_u64)0);
  }
}

DEFINE_RUN(run_rank_64, rank_unit)

#endif
