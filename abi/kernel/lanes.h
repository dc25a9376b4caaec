// The operations that maths and samplers are written in. Here a value has one lane, so
// dlrand_vf32 is a float. A SIMD backend defines DLRAND_CUSTOM_LANES and supplies the same names
// on vector types, and the same source then gives the same bits many lanes at a time.
//
// Beyond these, lane code uses only + and - on floats; + - * & | ^ ~ << >> on unsigned integers;
// and & | on masks. The 32-bit and 64-bit families never mix, as their lane counts may differ.
//
// Such a backend may also define DLRAND_LANES_HAVE_F16, _ROTATE or _EXPONENT, and supply its own
// instructions for those. dlrand_exponent32 and 64 give floor(log2 x) as a float.
#ifndef DLRAND_KERNEL_LANES_H
#define DLRAND_KERNEL_LANES_H

#include "convert.h"

#ifndef DLRAND_CUSTOM_LANES

typedef dlrand_u32 dlrand_vu32;
typedef dlrand_u64 dlrand_vu64;
typedef float dlrand_vf32;
typedef int dlrand_mask32;
typedef int dlrand_mask64;

// Hides a product from the compiler, which could otherwise fuse it with a sum, whatever its flags.
#if defined(DLRAND_OPENCL) || defined(__CUDA_ARCH__)
#define DLRAND_KEEP_UNFUSED(product) (void)(product)
#elif defined(__x86_64__)
#define DLRAND_KEEP_UNFUSED(product) __asm__("" : "+x"(product))
#else
#define DLRAND_KEEP_UNFUSED(product) __asm__("" : "+w"(product))
#endif

// clang-format off
// A splat gives every lane that value.
DLRAND_FN dlrand_vu32 dlrand_splat_u32(dlrand_u32 x) { return x; }
DLRAND_FN dlrand_vf32 dlrand_splat_f32(float x) { return x; }
DLRAND_FN dlrand_vu64 dlrand_splat_u64(dlrand_u64 x) { return x; }

// Shifts right, copying the top bit.
DLRAND_FN dlrand_vu32 dlrand_shift_signed32(dlrand_vu32 x, int count) { return (dlrand_u32)((dlrand_i32)x >> count); }
// The high word of the product.
DLRAND_FN dlrand_vu32 dlrand_mul_high32(dlrand_vu32 a, dlrand_vu32 b) { return (dlrand_u32)((dlrand_u64)a * b >> 32); }
// Of the low 32 bits of each.
DLRAND_FN dlrand_vu64 dlrand_mul_halves(dlrand_vu64 a, dlrand_vu64 b) { return (dlrand_u64)(dlrand_u32)a * (dlrand_u32)b; }
DLRAND_FN dlrand_vu32 dlrand_min_u32(dlrand_vu32 a, dlrand_vu32 b) { return a < b ? a : b; }

// Whether a <= b. For floats that is false if either is NaN.
DLRAND_FN dlrand_mask32 dlrand_at_most_u32(dlrand_vu32 a, dlrand_vu32 b) { return a <= b; }
DLRAND_FN dlrand_mask64 dlrand_at_most_u64(dlrand_vu64 a, dlrand_vu64 b) { return a <= b; }
DLRAND_FN dlrand_mask32 dlrand_at_most_f32(dlrand_vf32 a, dlrand_vf32 b) { return a <= b; }
DLRAND_FN dlrand_mask32 dlrand_invert32(dlrand_mask32 mask) { return !mask; }
DLRAND_FN dlrand_mask64 dlrand_invert64(dlrand_mask64 mask) { return !mask; }
// Whether any lane is set. It only ever skips work: no lane's result depends on another's.
DLRAND_FN bool dlrand_any32(dlrand_mask32 mask) { return mask; }
DLRAND_FN bool dlrand_any64(dlrand_mask64 mask) { return mask; }
// `yes` where the mask is set, and `no` elsewhere.
DLRAND_FN dlrand_vu32 dlrand_select32(dlrand_mask32 mask, dlrand_vu32 yes, dlrand_vu32 no) { return mask ? yes : no; }
DLRAND_FN dlrand_vu64 dlrand_select64(dlrand_mask64 mask, dlrand_vu64 yes, dlrand_vu64 no) { return mask ? yes : no; }
// By the top bit of `x`.
DLRAND_FN dlrand_vu32 dlrand_select_top32(dlrand_vu32 x, dlrand_vu32 yes, dlrand_vu32 no) { return x >> 31 ? yes : no; }
DLRAND_FN dlrand_vu64 dlrand_select_top64(dlrand_vu64 x, dlrand_vu64 yes, dlrand_vu64 no) { return x >> 63 ? yes : no; }

