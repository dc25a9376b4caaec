// Building kernels on first use, and enqueuing them.
#include "device.h"

#include <dlrand/host.h>

extern const unsigned char kernel_source[]; // kernel.cl with all that it includes.

enum {
  CPU_VECTOR_BLOCKS = 16,
  CPU_STRETCH_VALUES = 1 << 16, // The least that repays a work-group on a CPU.
  CPU_STRETCH_OP_UNITS = 256,
  CPU_ITEMS_PER_CORE = 8,
  GPU_GROUP_SIZE = 256,
  GPU_ITEMS_PER_CORE = 2048,
};

int vector_blocks(const dlrand_device *device) {
  return device->can.is_cpu ? CPU_VECTOR_BLOCKS : 0;
}

static dlrand_status fail_build(const dlrand_device *device, cl_program program, int kernel,
                                cl_int code, dlrand_error *error) {
  size_t bytes = 0;
  void *log = NULL;
  if (clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes) ==
          CL_SUCCESS &&
      dlrand_host_allocate(&device->host, bytes + 1, &log, NULL) == DLRAND_OK)
    (void)clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
  dlrand_error cause = DLRAND_ERROR_INIT;
  const dlrand_status status = check_cl(code, "clBuildProgram", &cause);
  dlrand_set_error(error, status, "cannot build the kernel %s: %s: %s",
                   describe_kernel(kernel)->name, cause.message,
                   log ? (const char *)log : "there is no log");
  if (log) dlrand_host_release(&device->host, log);
  return status;
}

static dlrand_status compile(const dlrand_device *device, cl_program program, int kernel,
                             cl_kernel *result, dlrand_error *error) {
  const kernel_variant variant = describe_kernel(kernel)->variant;
  const abilities *can = &device->can;
  char which[96], options[256];
  if (kernel > LAST_BASIC_KERNEL)
    (void)snprintf(which, sizeof which, "-DRUN=run_%s", describe_kernel(kernel)->name);
  else
    (void)snprintf(which, sizeof which, "-DOP=%d -DBYTES=%d -DFORMAT=%d -DDENSE=%d",
                   (int)variant.op, variant.bytes, (int)variant.format, variant.dense);
  (void)snprintf(options, sizeof options, "-cl-std=CL1.2 -w %s -DVECTOR_BLOCKS=%d%s%s%s%s", which,
                 variant.dense ? vector_blocks(device) : 0, can->float64 ? "" : " -DDLRAND_NO_F64",
                 can->denormals ? "" : " -cl-denorms-are-zero",
                 can->rounded_sqrt ? " -cl-fp32-correctly-rounded-divide-sqrt -DDLRAND_ROUNDED_SQRT"
                                   : "",
                 can->spoils_sqrt ? " -DSPOIL_SQRT" : "");
  cl_int code = clBuildProgram(program, 1, &device->id, options, NULL, NULL);
  if (code != CL_SUCCESS) return fail_build(device, program, kernel, code, error);
  *result = clCreateKernel(program, "fill", &code);
  return check_cl(code, "clCreateKernel", error);
}

static dlrand_status build_locked(dlrand_device *device, int kernel, dlrand_error *error) {
  built_kernel *slot = &device->kernels[kernel];
  if (slot->kernel) return DLRAND_OK;
  cl_int code = CL_SUCCESS;
  const char *source = (const char *)kernel_source;
  cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
  DLRAND_TRY(check_cl(code, "clCreateProgramWithSource", error));
  cl_kernel built = NULL;
  const dlrand_status status = compile(device, program, kernel, &built, error);
  (void)clReleaseProgram(program); // The kernel keeps it.
  if (status != DLRAND_OK) return status;
  size_t most = 1;
  (void)clGetKernelWorkGroupInfo(built, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most,
                                 NULL);
  // One size for every launch, since some drivers compile again for each.
  const size_t wanted = device->can.is_cpu ? 1 : GPU_GROUP_SIZE;
  slot->group_size = most < wanted ? most : wanted;
  slot->kernel = built;
  return DLRAND_OK;
}

dlrand_status build_kernel(dlrand_device *device, int kernel, dlrand_error *error) {
  built_kernel *slot = &device->kernels[kernel];
  if (slot->kernel) return DLRAND_OK;
  pthread_mutex_lock(&slot->lock);
  const dlrand_status status = build_locked(device, kernel, error);
  pthread_mutex_unlock(&slot->lock);
  return status;
}

// How many units a CPU's work-item takes.
static uint64_t cpu_stretch(const dlrand_device *device, const launch_plan *plan) {
  const uint64_t values = (uint64_t)kernel_unit_values(plan->kernel, CPU_VECTOR_BLOCKS);
  const uint64_t least =
      plan->kernel > LAST_BASIC_KERNEL ? CPU_STRETCH_OP_UNITS : CPU_STRETCH_VALUES / values;
  const uint64_t share =
      plan->job.units / ((uint64_t)device->can.compute_units * CPU_ITEMS_PER_CORE) + 1;
  return share > least ? share : least;
}

static dlrand_status enqueue_locked(const dlrand_device *device, cl_command_queue queue,
                                    launch_plan *plan, dlrand_error *error) {
  const built_kernel *slot = &device->kernels[plan->kernel];
  for (cl_uint i = 0; i < BUFFER_COUNT; i++) {
    cl_mem buffer = plan->buffers[i].tensor ? plan->buffers[i].tensor->data : NULL;
    CL_TRY(clSetKernelArg, slot->kernel, 1 + i, sizeof(cl_mem), &buffer);
  }
  for (int64_t number = 0; next_launch(plan); number++) {
    const cl_ulong stretch = device->can.is_cpu ? cpu_stretch(device, plan) : 0;
    const uint64_t resident = (uint64_t)device->can.compute_units * GPU_ITEMS_PER_CORE;
    const size_t groups = stretch ? (plan->job.units + stretch - 1) / stretch
                                  : gpu_groups(plan->job.units, resident, slot->group_size);
    const size_t items = groups * slot->group_size;
    CL_TRY(clSetKernelArg, slot->kernel, 1 + BUFFER_COUNT, sizeof stretch, &stretch);
    CL_TRY(clSetKernelArg, slot->kernel, 0, sizeof plan->job, &plan->job);
    const cl_int code = clEnqueueNDRangeKernel(queue, slot->kernel, 1, NULL, &items,
                                               &slot->group_size, 0, NULL, NULL);
    DLRAND_TRY(after_launch(number, check_cl(code, "clEnqueueNDRangeKernel", error), error));
  }
  return DLRAND_OK;
}

dlrand_status enqueue_plan(dlrand_device *device, cl_command_queue queue, launch_plan *plan,
                           dlrand_error *error) {
  pthread_mutex_t *lock = &device->kernels[plan->kernel].lock;
  pthread_mutex_lock(lock);
  const dlrand_status status = enqueue_locked(device, queue, plan, error);
  pthread_mutex_unlock(lock);
  return status;
}
