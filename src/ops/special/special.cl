// The special functions that need loops. T is a real type.

#define PI (4 * atan((T)1))

// The x from 0 up for which erf(x) is `value` and erfc(x) is `rest`. Only the smaller of those need be
// accurate. Newton's method starts within a hundredth, in the tail from Winitzki's approximation.
static T inverse_of_erf(T value, T rest) {
  if (!(rest > 0)) return rest == 0 ? INFINITY : NAN;
  const T slope = 2 / sqrt(PI), fall = -log(rest * (2 - rest)), middle = 4.33f - fall / 2;
  T x = value < rest ? value / slope * (1 + PI / 12 * value * value) : sqrt(sqrt(middle * middle + fall * 6.8f) - middle);
  for (int step = 0; step < 4; ++step) {
    const T change = (value < rest ? value - erf(x) : erfc(x) * log(erfc(x) / rest)) / (slope * exp(-x * x));
    if (isfinite(change)) x += change;
  }
  return x;
}

// The asymptotic series is used from 12 up. The recurrence reaches that, after a reflection if x < 0.
static T digamma_of(T x) {
  if (x <= 0 && x == floor(x)) return x == 0 ? -1 / x : NAN;
  T sum = x < 0 ? -PI * cospi(x) / sinpi(x) : 0;
  for (x = x < 0 ? 1 - x : x; x < 12; x += 1) sum -= 1 / x;
  const T r = 1 / (x * x);
  const T series = r * ((T)1 / 12 - r * ((T)1 / 120 - r * ((T)1 / 252 - r * ((T)1 / 240 - r * ((T)1 / 132 - r * 691 / 32760)))));
  return sum + log(x) - 1 / (2 * x) - series;
}