// Both give `b` if either is NaN.
DLRAND_FN dlrand_vf32 dlrand_min32(dlrand_vf32 a, dlrand_vf32 b) { return a < b ? a : b; }
DLRAND_FN dlrand_vf32 dlrand_max32(dlrand_vf32 a, dlrand_vf32 b) { return a > b ? a : b; }
// To nearest, from a signed word or an unsigned one.
DLRAND_FN dlrand_vf32 dlrand_f32_from_i32(dlrand_vu32 x) { return (float)(dlrand_i32)x; }
DLRAND_FN dlrand_vf32 dlrand_f32_from_u32(dlrand_vu32 x) { return (float)x; }

#if defined(DLRAND_OPENCL)
// A float's bits, the float with those bits, and a * b + c rounded once.
DLRAND_FN dlrand_vu32 dlrand_bits32(dlrand_vf32 x) { return as_uint(x); }
DLRAND_FN dlrand_vf32 dlrand_as_f32(dlrand_vu32 x) { return as_float(x); }
DLRAND_FN dlrand_vf32 dlrand_fma32(dlrand_vf32 a, dlrand_vf32 b, dlrand_vf32 c) { return fma(a, b, c); }
#else
DLRAND_FN dlrand_vu32 dlrand_bits32(dlrand_vf32 x) { dlrand_vu32 y; memcpy(&y, &x, sizeof y); return y; }
DLRAND_FN dlrand_vf32 dlrand_as_f32(dlrand_vu32 x) { dlrand_vf32 y; memcpy(&y, &x, sizeof y); return y; }
DLRAND_FN dlrand_vf32 dlrand_fma32(dlrand_vf32 a, dlrand_vf32 b, dlrand_vf32 c) { return fmaf(a, b, c); }
#endif

#if defined(__CUDA_ARCH__)
// A product that is never fused with a sum.
DLRAND_FN dlrand_vf32 dlrand_mul32(dlrand_vf32 a, dlrand_vf32 b) { return __fmul_rn(a, b); }
#else
DLRAND_FN dlrand_vf32 dlrand_mul32(dlrand_vf32 a, dlrand_vf32 b) { float y = a * b; DLRAND_KEEP_UNFUSED(y); return y; }
#endif

// The correctly rounded root of x, which is 0 or from 2^-100 to 2^100, from an estimate within 8 ulp.
// A Newton step leaves at most one place to go, and Tuckerman's test says which way.
DLRAND_FN float dlrand_repair_sqrt32(float x, float estimate) {
  const float root = dlrand_fma32(dlrand_fma32(-estimate, estimate, x), 0.5F / estimate, estimate);
  const float below = dlrand_as_f32(dlrand_bits32(root) - 1), above = dlrand_as_f32(dlrand_bits32(root) + 1);
  const float raised = dlrand_fma32(root, above, -x) < 0 ? above : root;
  const float nearest = dlrand_fma32(root, below, -x) < 0 ? raised : below;
  return x == 0 ? x : nearest;
}

// The correctly rounded quotient, from a division that is only right for zeros, infinities and NaN.
DLRAND_FN float dlrand_repair_div32(float a, float b) {
  const dlrand_u32 x = dlrand_bits32(a), y = dlrand_bits32(b);
  const bool special = (x << 1) - 1 >= 0xfeffffffU || (y << 1) - 1 >= 0xfeffffffU;
  return special ? a / b : dlrand_as_f32(dlrand_divide_f32_bits(x, y));
}

