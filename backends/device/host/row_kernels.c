#include "row_kernels.h"

static const row_kernel DIRICHLET = {.kernels = {KERNEL_dirichlet_32, KERNEL_dirichlet_64}};
static const row_kernel MULTINOMIAL = {.kernels = {KERNEL_multinomial_64, KERNEL_multinomial_64}};

static int prepare_correlate(const row_plan *plan, launch_rows *rows) {
  const DLTensor *cholesky = dlrand_param_tensor(plan->request, 1);
  for (int i = 0; i < 2; i++)
    rows->factor_steps[i] = dlrand_byte_stride(cholesky, cholesky->ndim - 2 + i);
  return 0;
}

static void shape_correlate(const row_plan *plan, launch_rows *rows, pass_shape *shape) {
  shape->units = (rows->classes - 1) / (plan->wide ? 2 : 4) + 1;
}

static const row_kernel CORRELATE = {
    {KERNEL_correlate_32, KERNEL_correlate_64}, prepare_correlate, NULL, shape_correlate};

// Each level of the tree takes a pass for its tops, and later one for its sums.
static int prepare_search(const row_plan *plan, launch_rows *rows) {
  rows->variant = plan->request->op == DLRAND_OP_CATEGORICAL;
  while (level_nodes(rows->classes, rows->levels) > TREE_WIDTH) rows->levels++;
  rows->table_entries = level_start(rows->classes, rows->levels + 1);
  return 2 * (int)rows->levels;
}

static int64_t start_search_pass(int number, launch_rows *rows) {
  rows->pass = (uint32_t)number < rows->levels ? PASS_TOPS : PASS_SUMS;
  rows->level = (uint32_t)number % rows->levels + 1;
  return level_nodes(rows->classes, rows->level);
}

static const row_kernel SEARCH = {
    {KERNEL_search_32, KERNEL_search_64}, prepare_search, start_search_pass, NULL};

// One pass finds the ranks, and the others merge runs of twice the length each time.
static int prepare_rank(const row_plan *plan, launch_rows *rows) {
  while ((rows->classes - 1) >> rows->levels) rows->levels++;
  rows->table_entries = 2 * rows->classes;
  rows->count = (int64_t)dlrand_largest_index(plan->request) + 1;
  return (int)rows->levels + 1;
}

static int64_t start_rank_pass(int number, launch_rows *rows) {
  rows->pass = number ? PASS_MERGE : PASS_RANKS;
  rows->level = (uint32_t)number;
  return rows->classes;
}

static const row_kernel RANK = {
    {KERNEL_rank_64, KERNEL_rank_64}, prepare_rank, start_rank_pass, NULL};

static int prepare_pick(const row_plan *plan, launch_rows *rows) {
  if (plan->algorithm == ROWS_PERMUTED) rows->variant = PICK_PERMUTED;
  if (plan->algorithm == ROWS_SHUFFLED) rows->variant = PICK_SHUFFLED;
  return 0;
}

// A shuffle's longest copy axis is the line that its units step along.
static void shape_pick(const row_plan *plan, launch_rows *rows, pass_shape *shape) {
  enum { ELEMENTS_PER_THREAD = 32 }; // They repay finding a place on the shuffled axis.
  const axis_set *copies = &plan->copy_axes;
  int longest = 0;
  for (int i = 1; i < copies->count; i++)
    if (copies->at[i].extent > copies->at[longest].extent) longest = i;
  for (int i = 0; i < copies->count; i++)
    if (i != longest) insert_axis(&shape->axes, copies->at[i]);
  if (copies->count) shape->along = copies->at[longest];
  shape->units = rows->count = (shape->along.extent - 1) / ELEMENTS_PER_THREAD + 1;
}

static const row_kernel PICK = {{KERNEL_pick_32, KERNEL_pick_32}, prepare_pick, NULL, shape_pick};

const row_kernel *find_row_kernel(row_algorithm algorithm) {
  switch (algorithm) {
    case ROWS_DIRICHLET: return &DIRICHLET;
    case ROWS_CORRELATED: return &CORRELATE;
    case ROWS_MULTINOMIAL: return &MULTINOMIAL;
    case ROWS_SEARCHED: return &SEARCH;
    case ROWS_RANKED: return &RANK;
    case ROWS_EVEN:
    case ROWS_PERMUTED:
    case ROWS_SHUFFLED: return &PICK;
  }
  __builtin_unreachable();
}
