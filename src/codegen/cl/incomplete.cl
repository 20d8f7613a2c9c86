// The regularised incomplete gamma and beta functions. Each finds the smaller of its two tails, and
// the other as the rest. Their loops differ by item, so they go lane by lane.

// log(gamma(a)), less Stirling's approximation of it.
//@ real scalar
T stirling_error_T(T a) {
  if (a < (BITS == 64 ? 10 : 3)) return lgamma(a) - (a - 0.5) * log(a) + a - 0.9189385332046727;
  const T r = 1 / (a * a);
  return (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r * (1.0 / 1188 - r * (691.0 / 360360 - r / 156)))))) / a;
}

// a * log(a / x) + x - a. Those terms cancel where x is near a, and a series takes their place.
//@ real scalar
T deviance_T(T a, T x) {
  const T s = (0.5 * a - 0.5 * x) / (0.5 * a + 0.5 * x), ratio = a / x;
  if (fabs(s) > 0.25) return a * (ratio > SMALLEST && ratio < LARGEST ? log(ratio) : log(a) - log(x)) + (x - a);
  T sum = 0;
  for (int k = BITS == 64 ? 29 : 13; k > 1; k -= 2) sum = (sum + 1.0 / k) * s * s;
  return (a - x) * s + a * (2 * s * sum);
}

// The tail beyond x, seen from a, by Temme's uniform expansion for a large a and an x near it. The
// table has the Taylor coefficients of eta / (x / a - 1), from the first power up.
//@ real scalar
T uniform_gamma_tail_T(T a, T x, T deviance) {
  const S taylor[] = {
    -0.33333333333333333, 0.083333333333333333, -0.014814814814814815, 1.15740740740741e-3, 3.52733686067019e-4,
    -1.7875514403292e-4, 3.919263178522e-5, -2.18544851068e-6, -1.85406221072e-6, 8.2967113410e-7, -1.766595274e-7,
    6.70785354e-9, 1.02618098e-8, -4.3820360e-9, 9.147700e-10, -2.5514e-11, -5.83077e-11, 2.4362e-11, -5.028e-12,
    1.1e-13, 3.37e-13, -1.4e-13};
  const T side = x < a ? -1 : 1, eta = side * sqrt(2 * deviance / a), inverse = 1 / a;
  T sum = 0, last = 0, before_last = 0;
  for (int n = (BITS == 64 ? 22 : 10) - 1; n >= 0; --n) {
    const T coefficient = taylor[n] + (n + 2) * inverse * before_last;
    sum = sum * eta + coefficient;
    before_last = last;
    last = coefficient;
  }
  return 0.5 * erfc(sqrt(deviance)) + side * exp(-deviance) * sum / ((a + before_last) * sqrt(6.283185307179586 * inverse));
}

// The upper tail for a below 1 and a small x. It is small if a is, so it cannot be had as the rest.
//@ real scalar
T small_gamma_upper_T(T a, T x) {
  const T rise = a * inverse_gamma_rise_T(a), growth = expm1(a * log(x));
  T term = 1, sum = 0;
  for (int n = 1; n < (BITS == 64 ? 22 : 13); ++n) {
    term *= -x / n;
    sum += term / (a + n);
  }
  return -growth - (1 + growth) * (rise + (1 + rise) * a * sum);
}

// The lower tail over x^a e^-x / gamma(a + 1), by its power series.
//@ real scalar
T gamma_series_T(T a, T x) {
  T term = 1, sum = 1;
  for (int n = 1; n < 200 && term > 0.25 * EPSILON * sum; ++n) {
    term *= x / (a + n);
    sum += term;
  }
  return sum;
}

// The upper tail over the same, by Legendre's continued fraction as a sum of its changes.
//@ real scalar
T gamma_fraction_T(T a, T x) {
  T ratio = 1 / (x - a + 1), change = ratio, sum = change;
  for (int n = 1; n < 200 && fabs(change) > 0.25 * EPSILON * sum; ++n) {
    const T share = (a - n) * ratio * n;
    ratio = 1 / (x - a + (2 * n + 1) + share);
    change *= -share * ratio;
    sum += change;
  }
  return a * sum;
}

