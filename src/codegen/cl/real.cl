// Real arithmetic where NumPy and OpenCL's built-in functions differ.

//@ real
I isinf_T(T a) { return fabs(a) == (T)INFINITY; }

//@ real
I isfinite_T(T a) { return fabs(a) < (T)INFINITY; }

// PoCL rounds by a long sequence of integer operations. Clang's own functions are one instruction,
// and a fifth of the time.
//@ real
T floor_T(T a) {
#if __clang_major__ >= 14 && defined(__SSE4_1__)
  return __builtin_elementwise_floor(a);
#else
  return floor(a);
#endif
}

//@ real
T ceil_T(T a) {
#if __clang_major__ >= 14 && defined(__SSE4_1__)
  return __builtin_elementwise_ceil(a);
#else
  return ceil(a);
#endif
}

//@ real
T trunc_T(T a) {
#if __clang_major__ >= 14 && defined(__SSE4_1__)
  return __builtin_elementwise_trunc(a);
#else
  return trunc(a);
#endif
}

//@ real
T rint_T(T a) {
#if __clang_major__ >= 14 && defined(__SSE4_1__)
  return __builtin_elementwise_roundeven(a);
#else
  return rint(a);
#endif
}

//@ real
T sign_T(T a) { return a > 0.0 ? (T)1 : a < 0.0 ? (T)-1 : a == 0.0 ? (T)0 : a; }

//@ real
__attribute__((noinline)) T fmod_by_lane_T(T a, T b) { return (T)(EACH(fmod(a.LANE, b.LANE))); }

// PoCL's fmod is slow, and for vectors can loop for ever on AVX-512. A quotient that fits the
// significand is at most one too large, and leaves a remainder that fma finds exactly.
//@ real cpu
T fmod_T(T a, T b) {
  const T quotient = trunc_T(fabs(a / b));
  const T rest = fma(-quotient, fabs(b), fabs(a));
  const I fits = quotient < 1.0 / EPSILON && isfinite_T(b);
  if (any_lane_I(!fits)) return fmod_by_lane_T(a, b);
  return copysign(rest < 0.0 ? rest + fabs(b) : rest, a);
}

//@ real
T fmod_T(T a, T b) { return fmod(a, b); }

//@ real
T remainder_T(T a, T b) {
  const T rest = fmod_T(a, b);
  return rest == 0.0 ? copysign((T)0, b) : (rest < 0.0) != (b < 0.0) ? rest + b : rest;
}

// floor(a / b) would be off by one where the quotient rounds up to an integer. Dividing out the
// exact remainder first leaves a quotient that only has to be snapped to the nearest one.
// Infinities give the plain quotient, as the Array API standard has it.
//@ real
T floor_divide_T(T a, T b) {
  const T rest = fmod_T(a, b);
  const T near = (a - rest) / b - ((rest != 0.0 && (rest < 0.0) != (b < 0.0)) ? (T)1 : (T)0);
  const T below = floor_T(near);
  const T whole = near - below > 0.5 ? below + 1.0 : below;
  return b == 0.0 || isinf_T(a) || isinf_T(b) ? a / b : near == 0.0 ? copysign((T)0, a / b) : whole;
}

// A power of two that keeps a number's square, and the rounding error of that, within range.
//@ double
T scale_for_square_T(T a) { return a > 0x1p400 ? (T)0x1p-600 : a < 0x1p-400 ? (T)0x1p600 : (T)1; }

//@ real
T scale_for_square_T(T a) { return a > 0x1p40f ? (T)0x1p-80f : a < 0x1p-40f ? (T)0x1p100f : (T)1; }

