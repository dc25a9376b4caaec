// A rejection kernel for each op that has a law, in each of its widths.
#include "attempts.h"

#include <dlrand/kernel/rounding.h>

// An attempt is one long chain of dependent operations. So where the law is fixed and makes its
// common draws, a step takes several vectors, which the compiler interleaves.
enum { CHAINS = 4 };

#define LANES32 LANES
#define LANES64 LONG_LANES

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_KERNEL(name, width, law_name, kinds, all_draws, common_draws)                       \
  typedef DLRAND_JOIN(dlrand_, law_name, _law##width) name##_law##width;                           \
  _Static_assert(sizeof(name##_law##width) <= sizeof((attempt_batch *)0)->law,                     \
                 "raise LAW_VECTORS");                                                             \
                                                                                                   \
  DLRAND_FN dlrand_mask##width read_##name##width(const attempt_batch *attempts, int64_t slot,     \
                                                  name##_law##width *law) {                        \
    const dlrand_kind all_kinds[] = {DLRAND_KINDS kinds};                                          \
    dlrand_vf##width params[DLRAND_LAW_PARAMS];                                                    \
    dlrand_mask##width good = dlrand_always##width();                                              \
    UNROLL                                                                                         \
    for (int i = 0; i < DLRAND_LAW_PARAMS; i++) {                                                  \
      params[i] = load_f##width(attempts->params[i].f##width + slot);                              \
      if (all_kinds[i] != DLRAND_KIND_NONE)                                                        \
        good &= dlrand_allows_param##width(all_kinds, params, i, attempts->out);                   \
    }                                                                                              \
    *law = DLRAND_JOIN(dlrand_prepare_, law_name, width)(params, attempts->out);                   \
    return good;                                                                                   \
  }                                                                                                \
                                                                                                   \
  static unsigned prepare_##name##width(attempt_batch *attempts) {                                 \
    name##_law##width law;                                                                         \
    unsigned unused_draws = all_draws;                                                             \
    for (int64_t slot = 0; attempts->varying && unused_draws && slot < attempts->count;            \
         slot += LANES##width) {                                                                   \
      read_##name##width(attempts, slot, &law);                                                    \
      unused_draws &= law.unused_draws;                                                            \
    }                                                                                              \
    if (attempts->varying) return unused_draws;                                                    \
    attempts->law_is_good = dlrand_any##width(read_##name##width(attempts, 0, &law));              \
    memcpy(attempts->law, &law, sizeof law);                                                       \
    return law.unused_draws;                                                                       \
  }                                                                                                \
                                                                                                   \
  static int64_t attempt_common_##name##width(attempt_batch *attempts) {                           \
    name##_law##width law;                                                                         \
    memcpy(&law, attempts->law, sizeof law);                                                       \
    char *values = attempts->values;                                                               \
    const int64_t step = (int64_t)CHAINS * LANES##width, end = attempts->count / step * step;      \
    for (int64_t slot = 0; slot < end; slot += step) {                                             \
      dlrand_outcome##width results[CHAINS];                                                       \
      UNROLL                                                                                       \
      for (int64_t i = 0; i < CHAINS; i++) {                                                       \
        const dlrand_draws##width from =                                                           \
            load_draws##width(attempts, slot + i * LANES##width, common_draws);                    \
        results[i] = dlrand_try_##name##width(&law, &from);                                        \
      }                                                                                            \
      UNROLL                                                                                       \
      for (int64_t i = 0; i < CHAINS; i++) {                                                       \
        const int64_t at = slot + i * LANES##width;                                                \
        store_f##width(values + at * (width / 8), results[i].value);                               \
        note_rejections(attempts, at, mask_bits##width(results[i].accepted), LANES##width);        \
      }                                                                                            \
    }                                                                                              \
    return end;                                                                                    \
  }                                                                                                \
                                                                                                   \
  static void attempt_##name##width(attempt_batch *attempts) {                                     \
    int64_t slot = 0;                                                                              \
    name##_law##width law;                                                                         \
    dlrand_mask##width good = dlrand_always##width();                                              \
    if (!attempts->varying) {                                                                      \
      memcpy(&law, attempts->law, sizeof law);                                                     \
      if (!attempts->law_is_good)                                                                  \
        good = dlrand_invert##width(good);                                                         \
      else if (LANES > 1 && common_draws != 0 && attempts->present == common_draws)                \
        slot = attempt_common_##name##width(attempts);                                             \
    }                                                                                              \
    for (; slot < attempts->count; slot += LANES##width) {                                         \
      if (attempts->varying) good = read_##name##width(attempts, slot, &law);                      \
      const dlrand_draws##width from =                                                             \
          load_draws##width(attempts, slot, all_draws & ~law.unused_draws);                        \
      const dlrand_outcome##width result =                                                         \
          dlrand_either##width(good, dlrand_try_##name##width(&law, &from),                        \
                               dlrand_certain##width(dlrand_marker##width()));                     \
      store_f##width(attempts->values + slot * (width / 8), result.value);                         \
      note_rejections(attempts, slot, mask_bits##width(result.accepted), LANES##width);            \
    }                                                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define DEFINE_32(name, code, law_name, kinds, draws_read, common, discrete)                       \
  DEFINE_KERNEL(name, 32, law_name, kinds, draws_read, common)
#define DEFINE_64(name, code, law_name, kinds, draws_read, common, discrete)                       \
  DEFINE_KERNEL(name, 64, law_name, kinds, draws_read, common)
DLRAND_EACH_ELEMENTWISE32(DEFINE_32)
DLRAND_EACH_ELEMENTWISE64(DEFINE_64)

#define LIST_32(name, code, law_name, kinds, draws_read, common, discrete)                         \
  [DLRAND_OP_##code][0] = {prepare_##name##32, attempt_##name##32, draws_read, false},
#define LIST_64(name, code, law_name, kinds, draws_read, common, discrete)                         \
  [DLRAND_OP_##code][1] = {prepare_##name##64, attempt_##name##64, draws_read, true},

rejection_kernel find_rejection_kernel(uint32_t op, bool wide) {
  // clang-format off
  static const rejection_kernel kernels[DLRAND_CODE_END][2] = {
    DLRAND_EACH_ELEMENTWISE32(LIST_32)
    DLRAND_EACH_ELEMENTWISE64(LIST_64)
  };
  // clang-format on
  return kernels[op][wide];
}
