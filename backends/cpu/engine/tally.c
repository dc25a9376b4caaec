#include "tally.h"
#include "gather.h"

#include <dlrand/values.h>

#include <math.h>

void start_joint_tallies(joint_tally *joint) {
  for (int i = 0; i < DLRAND_TENSOR_SLOTS; i++) {
    atomic_init(&joint[i].least, HUGE_VAL);
    atomic_init(&joint[i].greatest, -HUGE_VAL);
    atomic_init(&joint[i].count, 0);
  }
}

void start_tallies(struct tally *tallies) {
  static const float neutral[STATISTICS] = {[LEAST] = INFINITY, [GREATEST] = -INFINITY};
  for (struct tally *tally = tallies; tally < tallies + DLRAND_TENSOR_SLOTS; tally++) {
    tally->count = 0;
    for (int statistic = 0; statistic < STATISTICS; statistic++)
      for (int lane = 0; lane < NARROW_LANES; lane++)
        tally->wide[statistic][lane / 2] = tally->narrow[statistic][lane] = neutral[statistic];
  }
}

void tally_elements(const struct tile *tile, int param, struct tally *tally) {
  const source from = find_source(tile, param);
  for (int64_t row = 0; row < tile->patch.rows; row++)
    for (int64_t i = 0; i < tile->patch.length; i++) {
      const double x =
          dlrand_real_value(from.param, from.first + row * from.across + i * from.along);
      if (x < tally->wide[LEAST][0]) tally->wide[LEAST][0] = x;
      if (x > tally->wide[GREATEST][0]) tally->wide[GREATEST][0] = x;
      tally->wide[SUM][0] += x;
    }
}

static void join_tally(const struct tally *tally, joint_tally *joint) {
  double least = HUGE_VAL, greatest = -HUGE_VAL;
  for (int lane = 0; lane < NARROW_LANES; lane++) {
    if (isnan(tally->narrow[SUM][lane]) || isnan(tally->wide[SUM][lane / 2])) return;
    least = fmin(least, fmin(tally->narrow[LEAST][lane], tally->wide[LEAST][lane / 2]));
    greatest = fmax(greatest, fmax(tally->narrow[GREATEST][lane], tally->wide[GREATEST][lane / 2]));
  }
  for (double seen = atomic_load(&joint->least); least < seen;)
    if (atomic_compare_exchange_weak(&joint->least, &seen, least)) break;
  for (double seen = atomic_load(&joint->greatest); greatest > seen;)
    if (atomic_compare_exchange_weak(&joint->greatest, &seen, greatest)) break;
  atomic_fetch_add(&joint->count, tally->count);
}

void join_tallies(const struct tally *tallies, joint_tally *joint) {
  for (int i = 0; i < DLRAND_TENSOR_SLOTS; i++)
    if (tallies[i].count) join_tally(&tallies[i], &joint[i]);
}

void report_ranges(const struct plan *plan, joint_tally *joint, dlrand_measured_range *ranges) {
  const int64_t elements = (int64_t)dlrand_element_count(plan->request->out);
  for (uint32_t i = 0; i < tensor_slots(plan->request); i++)
    if (atomic_load(&joint[i].count) == elements)
      ranges[i] = (dlrand_measured_range){true, atomic_load(&joint[i].least),
                                          atomic_load(&joint[i].greatest)};
}
