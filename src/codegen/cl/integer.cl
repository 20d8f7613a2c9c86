// Integer arithmetic with NumPy's results. Signed overflow is undefined in OpenCL C, so what may
// wrap is done unsigned; a division by 0 or of MIN by -1 may trap, so none is ever made.

//@ signed scalar
bool any_lane_T(T mask) { return mask != 0; }

// PoCL's any() takes the lanes one by one. NVIDIA's compiler gets this form wrong for 16 lanes.
//@ signed cpu
bool any_lane_T(T mask) { return any_lane_H(mask.lo | mask.hi); }

//@ signed
bool any_lane_T(T mask) { return any(mask); }

//@ integer
T negative_T(T a) { return to_T((U)0 - to_U(a)); }

//@ integer
T multiply_T(T a, T b) { return to_T(to_U(a) * to_U(b)); }

//@ signed
T abs_T(T a) { return a < (T)0 ? negative_T(a) : a; }

//@ unsigned
T abs_T(T a) { return a; }

//@ signed
T sign_T(T a) { return clamp(a, (T)-1, (T)1); }

//@ unsigned
T sign_T(T a) { return min(a, (T)1); }

//@ integer
T reciprocal_T(T a) { return abs_T(a) == (T)1 ? a : (T)0; }

//@ signed
T divisor_T(T b) { return (b == (T)0 || b == (T)-1) ? (T)1 : b; }

//@ unsigned
T divisor_T(T b) { return max(b, (T)1); }

//@ integer
T fmod_T(T a, T b) { return a % divisor_T(b); }

//@ signed
T remainder_T(T a, T b) {
  // Periodic sizes are often powers of two, and no processor divides vectors of integers. The usual
  // test, b & below, would become a count of bits, which Oclgrind lacks.
  const T below = to_T(to_U(b) - (U)1);
  if (!any_lane_I(b <= (T)0 || (b ^ below) <= below)) return a & below;
  const T rest = fmod_T(a, b);
  return (rest != (T)0 && (rest ^ b) < (T)0) ? rest + b : rest;
}

//@ unsigned
T remainder_T(T a, T b) { return fmod_T(a, b); }

//@ signed
T floor_divide_T(T a, T b) {
  const T divisor = divisor_T(b);
  const T quotient = a / divisor;
  const T floored = quotient - ((quotient * divisor != a && (a ^ b) < (T)0) ? (T)1 : (T)0);
  return b == (T)0 ? (T)0 : b == (T)-1 ? negative_T(a) : floored;
}

//@ unsigned
T floor_divide_T(T a, T b) { return b == (T)0 ? (T)0 : a / divisor_T(b); }

//@ integer
T pow_T(T a, T b) {
  T base = a;
  T result = (T)1;
  for (U rest = to_U(b); any_lane_I(rest != (U)0); rest >>= 1) {
    result = (rest & (U)1) != (U)0 ? multiply_T(result, base) : result;
    base = multiply_T(base, base);
  }
  return result;
}

//@ integer
T gcd_T(T a, T b) {
  U x = to_U(a < (T)0 ? (T)0 : a) + ((U)0 - to_U(a < (T)0 ? a : (T)0));
  U y = to_U(b < (T)0 ? (T)0 : b) + ((U)0 - to_U(b < (T)0 ? b : (T)0));
  while (any_lane_I(y != (U)0)) {
    const U rest = x % max(y, (U)1);
    x = y != (U)0 ? y : x;
    y = rest;
  }
  return to_T(x);
}

//@ integer
T lcm_T(T a, T b) { return multiply_T(abs_T(a / divisor_T(gcd_T(a, b))), abs_T(b)); }

// For ulong, in halves, which vectorise where mul_hi does not.
//@ unsigned
T multiply_high_T(T a, T b) {
  const T low = (T)0xFFFFFFFFu;
  const T middle = (a >> 32) * (b & low) + ((a & low) * (b & low) >> 32);
  return (a >> 32) * (b >> 32) + (middle >> 32) + (((a & low) * (b >> 32) + (middle & low)) >> 32);
}

// OpenCL takes a shift count modulo the width.
//@ integer
T left_shift_T(T a, T b) { return to_U(b) < (U)BITS ? to_T(to_U(a) << to_U(b)) : (T)0; }

//@ signed
T right_shift_T(T a, T b) { return a >> to_T(min(to_U(b), (U)(BITS - 1))); }

//@ unsigned
T right_shift_T(T a, T b) { return b < (T)BITS ? a >> b : (T)0; }

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011), for ulong. Counter n gives the 64-bit words
// 2n and 2n + 1 of the stream, low half first.
//@ unsigned
T philox_T(T word, T key) {
  const T low = (T)0xFFFFFFFFu;
  T c0 = (word >> 1) & low, c1 = word >> 33, c2 = (T)0, c3 = (T)0;
  T k0 = key & low, k1 = key >> 32;
#pragma unroll
  for (int pass = 0; pass < 10; ++pass) {
    const T p0 = (c0 & low) * (T)0xD2511F53u;
    const T p1 = (c2 & low) * (T)0xCD9E8D57u;
    c0 = (p1 >> 32) ^ c1 ^ k0;
    c1 = p1;
    c2 = (p0 >> 32) ^ c3 ^ k1;
    c3 = p0;
    k0 += (T)0x9E3779B9u;
    k1 += (T)0xBB67AE85u;
  }
  return (word & (T)1) == (T)0 ? (c0 & low) | (c1 << 32) : (c2 & low) | (c3 << 32);
}