// OpenCL's sqrt and division may be off by 3 ulp. Define DLRAND_ROUNDED_SQRT if the device reports
// CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT and the program is built with that option.
#if defined(__CUDA_ARCH__)
DLRAND_FN dlrand_vf32 dlrand_sqrt32(dlrand_vf32 x) { return __fsqrt_rn(x); }
DLRAND_FN dlrand_vf32 dlrand_div32(dlrand_vf32 a, dlrand_vf32 b) { return __fdiv_rn(a, b); }
#elif !defined(DLRAND_OPENCL)
DLRAND_FN dlrand_vf32 dlrand_sqrt32(dlrand_vf32 x) { return sqrtf(x); }
DLRAND_FN dlrand_vf32 dlrand_div32(dlrand_vf32 a, dlrand_vf32 b) { return a / b; }
#elif defined(DLRAND_ROUNDED_SQRT)
DLRAND_FN dlrand_vf32 dlrand_sqrt32(dlrand_vf32 x) { return sqrt(x); }
DLRAND_FN dlrand_vf32 dlrand_div32(dlrand_vf32 a, dlrand_vf32 b) { return a / b; }
#else
#ifndef DLRAND_SQRT_ESTIMATE
#define DLRAND_SQRT_ESTIMATE(x) sqrt(x)
#endif
DLRAND_FN dlrand_vf32 dlrand_sqrt32(dlrand_vf32 x) { return dlrand_repair_sqrt32(x, DLRAND_SQRT_ESTIMATE(x)); }
DLRAND_FN dlrand_vf32 dlrand_div32(dlrand_vf32 a, dlrand_vf32 b) { return dlrand_repair_div32(a, b); }
#endif

#ifndef DLRAND_NO_F64
typedef double dlrand_vf64;

DLRAND_FN dlrand_vf64 dlrand_splat_f64(double x) { return x; }
DLRAND_FN dlrand_mask64 dlrand_at_most_f64(dlrand_vf64 a, dlrand_vf64 b) { return a <= b; }
DLRAND_FN dlrand_vf64 dlrand_min64(dlrand_vf64 a, dlrand_vf64 b) { return a < b ? a : b; }
DLRAND_FN dlrand_vf64 dlrand_max64(dlrand_vf64 a, dlrand_vf64 b) { return a > b ? a : b; }
// For x below 2^53.
DLRAND_FN dlrand_vf64 dlrand_f64_from_u53(dlrand_vu64 x) { return (double)(dlrand_i64)x; }
DLRAND_FN dlrand_vf64 dlrand_fma64(dlrand_vf64 a, dlrand_vf64 b, dlrand_vf64 c) { return fma(a, b, c); }
DLRAND_FN dlrand_vf64 dlrand_div64(dlrand_vf64 a, dlrand_vf64 b) { return a / b; }
DLRAND_FN dlrand_vf64 dlrand_sqrt64(dlrand_vf64 x) { return sqrt(x); }
DLRAND_FN dlrand_vf64 dlrand_floor64(dlrand_vf64 x) { return floor(x); }

#if defined(DLRAND_OPENCL)
DLRAND_FN dlrand_vu64 dlrand_bits64(dlrand_vf64 x) { return as_ulong(x); }
DLRAND_FN dlrand_vf64 dlrand_as_f64(dlrand_vu64 x) { return as_double(x); }
#else
DLRAND_FN dlrand_vu64 dlrand_bits64(dlrand_vf64 x) { dlrand_vu64 y; memcpy(&y, &x, sizeof y); return y; }
DLRAND_FN dlrand_vf64 dlrand_as_f64(dlrand_vu64 x) { dlrand_vf64 y; memcpy(&y, &x, sizeof y); return y; }
#endif

#if defined(__CUDA_ARCH__)
DLRAND_FN dlrand_vf64 dlrand_mul64(dlrand_vf64 a, dlrand_vf64 b) { return __dmul_rn(a, b); }
#else
DLRAND_FN dlrand_vf64 dlrand_mul64(dlrand_vf64 a, dlrand_vf64 b) { double y = a * b; DLRAND_KEEP_UNFUSED(y); return y; }
#endif
#endif // DLRAND_NO_F64
// clang-format on

#endif // DLRAND_CUSTOM_LANES

// One step of Horner's rule.
DLRAND_FN dlrand_vf32 dlrand_horner32(dlrand_vf32 sum, dlrand_vf32 x, float coefficient) {
  return dlrand_fma32(sum, x, dlrand_splat_f32(coefficient));
}

#ifndef DLRAND_NO_F64
DLRAND_FN dlrand_vf64 dlrand_horner64(dlrand_vf64 sum, dlrand_vf64 x, double coefficient) {
  return dlrand_fma64(sum, x, dlrand_splat_f64(coefficient));
}
#endif

#endif
