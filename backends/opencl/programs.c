// Building kernels on first use, and enqueuing them.
#include "device.h"

#include <dlrand/host.h>

extern const unsigned char kernel_source[]; // kernel.cl with all that it includes.

enum {
  CPU_VECTOR_BLOCKS = 16,
  CPU_STRETCH_VALUES = 1 << 16, // The least that repays a work-group on a CPU, for a basic op.
  CPU_STRETCH_OP_VALUES = 1 << 10,
  CPU_ITEMS_PER_CORE = 8,
  GPU_ITEMS_PER_CORE = 2048,
};

int vector_blocks(const dlrand_device *device) {
  return device->can.is_cpu ? CPU_VECTOR_BLOCKS : 0;
}

static dlrand_status fail_build(const dlrand_device *device, cl_program program, const char *name,
                                cl_int code, dlrand_error *error) {
  size_t bytes = 0;
  void *log = NULL;
  if (opencl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes) ==
          CL_SUCCESS &&
      dlrand_host_allocate(&device->host, bytes + 1, &log, NULL) == DLRAND_OK)
    (void)opencl.clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
  dlrand_error cause = DLRAND_ERROR_INIT;
  const dlrand_status status = check_cl(code, "clBuildProgram", &cause);
  dlrand_set_error(error, status, "cannot build the kernel %s: %s: %s", name, cause.message,
                   log ? (const char *)log : "there is no log");
  if (log) dlrand_host_release(&device->host, log);
  return status;
}

static dlrand_status compile(const dlrand_device *device, cl_program program, const char *name,
                             const char *own_options, cl_kernel *result, dlrand_error *error) {
  const abilities *can = &device->can;
  char options[352];
  (void)snprintf(options, sizeof options, "-cl-std=CL1.2 -DDLRAND_PROBED_FLOATS -w %s%s%s%s",
                 own_options, can->float64 ? "" : " -DDLRAND_NO_F64",
                 can->rounded_sqrt ? " -cl-fp32-correctly-rounded-divide-sqrt -DDLRAND_ROUNDED_SQRT"
                                   : "",
                 can->spoils_sqrt ? " -DSPOIL_SQRT" : "");
  cl_int code = opencl.clBuildProgram(program, 1, &device->id, options, NULL, NULL);
  if (code != CL_SUCCESS) return fail_build(device, program, name, code, error);
  *result = opencl.clCreateKernel(program, "run", &code);
  return check_cl(code, "clCreateKernel", error);
}

dlrand_status compile_kernel(const dlrand_device *device, const unsigned char *source,
                             const char *name, const char *options, cl_kernel *result,
                             dlrand_error *error) {
  cl_int code = CL_SUCCESS;
  const char *text = (const char *)source;
  cl_program program = opencl.clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
  DLRAND_TRY(check_cl(code, "clCreateProgramWithSource", error));
  const dlrand_status status = compile(device, program, name, options, result, error);
  (void)opencl.clReleaseProgram(program); // The kernel keeps it.
  return status;
}

static dlrand_status build_locked(dlrand_device *device, int kernel, dlrand_error *error) {
  built_kernel *slot = &device->kernels[kernel];
  if (slot->kernel) return DLRAND_OK;
  const kernel_info *info = describe_kernel(kernel);
  const kernel_variant variant = info->variant;
  char which[96], options[192];
  if (kernel > LAST_BASIC_KERNEL)
    (void)snprintf(which, sizeof which, "-DRUN=run_%s", info->body);
  else
    (void)snprintf(which, sizeof which, "-DOP=%d -DBYTES=%d -DFORMAT=%d -DDENSE=%d",
                   (int)variant.op, variant.bytes, (int)variant.format, variant.dense);
  // That option lets float64 flush too, so its kernels must not have it.
  (void)snprintf(options, sizeof options, "%s -DUSES_CHACHA20=%d -DON_CPU=%d -DVECTOR_BLOCKS=%d%s",
                 which, info->uses_chacha20, device->can.is_cpu,
                 variant.dense ? vector_blocks(device) : 0,
                 device->can.denormals || variant.bytes == 8 ? "" : " -cl-denorms-are-zero");
  cl_kernel built = NULL;
  DLRAND_TRY(compile_kernel(device, kernel_source, info->name, options, &built, error));
  size_t most = 1;
  (void)opencl.clGetKernelWorkGroupInfo(built, device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof most,
                                        &most, NULL);
  // One size for every launch, since some drivers compile again for each.
  slot->group_size = device->can.is_cpu ? 1 : GROUP_THREADS;
  while (slot->group_size > 1 && slot->group_size > most) slot->group_size /= 2;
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

// How many of a launch's items a CPU's work-item takes.
static uint64_t cpu_stretch(const dlrand_device *device, const launch_plan *plan) {
  const int64_t values =
      plan->kernel > LAST_BASIC_KERNEL ? CPU_STRETCH_OP_VALUES : CPU_STRETCH_VALUES;
  const uint64_t least = (uint64_t)(values / plan->item_values);
  const uint64_t share =
      plan->job.items / ((uint64_t)device->can.compute_units * CPU_ITEMS_PER_CORE) + 1;
  return share > least ? share : least;
}

static dlrand_status enqueue_locked(const dlrand_device *device, cl_command_queue queue,
                                    launch_plan *plan, dlrand_error *error) {
  const built_kernel *slot = &device->kernels[plan->kernel];
  for (cl_uint i = 0; i < BUFFER_COUNT; i++) {
    cl_mem buffer = plan->buffers[i].tensor ? plan->buffers[i].tensor->data : NULL;
    CL_TRY(clSetKernelArg, slot->kernel, 1 + i, sizeof(cl_mem), &buffer);
  }
  const device_size size = {
      device->can.is_cpu ? 0 : (uint64_t)device->can.compute_units * GPU_ITEMS_PER_CORE,
      (uint32_t)slot->group_size};
  for (int64_t number = 0; next_launch(plan, size); number++) {
    const cl_ulong stretch = device->can.is_cpu ? cpu_stretch(device, plan) : 0;
    const size_t threads = stretch ? (plan->job.items + stretch - 1) / stretch
                                   : (size_t)plan->groups * plan->group_threads;
    const size_t items = (threads + slot->group_size - 1) / slot->group_size * slot->group_size;
    CL_TRY(clSetKernelArg, slot->kernel, 1 + BUFFER_COUNT, sizeof stretch, &stretch);
    CL_TRY(clSetKernelArg, slot->kernel, 0, sizeof plan->job, &plan->job);
    const cl_int code = opencl.clEnqueueNDRangeKernel(queue, slot->kernel, 1, NULL, &items,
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
