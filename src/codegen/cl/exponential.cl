// exp, log, tanh and pow. A CPU driver's float32 versions aim at half an ulp and take several times
// as long as these, which stay within 2. The polynomials are fits that level the relative error.
// They are written for vectors, and a scalar is widened to use them.

//@ single vector cpu
T exp_T(T x) {
  const T limited = x < -104.0 ? (T)-104 : x > 89.0 ? (T)89 : x;
  const T shifted = fma(limited, (T)1.44269504, (T)0x1.8p23f);
  const T n = shifted - 0x1.8p23f;
  const T r = fma(n, (T)0x1.05c61p-29f, fma(n, (T)-0x1.62e43p-1f, limited));
  T rest = 0.00138146023;
  rest = fma(fma(rest, r, (T)0.00836871564), r, (T)0.041668389);
  rest = fma(fma(rest, r, (T)0.166665211), r, (T)0.49999994);
  const I power = as_I(shifted) - as_I((T)0x1.8p23f), part = power >> 1;
  return (1.0 + fma(rest, r * r, r)) * as_T((part + 127) << 23) * as_T((power - part + 127) << 23);
}

// x is 2^power * (1 + f), with 1 + f between 2/3 and 4/3.
//@ single vector cpu
T log_T(T x) {
  const I tiny = x < SMALLEST;
  const I bits = as_I(tiny ? fabs(x) * 0x1p23f : x) & 0x7FFFFFFF;
  const I octave = (bits - 0x3F2AAAAB) & ~0x7FFFFF;
  const T f = as_T(bits - octave) - 1.0;
  const T power = convert_T((octave >> 23) - (tiny & 23));
  T rest = 0.140263513;
  rest = fma(fma(rest, f, (T)-0.153885409), f, (T)0.139958084);
  rest = fma(fma(rest, f, (T)-0.164159611), f, (T)0.200111687);
  rest = fma(fma(rest, f, (T)-0.250078201), f, (T)0.333331972);
  rest = fma(rest, f, (T)-0.499999374);
  const T value = fma(power, (T)0.693147181, fma(rest, f * f, f));
  return x > 0.0 ? (x < INFINITY ? value : x) : x == 0.0 ? (T)-INFINITY : (T)NAN;
}

// From 0 to 0.625.
//@ single
T small_tanh_T(T x) {
  const T q = x * x;
  T rest = -0.0057049864;
  rest = fma(fma(rest, q, (T)0.0206390861), q, (T)-0.0537397154);
  rest = fma(fma(rest, q, (T)0.133314416), q, (T)-0.333332807);
  return fma(rest * q, x, x);
}

//@ single vector cpu
T tanh_T(T x) {
  const T size = fabs(x);
  return copysign(size < 0.625 ? small_tanh_T(size) : 1.0 - 2.0 / (exp_T(2.0 * size) + 1.0), x);
}

// As accurate as NVIDIA's own, 1.82 ulp over all inputs, and quicker.
//@ single scalar ptx
T tanh_T(T x) {
  const T size = fabs(x);
  T grown, share;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(grown) : "f"(2.88539008 * size));
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(share) : "f"(grown + 1.0));
  const T large = fma((T)-2, share, (T)1), small = small_tanh_T(size);
  return copysign(size < 0.625 ? small : large, x);
}

//@ single ptx
T tanh_T(T x) { return (T)(EACH(tanh_S(x.LANE))); }

// Doubles leave so little error before the last rounding that exact powers come out exact.
//@ single
T positive_pow_T(T a, T b) {
  const L bits = as_L(convert_W(a)), octave = (bits - 0x3FE6A09E667F3BCDL) & ~0xFFFFFFFFFFFFFL;
  const W m = as_W(bits - octave), s = (m - 1) / (m + 1), q = s * s;
  W slope = 0x1.5cec4150ee84ep-2;
  slope = fma(fma(slope, q, (W)0x1.a58d4fe6342b0p-2), q, (W)0x1.277780691f88bp-1);
  slope = fma(fma(slope, q, (W)0x1.ec709d1215c31p-1), q, (W)0x1.71547652bee9bp+1);
  const W t = convert_W(b) * fma(s, slope, convert_W(convert_I(octave >> 52)));
  const W limited = t < -200 ? (W)-200 : t > 200 ? (W)200 : t;
  const W shifted = limited + 0x1.8p52, r = limited - (shifted - 0x1.8p52);
  W rest = 0x1.fde5fd5ea3937p-17;
  rest = fma(fma(rest, r, (W)0x1.445c840af3196p-13), r, (W)0x1.5d8a85ff4782fp-10);
  rest = fma(fma(rest, r, (W)0x1.3b29f39d42d2ep-7), r, (W)0x1.c6b08ac06b48dp-5);
  rest = fma(fma(rest, r, (W)0x1.ebfbe07787346p-3), r, (W)0x1.62e42ff0e1925p-1);
  return convert_T(fma(rest, r, (W)1) * as_W((as_L(shifted) + 1023) << 52));
}

