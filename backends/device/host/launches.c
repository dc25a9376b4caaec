// Cuts a plan's passes into launches for a device of a given size.
#include "planner.h"

#include <dlrand/kernel/randint.h>

enum {
  GPU_LANE_UNITS = 32, // They repay finding a row, its key and its law.
  FEW_UNITS = 4,
  CPU_LANE_UNITS = 256,
  LEAST_LANES = 4, // Their stores fill the 64 bytes that a GPU's memory moves at once.
  WARP_THREADS = 32,
  FILL_THREADS = 128,     // More groups of these fit beside each other, with a kernel's registers.
  MOST_THREADS = 1 << 30, // Some devices count in 32 bits.
};

static launch_offsets encode_place(position place) {
  launch_offsets result = {.index = place.at[AT_INDEX],
                           .table = place.at[AT_ORDINAL],
                           .out = place.at[AT_OUT],
                           .key = place.at[AT_KEY]};
  for (int i = 0; i < LAUNCH_SLOTS; i++) result.params[i] = place.at[AT_PARAM + i];
  return result;
}

static void shape_row_pass(launch_plan *plan, device_size device) {
  const row_plan *rows = &plan->rows;
  const row_kernel *kernel = plan->row_kernel;
  pass_shape *shape = &plan->shape;
  shape->parts = shape->lanes = 1;
  shape->unit_values = shape->skip = 0;
  shape->along = (plan_axis){.extent = 1};
  shape->axes.count = 0;
  int64_t table_step = 1;
  for (int i = 0; i < rows->outer.count; table_step *= rows->outer.at[i++].extent) {
    plan_axis next = rows->outer.at[i];
    next.step.at[AT_ORDINAL] = table_step;
    insert_axis(&shape->axes, next);
  }
  plan->item_values = rows->classes;
  if (plan->pass < plan->pass_count - 1) {
    kernel->shape_tables(plan->pass, device, &plan->job.rows, shape);
    return;
  }
  plan->job.rows.pass = PASS_SAMPLES;
  for (int i = 0; i < rows->inner.count; i++) insert_axis(&shape->axes, rows->inner.at[i]);
  if (kernel->shape_samples) kernel->shape_samples(rows, device, &plan->job.rows, shape);
}

// How many of the axes are closer in the output's memory than the row's own. A last one may not
// move in it at all.
static int count_closer(const pass_shape *shape) {
  int closer = 0;
  while (closer < shape->axes.count && memory_step(&shape->axes.at[closer]) &&
         memory_step(&shape->axes.at[closer]) < memory_step(&shape->along))
    closer++;
  return closer;
}

// A GPU's lane takes a few units once those lanes would be a quarter of what the GPU can hold, and
// more only when they would fill it. One of torch_cuda's units is long already.
static int64_t lane_units(const launch_plan *plan, device_size device, int64_t units) {
  const pass_shape *shape = &plan->shape;
  if (!device.resident) return CPU_LANE_UNITS;
  int64_t neighbours = 1;
  for (int i = count_closer(shape); i--;) neighbours *= shape->axes.at[i].extent;
  // A warp then spans several strips, which must be short for its stores to lie together.
  if (neighbours > 1 && neighbours < WARP_THREADS) return 1;
  const int64_t all = units * axes_product(&shape->axes), each = all / (int64_t)device.resident;
  if (each >= FEW_UNITS) return each < GPU_LANE_UNITS ? each : GPU_LANE_UNITS;
  const int64_t few = plan->thread_blocks ? each : FEW_UNITS * all / (int64_t)device.resident;
  return few < 1 ? 1 : few < FEW_UNITS ? few : FEW_UNITS;
}

// If the output is transposed, neighbouring threads take neighbouring rows, and a strip has one
// lane.
static void cut_strips(launch_plan *plan, device_size device) {
  pass_shape *shape = &plan->shape;
  const int64_t units = divide_up(shape->skip + shape->along.extent, shape->unit_values);
  const int64_t each = lane_units(plan, device, units);
  const int64_t least = units < LEAST_LANES ? units : LEAST_LANES, needed = divide_up(units, each);
  shape->lanes =
      count_closer(shape) ? 1 : lanes_for(needed > least ? needed : least, device.most_threads);
  shape->parts = divide_up(units, shape->lanes * each);
  const int64_t values =
      divide_up(units, shape->parts * shape->lanes) * shape->lanes * shape->unit_values;
  plan->job.strip_values = (uint32_t)values;
  plan->item_values = values < shape->along.extent ? values : shape->along.extent;
}

