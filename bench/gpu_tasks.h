// A typical call of any op, with its tensors on a device.
#pragma once

#include "support/buffer.h"

#include <dlrand/ops.h>

typedef enum gpu_variant {
  PLAIN,
  THREEFRY,
  CHACHA20,
  TORCH_CUDA,
  DEVICE_KEY, // As a CUDA graph and JAX pass one.
  KEY_BATCH,
  COLUMN_SHARD,
  TENSOR_PARAMS, // Each has a value for every element.
  UNWEIGHTED,
  WITHOUT_REPLACEMENT,
  TOP_K_AND_P,
  TOP_P,
  VARIANT_COUNT
} gpu_variant;

typedef struct gpu_workload {
  uint32_t op;
  dlrand_type type;
  gpu_variant variant;
  int64_t rows, width; // 0 for what suits the op. Both shrink to fit the memory.
} gpu_workload;

typedef struct gpu_memory {
  dlrand_context *context;
  int64_t elements;
  buffer out, input; // Room for that many float64, and that many float32. Tasks share both.
} gpu_memory;

// It points into itself, so it must not move.
typedef struct gpu_task {
  gpu_workload workload;
  char name[80];
  dlrand_context *context;
  const buffer *memory;
  dlrand_key key;
  DLTensor out, keys, scratch, tensors[DLRAND_MAX_PARAMS];
  dlrand_param params[DLRAND_MAX_PARAMS];
  dlrand_options options;
  int64_t shape[2], square[2], key_shape[2], whole[2], offset[2], scratch_bytes;
  buffer lent;
} gpu_task;

// These end the program on an error.
gpu_memory make_gpu_memory(dlrand_context *context, const dlrand_backend *gpu, int64_t elements);
void make_gpu_task(const gpu_memory *memory, gpu_workload workload, gpu_task *task);
void run_gpu_task(const void *argument); // A contender's `run`, which waits for the device.

void free_gpu_task(gpu_task *task);