// The logarithm of a normal number in twice the precision, as a high part plus a low one. That of its
// significand m is 2s + 2s^3/3 + 2s^5/5 + ..., where s = (m - 1) / (m + 1).
//@ double
T wide_log_T(T a, T* low) {
  const L bits = as_L(a), octave = (bits - 0x3FE6A09E667F3BCDL) & ~0xFFFFFFFFFFFFFL;
  const T m = as_T(bits - octave), e = as_T((octave >> 52) + 0x4338000000000000L) - 0x1.8p52;
  const T sum = m + 1, inverse = 1 / sum, s = (m - 1) * inverse;
  const T s_low = (fma(-s, sum, m - 1) - s * (m - (sum - 1))) * inverse;
  const T q = s * s, cube = q * s, cube_low = fma(q, s, -cube) + fma(s, s, -q) * s;
  const T third = cube * (2.0 / 3), third_low = fma(cube, (T)(2.0 / 3), -third) + cube * 0x1.5555555555555p-55;
  T series = 0;
  _Pragma("unroll") for (int k = 27; k >= 5; k -= 2) series = fma(series, q, (T)(2.0 / k));
  const T small = fma(2 * s_low, fma(q, q, q) + 1, e * 0x1.ef35793c7673p-45) + fma(cube_low, (T)(2.0 / 3), third_low);
  const T whole = e * 0x1.62e42fefa38p-1, rest = fma(series, q * cube, small);
  const T first = whole + 2 * s, second = first + third, high = second + rest;
  *low = ((whole - first) + 2 * s) + ((first - second) + third) + ((second - high) + rest);
  return high;
}

// The exponential of such a sum, which is at most 800 in size. Two powers of two reach the subnormals too.
//@ double
T wide_exp_T(T high, T low) {
  const T shifted = fma(high, (T)0x1.71547652b82fep0, (T)0x1.8p52), n = shifted - 0x1.8p52;
  const T near = fma(n, (T)-0x1.62e42fefa38p-1, high), small = fma(n, (T)-0x1.ef35793c7673p-45, low);
  const T r = near + small, r_low = (near - r) + small, head = 1 + r;
  T series = 0;
  S factorial = 87178291200;
  _Pragma("unroll") for (int k = 14; k >= 2; factorial /= k--) series = fma(series, r, (T)(1 / factorial));
  const T power = head + fma(series, r * r, fma(r_low, head, (1 - head) + r));
  const L exponent = as_L(shifted) - 0x4338000000000000L, part = exponent >> 1;
  return power * as_T((part + 1023) << 52) * as_T((exponent - part + 1023) << 52);
}

// Here b may multiply the logarithm's error by 700, and exact powers still come out exact.
//@ double
T positive_pow_T(T a, T b) {
  T low;
  const T high = wide_log_T(a, &low), t = b * high, limited = t < -800 ? (T)-800 : t > 800 ? (T)800 : t;
  return wide_exp_T(limited, t == limited ? fma(b, low, fma(b, high, -t)) : (T)0);
}

// PoCL's pow of eight doubles mixes up its lanes on AVX-512.
//@ double
__attribute__((noinline)) T rare_pow_T(T a, T b) { return (T)(EACH(pow(a.LANE, b.LANE))); }

//@ real
__attribute__((noinline)) T rare_pow_T(T a, T b) { return pow(a, b); }

//@ real vector cpu doubles
T pow_T(T a, T b) {
  const T size = positive_pow_T(fabs(a), b);
  const T value = a > 0.0 ? size : rint(b) != b ? (T)NAN : rint(0.5 * b) != 0.5 * b ? -size : size;
  const I rare = a == 0.0 || (BITS == 64 ? fabs(a) < SMALLEST : (I)0) || !isfinite_T(a) || !isfinite_T(b);
  return any_lane_I(rare) ? (rare ? rare_pow_T(a, b) : value) : value;
}