//@ real scalar
__attribute__((noinline)) T incomplete_gamma_T(T a, T x, int upper) {
  if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || a == INFINITY))) return NAN;
  if (a == 0 || x == INFINITY) return !upper;
  if (x == 0 || a == INFINITY) return upper;
  if (upper && a < 1 && x < 1.5) return small_gamma_upper_T(a, x);
  const int is_beyond = x >= fmax(a, (T)1.5);
  const T deviance = deviance_T(a, x);
  T tail;
  if (a > 20 && deviance < 0.2 * a) {
    tail = uniform_gamma_tail_T(a, x, deviance);
  } else {
    const T weight = a < 1 ? pow(x, a) * exp(-x) * (1 + a * inverse_gamma_rise_T(a))
                           : exp(-deviance - stirling_error_T(a)) * (0.3989422804014327 / sqrt(a));
    tail = fmin(weight * (is_beyond ? gamma_fraction_T(a, x) : gamma_series_T(a, x)), (T)1);
  }
  return is_beyond == upper ? tail : 1 - tail;
}

//@ real
T gammainc_T(T a, T x) { return (T)(EACH(incomplete_gamma_S(a.LANE, x.LANE, 0))); }

//@ real
T gammaincc_T(T a, T x) { return (T)(EACH(incomplete_gamma_S(a.LANE, x.LANE, 1))); }

// The tail below an x that is not beyond the mean, where y is 1 - x. This form of the continued
// fraction is DiDonato and Morris's. At the mean it takes about ten times the cube root of the
// smaller parameter in steps, and gives NaN if they do not suffice.
//@ real scalar
T beta_tail_T(T a, T b, T x, T y) {
  const T total = a + b, gap = a * y - b * x + 1;
  const T weight = exp(stirling_error_T(total) - stirling_error_T(a) - stirling_error_T(b) -
                       deviance_T(a, total * x) - deviance_T(b, total * y)) * (0.3989422804014327 * sqrt(a / total * b));
  T ratio = (a + 1) / (a * gap), change = ratio, sum = change;
  for (int n = 1; fabs(change) > 0.25 * EPSILON * sum; ++n) {
    if (n > 20000) return NAN;
    const T width = a + (2 * n - 1), inner = n * (b - n) * x / width;
    const T share = (a + (n - 1)) / width * (total + (n - 1)) * x * inner * ratio;
    ratio = 1 / (n + inner + (a + n) / (width + 2) * (gap + n * (1 + y)) + share);
    change *= -share * ratio;
    sum += change;
  }
  const T tail = weight * sum;
  return tail > 1 ? 1 : tail;
}

//@ real scalar
__attribute__((noinline)) T incomplete_beta_T(T a, T b, T x, int upper) {
  const int is_all_at_0 = a == 0 || b == INFINITY, is_all_at_1 = b == 0 || a == INFINITY;
  if (!(a >= 0 && b >= 0 && x >= 0 && x <= 1) || (is_all_at_0 && is_all_at_1)) return NAN;
  if (x == 0 || x == 1) return (x == 1) != upper;
  if (is_all_at_0 || is_all_at_1) return is_all_at_0 != upper;
  const int is_beyond = x > (a + 1) / (a + b + 2);
  const T tail = beta_tail_T(is_beyond ? b : a, is_beyond ? a : b, is_beyond ? 1 - x : x, is_beyond ? x : 1 - x);
  return is_beyond == upper ? tail : 1 - tail;
}

//@ real
T betainc_T(T a, T b, T x) { return (T)(EACH(incomplete_beta_S(a.LANE, b.LANE, x.LANE, 0))); }

//@ real
T betaincc_T(T a, T b, T x) { return (T)(EACH(incomplete_beta_S(a.LANE, b.LANE, x.LANE, 1))); }
