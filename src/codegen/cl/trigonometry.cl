// sin, cos and tan. In PoCL's vector versions a lane's result depends on its neighbours, and is even
// wrong beside a huge one. So CPU devices use these, which leave only huge lanes to the driver.

// Returns x - k * pi / 2 for the nearest integer k, whose low bits go to `quadrant`. Two doubles
// hold enough of pi for every float below 2^45.
//@ single
T reduce_angle_T(T x, I* quadrant) {
  const W wide = convert_W(x);
  const W shifted = wide * 0x1.45f306dc9c883p-1 + 0x1.8p52;
  const W k = shifted - 0x1.8p52;
  *quadrant = convert_I(as_L(shifted));
  return convert_T(fma(k, (W)-0x1.1a62633145c07p-54, fma(k, (W)-0x1.921fb54442d18p0, wide)));
}

// sin(r + quadrant * pi / 2) for |r| <= pi / 4, where five Taylor terms are exact to 0.03 ulp.
//@ single
T sin_in_quadrant_T(T r, I quadrant) {
  const T q = r * r;
  const T odd = ((2.7557319e-6 * q - 1.9841270e-4) * q + 8.3333333e-3) * q - 1.6666667e-1;
  const T even = ((-2.7557319e-7 * q + 2.4801587e-5) * q - 1.3888889e-3) * q + 4.1666667e-2;
  const T sine = q == 0.0 ? r : r + r * q * odd;
  const T value = (quadrant & 1) != 0 ? 1.0 + q * (q * even - 0.5) : sine;
  return (quadrant & 2) != 0 ? -value : value;
}

// sin(x + quarters * pi / 2) for |x| < 2^30. Three doubles hold pi / 2, and the rounding error of the
// reduced angle r is carried in `low`. The Taylor series are exact to 0.02 ulp.
//@ double
T shifted_sin_T(T x, int quarters) {
  const T shifted = x * 0x1.45f306dc9c883p-1 + 0x1.8p52, k = shifted - 0x1.8p52;
  const T rough = fma(k, (T)-0x1.921fb54442d18p0, x);
  const T r = fma(k, (T)-0x1.1a62633145c07p-54, rough), q = r * r;
  const T low = fma(k, (T)0x1.f1976b7ed8fbcp-110, fma(k, (T)-0x1.1a62633145c07p-54, rough - r));
  T odd = 1.0 / 355687428096000.0, even = 1.0 / 20922789888000.0;
  odd = fma(fma(odd, q, (T)(-1.0 / 1307674368000.0)), q, (T)(1.0 / 6227020800.0));
  odd = fma(fma(odd, q, (T)(-1.0 / 39916800.0)), q, (T)(1.0 / 362880.0));
  odd = fma(fma(fma(odd, q, (T)(-1.0 / 5040.0)), q, (T)(1.0 / 120.0)), q, (T)(-1.0 / 6.0));
  even = fma(fma(even, q, (T)(-1.0 / 87178291200.0)), q, (T)(1.0 / 479001600.0));
  even = fma(fma(even, q, (T)(-1.0 / 3628800.0)), q, (T)(1.0 / 40320.0));
  even = fma(fma(even, q, (T)(-1.0 / 720.0)), q, (T)(1.0 / 24.0));
  const T head = fma(q, (T)-0.5, (T)1);
  const T sine = k == 0.0 && q == 0.0 ? x : r + fma(r * q, odd, low * head);
  const T cosine = head + fma(q * q, even, fma(q, (T)-0.5, 1.0 - head) - r * low);
  const I quadrant = as_I(shifted) + (I)quarters;
  const T value = (quadrant & (I)1) != (I)0 ? cosine : sine;
  return (quadrant & (I)2) != (I)0 ? -value : value;
}

//@ single
T shifted_sin_T(T x, int quarters) {
  I quadrant;
  const T r = reduce_angle_T(x, &quadrant);
  return sin_in_quadrant_T(r, quadrant + quarters);
}

//@ real
I is_huge_angle_T(T x) { return fabs(x) >= (T)(BITS == 64 ? 0x1p30f : 0x1p45f); }

//@ real
__attribute__((noinline)) T sin_by_lane_T(T x) { return (T)(EACH(sin(x.LANE))); }

//@ real
__attribute__((noinline)) T cos_by_lane_T(T x) { return (T)(EACH(cos(x.LANE))); }

//@ real
__attribute__((noinline)) T tan_by_lane_T(T x) { return (T)(EACH(tan(x.LANE))); }

//@ real vector cpu doubles
T sin_T(T x) {
  const T value = shifted_sin_T(x, 0);
  const I huge = is_huge_angle_T(x);
  return any_lane_I(huge) ? (huge ? sin_by_lane_T(x) : value) : value;
}

//@ real vector cpu doubles
T cos_T(T x) {
  const T value = shifted_sin_T(x, 1);
  const I huge = is_huge_angle_T(x);
  return any_lane_I(huge) ? (huge ? cos_by_lane_T(x) : value) : value;
}

//@ real vector cpu doubles
T tan_T(T x) {
  const T value = shifted_sin_T(x, 0) / shifted_sin_T(x, 1);
  const I huge = is_huge_angle_T(x);
  return any_lane_I(huge) ? (huge ? tan_by_lane_T(x) : value) : value;
}

//@ real vector cpu
T sin_T(T x) { return sin_by_lane_T(x); }

//@ real vector cpu
T cos_T(T x) { return cos_by_lane_T(x); }

//@ real vector cpu
T tan_T(T x) { return tan_by_lane_T(x); }

// The distance to the nearest integer is exact, and that integer's parity gives the sign.
//@ real
T sinpi_T(T x) {
  const T nearest = rint(x);
  const T value = sin_T((x - nearest) * 3.141592653589793);
  return x == nearest && isfinite_T(x) ? copysign((T)0, x) : rint(0.5 * nearest) * 2.0 == nearest ? value : -value;
}

//@ real
T cospi_T(T x) { return sinpi_T(0.5 - fabs(x - 2.0 * rint(0.5 * x))) + 0.0; }
