// The gamma and error functions. Where branches and loops differ by item, they go lane by lane.

//@ real
T gamma_T(T a) { return (T)(EACH(tgamma(a.LANE))); }

//@ real
T lgamma_T(T a) { return (T)(EACH(lgamma(a.LANE))); }

// The asymptotic series is used from 12 up. The recurrence reaches that, after a reflection if x < 0.
//@ real scalar
T digamma_T(T x) {
  if (x <= 0 && x == floor(x)) return x == 0 ? -1 / x : NAN;
  T sum = x < 0 ? -3.141592653589793 * cospi(x) / sinpi(x) : 0;
  for (x = x < 0 ? 1 - x : x; x < 12; x += 1) sum -= 1 / x;
  const T r = 1 / (x * x);
  const T series = r * (1.0 / 12 - r * (1.0 / 120 - r * (1.0 / 252 - r * (1.0 / 240 - r * (1.0 / 132 - r * 691 / 32760)))));
  return sum + log(x) - 1 / (2 * x) - series;
}

//@ real vector
T digamma_T(T x) { return (T)(EACH(digamma_S(x.LANE))); }

// The x from 0 up for which erf(x) is `value` and erfc(x) is `rest`. Only the smaller of those need be
// accurate. Newton's method starts within a hundredth, in the tail from Winitzki's approximation.
//@ real scalar
T inverse_erf_T(T value, T rest) {
  if (!(rest > 0)) return rest == 0 ? INFINITY : NAN;
  const T pi = 3.141592653589793, slope = 2 / sqrt(pi), fall = -log(rest * (2 - rest)), middle = (float)4.33 - fall / 2;
  T x = value < rest ? value / slope * (1 + pi / 12 * value * value) : sqrt(sqrt(middle * middle + fall * (float)6.8) - middle);
  for (int step = 0; step < 4; ++step) {
    const T change = (value < rest ? value - erf(x) : erfc(x) * log(erfc(x) / rest)) / (slope * exp(-x * x));
    if (isfinite(change)) x += change;
  }
  return x;
}

//@ real vector
T inverse_erf_T(T value, T rest) { return (T)(EACH(inverse_erf_S(value.LANE, rest.LANE))); }

// Below 0, the rounding error of x * x would be magnified by the exponential, so it is kept.
//@ real
T erfcx_T(T x) {
  const T size = fabs(x), falling = 0.5 * level_erfcx_T(size) / (0.5 + size);
  if (!any_lane_I(x <= 0.0)) return falling;
  const T square = x * x, rising = 2.0 * exp_T(square);
  const T reflected = rising < INFINITY ? fma(rising, fma(x, x, -square), rising) - falling : rising;
  return x > 0.0 ? falling : x == 0.0 ? (T)1 : reflected;
}
