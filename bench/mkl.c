// Intel MKL's Philox, on one thread and on its best kernels.
#include "peers.h"

#include <mkl_service.h>
#include <mkl_vsl.h>

#include <stdlib.h>
#include <string.h>

// On other makers' processors MKL picks generic kernels several times slower, which would flatter
// dlrand. These answer its vendor check: the first before 2025.3, the second from then on.
typedef int vendor_check(void);
__attribute__((visibility("default"))) int mkl_serv_intel_cpu_true(void);
__attribute__((visibility("default"))) vendor_check *mkl_serv_get_cpu_true(void);

int mkl_serv_intel_cpu_true(void) {
  return 1;
}

vendor_check *mkl_serv_get_cpu_true(void) {
  return mkl_serv_intel_cpu_true;
}

static VSLStreamStatePtr stream;

static void check(int status) {
  if (status == VSL_STATUS_OK) return;
  (void)fprintf(stderr, "MKL failed with status %d\n", status);
  exit(EXIT_FAILURE);
}

// The kernels that MKL chose show in the process's memory map.
static dlrand_text loaded_kernels(void) {
  dlrand_text name = {"unknown kernels"};
  FILE *maps = fopen("/proc/self/maps", "r");
  for (char line[4096]; maps && fgets(line, sizeof line, maps);) {
    const char *found = strstr(line, "libmkl_vml_");
    if (found) (void)snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(found, "."), found);
  }
  if (maps) (void)fclose(maps);
  return name;
}

static dlrand_text start(const char *device) {
  if (stream) {
    check(vslDeleteStream(&stream));
  } else {
    mkl_set_threading_layer(MKL_THREADING_SEQUENTIAL);
    if (strstr(device, "(avx2)")) mkl_enable_instructions(MKL_ENABLE_AVX2);
  }
  check(vslNewStream(&stream, VSL_BRNG_PHILOX4X32X10, BENCH_SEED));
  MKLVersion version;
  mkl_get_version(&version);
  dlrand_text result;
  (void)snprintf(result.text, sizeof result.text, "%d.%d, %.100s", version.MajorVersion,
                 version.UpdateVersion, loaded_kernels().text);
  return result;
}

// MKL writes int32, so its figure includes narrowing to bytes, a cached piece at a time.
static void bernoulli(const task *job) {
  enum { PIECE = 2048 };
  int wide[PIECE];
  uint8_t *out = host_output(job);
  for (int64_t done = 0; done < job->elements; done += PIECE) {
    const int count = job->elements - done < PIECE ? (int)(job->elements - done) : PIECE;
    check(viRngBernoulli(VSL_RNG_METHOD_BERNOULLI_ICDF, stream, count, wide,
                         job->params[0].value.f64));
    for (int i = 0; i < count; i++) out[done + i] = (uint8_t)wide[i];
  }
}

static void normal(const task *job, int method) {
  const double mean = job->params[0].value.f64, std = job->params[1].value.f64;
  const int count = (int)job->elements;
  check(job->work->type == DLRAND_FLOAT64
            ? vdRngGaussian(method, stream, count, host_output(job), mean, std)
            : vsRngGaussian(method, stream, count, host_output(job), (float)mean, (float)std));
}

static void uniform(const task *job) {
  const double low = job->params[0].value.f64, high = job->params[1].value.f64;
  const int count = (int)job->elements, method = VSL_RNG_METHOD_UNIFORM_STD;
  check(job->work->type == DLRAND_FLOAT64
            ? vdRngUniform(method, stream, count, host_output(job), low, high)
            : vsRngUniform(method, stream, count, host_output(job), (float)low, (float)high));
}

static void run(const void *argument) {
  const task *job = argument;
  const int count = (int)job->elements;
  switch (job->work->op) {
    case DLRAND_OP_UNIFORM: uniform(job); break;
    case DLRAND_OP_NORMAL: normal(job, VSL_RNG_METHOD_GAUSSIAN_ICDF); break;
    case DLRAND_OP_BERNOULLI: bernoulli(job); break;
    case DLRAND_OP_RANDINT:
      check(viRngUniform(VSL_RNG_METHOD_UNIFORM_STD, stream, count, host_output(job),
                         (int)job->params[0].value.i64, (int)job->params[1].value.i64));
      break;
    default:
      check(viRngUniformBits(VSL_RNG_METHOD_UNIFORMBITS_STD, stream, count, host_output(job)));
  }
}

static void run_bits32(const void *argument) {
  const task *job = argument;
  check(viRngUniformBits32(VSL_RNG_METHOD_UNIFORMBITS32_STD, stream, (int)job->elements,
                           host_output(job)));
}

static void run_box_muller(const void *job) {
  normal(job, VSL_RNG_METHOD_GAUSSIAN_BOXMULLER2);
}

static size_t enter(const task *job, contender *field) {
  if (job->work->type == DLRAND_BFLOAT16) return 0;
  size_t count = 0;
  field[count++] = (contender){.run = run, .task = job};
  if (job->work->op == DLRAND_OP_BITS) field[count++] = (contender){.run = run_bits32, .task = job};
  if (job->work->op == DLRAND_OP_NORMAL)
    field[count++] = (contender){.run = run_box_muller, .task = job};
  return count;
}

const peer MKL_PEER = {"MKL", start, enter};