// If torch_cuda's threads are too few to fill the device, a last axis shares out each one's blocks.
// A CPU wants many items too, since one with many blocks strides through more than its cache holds.
static void share_blocks(launch_plan *plan, device_size device) {
  enum { CPU_ITEMS = 1 << 22 };
  axis_set *axes = &plan->shape.axes;
  const int64_t wanted = divide_up(device.resident ? (int64_t)device.resident : CPU_ITEMS,
                                   plan->shape.along.extent * axes_product(axes));
  const int64_t shares = wanted < plan->thread_blocks ? wanted : plan->thread_blocks;
  if (shares > 1) axes->at[axes->count++] = (plan_axis){shares, {{[AT_ORDINAL] = 1}}};
  plan->job.rows.count = shares;
}

static void set_spare_axes_aside(launch_plan *plan) {
  axis_set *axes = &plan->shape.axes;
  plan->spare.count = 0;
  plan->place_count = 1;
  while (axes->count + (plan->shape.parts > 1) > LAUNCH_DIGITS) {
    int shortest = axes->count - 1;
    for (int i = shortest; i-- > 0;)
      if (axes->at[i].extent < axes->at[shortest].extent) shortest = i;
    plan->place_count *= axes->at[shortest].extent;
    plan->spare.at[plan->spare.count++] = take_axis(axes, shortest);
  }
}

static void add_digit(launch *job, const plan_axis *axis) {
  const uint64_t extent = (uint64_t)axis->extent;
  if (job->digits < LAUNCH_DIGITS - 1)
    job->divisors[job->digits] = (launch_divisor){extent, dlrand_reciprocal64(extent)};
  job->steps[job->digits++] = encode_place(axis->step);
  job->items *= extent;
}

// Digits go in order of memory, the row's parts among them, so that neighbouring threads write
// neighbouring bytes.
static void encode_shape(const pass_shape *shape, launch *job) {
  job->length = shape->along.extent;
  job->along = encode_place(shape->along.step);
  job->lane_bits = (uint32_t)__builtin_ctz(shape->lanes);
  job->items = shape->lanes;
  job->digits = 0;
  job->part_digit = LAUNCH_DIGITS;
  const int closer = count_closer(shape);
  for (int i = 0; i <= shape->axes.count; i++) {
    if (i == closer && shape->parts > 1) {
      job->part_digit = job->digits;
      add_digit(job, &(plan_axis){.extent = shape->parts});
    }
    if (i < shape->axes.count) add_digit(job, &shape->axes.at[i]);
  }
}

static void start_pass(launch_plan *plan, device_size device) {
  const uint32_t kernel_threads = describe_kernel(plan->kernel)->most_threads;
  if (device.most_threads > kernel_threads) device.most_threads = kernel_threads;
  if (plan->row_kernel) shape_row_pass(plan, device);
  if (plan->shape.unit_values && device.most_threads > FILL_THREADS)
    device.most_threads = FILL_THREADS;
  if (plan->thread_blocks) share_blocks(plan, device);
  if (plan->shape.unit_values) cut_strips(plan, device);
  set_spare_axes_aside(plan);
  encode_shape(&plan->shape, &plan->job);
  const uint32_t lanes = plan->shape.lanes;
  plan->group_threads =
      lanes_for(lanes > GROUP_THREADS ? lanes : GROUP_THREADS, device.most_threads);
  const uint64_t threads = plan->job.items < MOST_THREADS ? plan->job.items : MOST_THREADS;
  plan->groups = (uint32_t)divide_up((int64_t)threads, plan->group_threads);
  plan->next_place = 0;
}

bool next_launch(launch_plan *plan, device_size device) {
  if (plan->next_place == plan->place_count) {
    if (++plan->pass == plan->pass_count) return false;
    start_pass(plan, device);
  }
  position start = plan->origin;
  int64_t number = plan->next_place++;
  for (int i = 0; number; i++) {
    advance(&start, &plan->spare.at[i], number % plan->spare.at[i].extent);
    number /= plan->spare.at[i].extent;
  }
  plan->job.start = encode_place(start);
  return true;
}