// The plain formula, and one step of Newton's method on its exact error. That is as accurate as
// PoCL's own, in a third of the time.
//@ real cpu
T hypot_T(T a, T b) {
  const T larger = fabs(a) > fabs(b) ? fabs(a) : fabs(b);
  const T scale = scale_for_square_T(larger);
  const T x = scale * larger;
  const T y = scale * (fabs(a) > fabs(b) ? b : a);
  const T root = sqrt(fma(x, x, y * y));
  const T roundings = fma(root, root, -(root * root)) - fma(x, x, -(x * x));
  const T excess = fma(-y, y, root * root - x * x) + roundings;
  const T length = (root > 0.0 ? root - excess / (root + root) : root) / scale;
  return isinf_T(a) || isinf_T(b) ? (T)INFINITY : length;
}

// From compute capability 8.0 on, one instruction does a reduction's maximum or minimum. It gives a
// NaN if either operand is one, and takes -0 to be less than +0.
//@ single scalar ptx
T greatest_T(T a, T b) {
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
  return a;
}

//@ single ptx
T greatest_T(T a, T b) { return (T)(EACH(greatest_S(a.LANE, b.LANE))); }

//@ single scalar ptx
T least_T(T a, T b) {
  asm("min.NaN.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
  return a;
}

//@ single ptx
T least_T(T a, T b) { return (T)(EACH(least_S(a.LANE, b.LANE))); }

//@ single ptx
T round_half_T(T a) { return (T)(EACH(from_half_S(to_half_S(a.LANE)))); }

//@ single vector cpu
T round_half_T(T a) {
#if defined(__AVX512F__) && N == 16
  return from_half_T(to_half_T(a));
#else
  return push_to_half_T(a);
#endif
}

//@ real
T round_half_T(T a) { return push_to_half_T(a); }

// Rounds to the nearest float16: adding a power of two pushes the other bits out of the sum.
//@ real
T push_to_half_T(T a) {
  const T size = fabs(a);
  const T octave = as_T(as_I(size) & as_I((T)INFINITY));
  const T push = clamp(octave, (T)0x1p-14f, (T)0x1p16f) * (0x1p-10f / EPSILON);
  const T rounded = (size + push) - push;
  return copysign(rounded > 65504.0 ? (T)INFINITY : rounded, a);
}

// Kahan's compensated addition. The carry is dropped once the total is no longer finite.
//@ real
void accumulate_T(T* total, T* carry, T term) {
  const T corrected = term - *carry;
  const T sum = *total + corrected;
  const T lost = (sum - *total) - corrected;
  *carry = isfinite_T(lost) ? lost : (T)0;
  *total = sum;
}

//@ real
I sorts_before_T(T a, T b) { return !(a >= b) && a == a; }

// A float16's step is its octave over 1024, or half of that on the way down from a power of two.
//@ half
T nextafter_T(T a, T b) {
  const R size = fmin(fabs(a), (R)65536);
  const I shrinks = a != 0.0 && (a > b) == (a > 0.0);
  const R octave = as_R(as_I(shrinks ? size * 0.9999 : size) & as_I((R)INFINITY));
  const R step = fmax(octave, (R)0x1p-14f) * 0x1p-10f;
  const R moved = copysign(shrinks ? size - step : size + step, a == 0.0 ? b : a);
  return a == b ? b : (a != a || b != b) ? a + b : moved;
}

// Neighbouring floats of one sign have neighbouring bits.
//@ real
T nextafter_T(T a, T b) {
  const I shrinks = a != 0.0 && (a > b) == (a > 0.0);
  const T moved = as_T(as_I(fabs(a)) + (shrinks ? (I)-1 : (I)1));
  return a == b ? b : (a != a || b != b) ? a + b : copysign(moved, a == 0.0 ? b : a);
}

// PoCL's vector versions of these two go wrong at the ends of the range.
//@ real
T logb_T(T a) { return (T)(EACH(logb(a.LANE))); }

//@ real
T ldexp_T(T a, T power) {
  const T limited = clamp(power, (T)-2200, (T)2200);
  return (T)(EACH(ldexp(a.LANE, (int)limited.LANE)));
}
