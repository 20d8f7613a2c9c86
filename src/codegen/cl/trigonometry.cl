// sin, cos and tan. PoCL's vector versions give wrong results in small lanes that stand beside a
// huge one, so CPU devices use them only on moderate arguments, or not at all.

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

//@ real
__attribute__((noinline)) T sin_by_lane_T(T x) { return (T)(EACH(sin(x.LANE))); }

//@ real
__attribute__((noinline)) T cos_by_lane_T(T x) { return (T)(EACH(cos(x.LANE))); }

//@ real
__attribute__((noinline)) T tan_by_lane_T(T x) { return (T)(EACH(tan(x.LANE))); }

//@ single vector cpu doubles
T sin_T(T x) {
  I quadrant;
  const T r = reduce_angle_T(x, &quadrant);
  const T value = sin_in_quadrant_T(r, quadrant);
  const I huge = fabs(x) >= 0x1p45f;
  return any_lane_I(huge) ? (huge ? sin_by_lane_T(x) : value) : value;
}

//@ single vector cpu doubles
T cos_T(T x) {
  I quadrant;
  const T r = reduce_angle_T(x, &quadrant);
  const T value = sin_in_quadrant_T(r, quadrant + 1);
  const I huge = fabs(x) >= 0x1p45f;
  return any_lane_I(huge) ? (huge ? cos_by_lane_T(x) : value) : value;
}

//@ single vector cpu doubles
T tan_T(T x) {
  I quadrant;
  const T r = reduce_angle_T(x, &quadrant);
  const T value = sin_in_quadrant_T(r, quadrant) / sin_in_quadrant_T(r, quadrant + 1);
  const I huge = fabs(x) >= 0x1p45f;
  return any_lane_I(huge) ? (huge ? tan_by_lane_T(x) : value) : value;
}

//@ real vector cpu
T sin_T(T x) { return all(fabs(x) < 0x1p15f) ? sin(x) : sin_by_lane_T(x); }

//@ real vector cpu
T cos_T(T x) { return all(fabs(x) < 0x1p15f) ? cos(x) : cos_by_lane_T(x); }

//@ real vector cpu
T tan_T(T x) { return all(fabs(x) < 0x1p15f) ? tan(x) : tan_by_lane_T(x); }

//@ real
T sin_T(T x) { return sin(x); }

//@ real
T cos_T(T x) { return cos(x); }

//@ real
T tan_T(T x) { return tan(x); }

// The distance to the nearest integer is exact, and that integer's parity gives the sign.
//@ real
T sinpi_T(T x) {
  const T nearest = rint(x);
  const T value = sin_T((x - nearest) * 3.141592653589793);
  return x == nearest && isfinite_T(x) ? copysign((T)0, x) : rint(0.5 * nearest) * 2.0 == nearest ? value : -value;
}

//@ real
T cospi_T(T x) { return sinpi_T(0.5 - fabs(x - 2.0 * rint(0.5 * x))) + 0.0; }
