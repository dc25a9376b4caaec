// What lets the kernel headers compile as C, C++, CUDA and OpenCL C.
//
// In all of them, a function for 64 bits has the contract of its twin for 32, unless it has its
// own.
#ifndef DLRAND_KERNEL_PORTABLE_H
#define DLRAND_KERNEL_PORTABLE_H

#if defined(__FAST_MATH__) || defined(__FAST_RELAXED_MATH__) ||                                    \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "dlrand's kernels need IEEE arithmetic; build them without fast-math"
#endif

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define DLRAND_OPENCL 1
#pragma OPENCL FP_CONTRACT OFF
#if defined(cl_khr_fp64) && !defined(DLRAND_NO_F64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#elif !defined(DLRAND_NO_F64)
#define DLRAND_NO_F64 1 // Leaves out all that needs `double`.
#endif
typedef uint dlrand_u32;
typedef int dlrand_i32;
typedef ulong dlrand_u64;
typedef long dlrand_i64;
#else
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
typedef uint32_t dlrand_u32;
typedef int32_t dlrand_i32;
typedef uint64_t dlrand_u64;
typedef int64_t dlrand_i64;
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "dlrand supports only little-endian machines"
#endif
#endif

// A GPU keeps an array in registers only if the loops over it unroll.
#if defined(__CUDA_ARCH__) || defined(DLRAND_OPENCL)
#define DLRAND_UNROLL_ON_DEVICE _Pragma("unroll")
#else
#define DLRAND_UNROLL_ON_DEVICE
#endif

#ifdef __CUDACC__
#define DLRAND_FN static __host__ __device__ __forceinline__
#else
#define DLRAND_FN static inline __attribute__((always_inline, unused))
#endif

#endif
