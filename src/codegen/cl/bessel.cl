// Bessel functions. Those of orders 0 and 1 work on whole vectors, from the series in series.cl.

// From 8 up, J and Y are this, with each one's P and Q as the weights. The phase is left to sin and
// cos, since subtracting it from a large x would round.
//@ real
T bessel_wave_T(T x, T of_sum, T of_difference) {
  const T sine = sin_T(x), cosine = cos_T(x);
  return (of_sum * (sine + cosine) + of_difference * (sine - cosine)) * (0.5641895835477563 / sqrt(x));
}

//@ real
T j0_T(T x) {
  const T size = fabs(x), near = size * size < EPSILON ? (T)1 : near_j0_T(size);
  if (!any_lane_I(size > 8.0)) return near;
  const T inverse = 1.0 / size;
  return size > 8.0 ? bessel_wave_T(size, hankel_p0_T(inverse), -inverse * hankel_q0_T(inverse)) : near;
}

//@ real
T j1_T(T x) {
  const T size = fabs(x), near = x * near_j1_T(size);
  if (!any_lane_I(size > 8.0)) return near;
  const T inverse = 1.0 / size, wave = bessel_wave_T(size, inverse * hankel_q1_T(inverse), hankel_p1_T(inverse));
  return size > 8.0 ? (x < 0.0 ? -wave : wave) : near;
}

//@ real
T y0_T(T x) {
  const T near = near_y0_T(x) + 0.6366197723675814 * log_T(x) * near_j0_T(x);
  if (!any_lane_I(x > 8.0)) return near;
  const T inverse = 1.0 / x;
  return x > 8.0 ? bessel_wave_T(x, inverse * hankel_q0_T(inverse), hankel_p0_T(inverse)) : near;
}

//@ real
T y1_T(T x) {
  const T inverse = 1.0 / x, rest = x * (near_y1_T(x) + 0.6366197723675814 * log_T(x) * near_j1_T(x));
  const T near = x == 0.0 ? (T)-INFINITY : rest - 0.6366197723675814 * inverse;
  if (!any_lane_I(x > 8.0)) return near;
  return x > 8.0 ? bessel_wave_T(x, -hankel_p1_T(inverse), inverse * hankel_q1_T(inverse)) : near;
}

// The power series of I, of order 0 or 1, up to 12. All its terms are positive.
//@ real
__attribute__((always_inline)) T near_i_T(int order, T x) {
  T sum = 1.0;
  for (int k = BITS == 64 ? 28 : 18; k > 0; --k) sum = fma(sum, x * x * (0.25 / (k * (k + order))), (T)1);
  return order == 0 ? sum : 0.5 * x * sum;
}

//@ real
T i0e_T(T x) {
  const T size = fabs(x);
  return size > 12.0 ? far_i0_T(size) / sqrt(size) : near_i_T(0, size) * exp_T(-size);
}

//@ real
T i1e_T(T x) {
  const T size = fabs(x);
  return copysign(size > 12.0 ? far_i1_T(size) / sqrt(size) : near_i_T(1, size) * exp_T(-size), x);
}

// The exponential is split, so that it overflows no sooner than the result.
//@ real
T i0_T(T x) {
  const T size = fabs(x), root = exp_T(0.5 * size);
  return size > 12.0 ? root * (far_i0_T(size) / sqrt(size)) * root : near_i_T(0, size);
}

//@ real
T i1_T(T x) {
  const T size = fabs(x), root = exp_T(0.5 * size);
  return copysign(size > 12.0 ? root * (far_i1_T(size) / sqrt(size)) * root : near_i_T(1, size), x);
}

// The power series of K0, up to 1.
//@ real
T near_k0_T(T x) {
  T term = 1.0, factor = 0.11593151565841245 - log_T(x), sum = factor;
  for (int k = 1; k < (BITS == 64 ? 10 : 6); ++k) {
    term *= x * x * (0.25 / (k * k));
    factor += 1.0 / k;
    sum += term * factor;
  }
  return x == 0.0 ? (T)INFINITY : sum;
}

//@ real
T k0e_T(T x) { return x > 1.0 ? far_k0_T(sqrt(x)) / sqrt(x) : near_k0_T(x) * exp_T(x); }

// Near 0 it follows from the Wronskian, I0 K1 + I1 K0 = 1 / x.
//@ real
T k1e_T(T x) {
  const T near = (1.0 / x - near_i_T(1, x) * near_k0_T(x)) / near_i_T(0, x) * exp_T(x);
  return x > 1.0 ? far_k1_T(sqrt(x)) / sqrt(x) : x == 0.0 ? (T)INFINITY : near;
}

// J of an order n above x, by Miller's recurrence downwards from an order where J is negligible.
//@ real scalar
T bessel_downwards_T(int n, T x) {
  T above = 0.0, here = SMALLEST / EPSILON, wanted = 0.0, norm = 0.0;
  for (int k = (int)(n + 12.0 * cbrt((T)n)) + 12; k > 0; --k) {
    if (k == n) wanted = here;
    if ((k & 1) == 0) norm += 2.0 * here;
    const T below = 2.0 * k * here / x - above;
    const T scale = 1.0 / fmax(fabs(below), (T)1);
    above = here * scale;
    here = below * scale;
    wanted *= scale;
    norm *= scale;
  }
  return wanted / (norm + here);
}

// J for an x so small that its series is its first term.
//@ real scalar
T bessel_tiny_T(int n, T x) {
  T j = 1.0;
  for (int k = 1; k <= n && j != 0.0; ++k) j *= x / (2.0 * k);
  return j;
}

// The recurrences take a step for each order, so they give up on one that the op refuses.
//@ real scalar
__attribute__((noinline)) T bessel_T(T order, T argument, int second_kind) {
  if (!(fabs(order) <= 100000.0) || argument != argument || (second_kind && argument < 0.0)) return NAN;
  const int n = (int)fabs(order);
  const T x = fabs(argument), parity = (n & 1) != 0 && (order < 0.0) != (argument < 0.0) ? -1.0 : 1.0;
  if (x == INFINITY) return 0.0;
  if (!second_kind && n > x) return parity * (x < EPSILON ? bessel_tiny_T(n, x) : bessel_downwards_T(n, x));
  T here = second_kind ? y0_T(x) : j0_T(x), next = second_kind ? y1_T(x) : j1_T(x);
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
