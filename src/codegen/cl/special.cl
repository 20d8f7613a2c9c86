// The special functions. Their branches and loops differ by item, so they go lane by lane.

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

// Both series have only positive terms. Past 20, the asymptotic one reaches a float64's precision
// before it diverges. Its exponential is split, so that it overflows no sooner than the result.
//@ real scalar
T i0_T(T x) {
  const T size = fabs(x);
  T term = 1, sum = 1;
  for (int k = 1; k < 40; ++k) {
    term *= size < 20 ? size * size / (4 * k * k) : (2 * k - 1) * (2 * k - 1) / (8 * k * size);
    sum += term;
  }
  return size < 20 ? sum : exp(size / 2) * (sum / sqrt(6.283185307179586) / sqrt(size)) * exp(size / 2);
}

//@ real vector
T i0_T(T x) { return (T)(EACH(i0_S(x.LANE))); }

// Hankel's expansion of J and Y of order 0 or 1, for large x.
//@ real scalar
void bessel_far_T(int order, T x, T* j, T* y) {
  T even = 1.0, odd = 0.0, term = 1.0;
  for (int k = 1; k < 24; ++k) {
    term *= (4 * order - (2 * k - 1) * (2 * k - 1)) / (8.0 * k * x);
    const T signed_term = (k & 2) != 0 ? -term : term;
    if ((k & 1) != 0) odd += signed_term; else even += signed_term;
  }
  const T scale = sqrt(0.3183098861837907 / x), plus = sin(x) + cos(x), minus = sin(x) - cos(x);
  const T cosine = order == 0 ? plus : minus, sine = order == 0 ? minus : -plus;
  *j = scale * (even * cosine - odd * sine);
  *y = scale * (even * sine + odd * cosine);
}

// Returns J of order n, and gives Y of orders 0 and 1, for an x so small that each series is its first term.
//@ real scalar
T bessel_tiny_T(int n, T x, T* y0, T* y1) {
  *y0 = 0.6366197723675814 * (log(x) - 0.11593151565841245);
  *y1 = -0.6366197723675814 / x;
  T j = 1.0;
  for (int k = 1; k <= n && j != 0.0; ++k) j *= x / (2.0 * k);
  return j;
}

// Returns J of order n, for a larger x, by Miller's recurrence downwards from an order where J is
// negligible. The same values give Y of orders 0 and 1 through Neumann's series.
//@ real scalar
T bessel_near_T(int n, T x, T* y0, T* y1) {
  const T larger = fmax((T)n, x);
  T above = 0.0, here = SMALLEST / EPSILON, wanted = 0.0, norm = 0.0, even = 0.0, odd = 0.0;
  for (int k = (int)(larger + 12.0 * cbrt(larger)) + 12; k > 0; --k) {
    if (k == n) wanted = here;
    const T term = (k & 2) != 0 ? -here : here;
    if ((k & 1) == 0) norm += 2.0 * here;
    if ((k & 1) == 0) even += term / k;
    if ((k & 1) != 0 && k > 1) odd += term * k / (k * (T)k - 1.0);
    const T below = 2.0 * k * here / x - above;
    const T scale = 1.0 / fmax(fabs(below), (T)1);
    above = here * scale;
    here = below * scale;
    wanted *= scale;
    norm *= scale;
    even *= scale;
    odd *= scale;
  }
  norm += here;
  const T j0 = here / norm, j1 = above / norm, logarithm = log(0.5 * x) + 0.5772156649015329;
  *y0 = 0.6366197723675814 * (logarithm * j0 - 4.0 * even / norm);
  *y1 = 0.6366197723675814 * ((logarithm - 1.0) * j1 - j0 / x - 4.0 * odd / norm);
  return n == 0 ? j0 : wanted / norm;
}

// The recurrences take a step for each order, so they give up on one that the op refuses.
//@ real scalar
__attribute__((noinline)) T bessel_T(T order, T argument, int second_kind) {
  if (!(fabs(order) <= 100000.0) || argument != argument || (second_kind && argument < 0.0)) return NAN;
  const int n = (int)fabs(order);
  const T x = fabs(argument), parity = (n & 1) != 0 && (order < 0.0) != (argument < 0.0) ? -1.0 : 1.0;
  if (x == INFINITY) return 0.0;
  if (x == 0.0) return second_kind ? -parity * INFINITY : n == 0 ? 1.0 : 0.0;
  T j[2], y[2];
  if (x < 25.0 || (!second_kind && n > x)) {
    const int wanted = second_kind ? 0 : n;
    const T near = x < EPSILON ? bessel_tiny_T(wanted, x, &y[0], &y[1]) : bessel_near_T(wanted, x, &y[0], &y[1]);
    if (!second_kind) return parity * near;
  } else {
    bessel_far_T(0, x, &j[0], &y[0]);
    bessel_far_T(1, x, &j[1], &y[1]);
  }
  T here = second_kind ? y[0] : j[0], next = second_kind ? y[1] : j[1];
  for (int k = 1; k <= n && isfinite(here); ++k) {
    const T after = 2.0 * k / x * next - here;
    here = next;
    next = after;
  }
  return parity * here;
}

//@ real
T jn_T(T order, T x) { return (T)(EACH(bessel_S(order.LANE, x.LANE, 0))); }

//@ real
T yn_T(T order, T x) { return (T)(EACH(bessel_S(order.LANE, x.LANE, 1))); }
