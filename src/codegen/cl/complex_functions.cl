// Complex elementary functions. The inverse ones use the formulas of Kahan's "Branch Cuts for
// Complex Elementary Functions", which keep the sign of zero on the cuts.

// A power of four that moves z away from overflow and from the subnormal range.
//@ complex
R safe_scale_T(T z) {
  const R size = fmax(fabs(z.re), fabs(z.im));
  return size > 0.25 * LARGEST ? (R)0.25 : size < 4.0 * SMALLEST ? (R)0x1p64f : (R)1;
}

//@ complex
T sqrt_T(T z) {
  const R scale = safe_scale_T(z);
  const T w = scale_T(z, scale);
  const R large = sqrt(0.5 * (fabs(w.re) + hypot_R(w.re, w.im))) / sqrt(scale);
  const R small = large == 0.0 ? (R)0 : fabs(z.im) / (2.0 * large);
  const I right = z.re >= 0.0;
  const T root = make_T(right ? large : small, copysign(right ? small : large, z.im));
  return choose_T(isinf_R(z.im), make_T((R)INFINITY, z.im), root);
}

// exp(x) * (c + is), in two halves where exp(x) alone would overflow before the product does.
//@ complex
T grow_T(R x, T direction) {
  const I large = x > 80.0;
  const R part = exp_R(large ? 0.5 * x : x);
  return scale_T(scale_T(direction, part), large ? part : (R)1);
}

//@ complex
T exp_T(T z) {
  const T value = grow_T(z.re, make_T(cos_R(z.im), sin_R(z.im)));
  const T limit = make_T(fmax(z.re, (R)0), z.re < 0.0 ? (R)0 : (R)NAN);
  return choose_T(isinf_R(z.re) && !isfinite_R(z.im), limit,
                  make_T(value.re, z.im == 0.0 ? z.im : value.im));
}

//@ complex
T exp2_T(T z) { return exp_T(scale_T(z, (R)0.6931471805599453)); }

//@ complex
T expm1_T(T z) {
  const T far = exp_T(z);
  const R sine = sin_R(0.5 * z.im);
  const R near = expm1_R(z.re) * cos_R(z.im) - 2.0 * sine * sine;
  return make_T(fabs(z.re) < 1.0 ? near + 0.0 : far.re - 1.0, far.im);
}

//@ complex
R log_magnitude_T(T z) {
  const R scale = safe_scale_T(z);
  const R size = hypot_R(z.re * scale, z.im * scale);
  const R large = fmax(fabs(z.re), fabs(z.im));
  const R small = fmin(fabs(z.re), fabs(z.im));
  const R near_one = 0.5 * log1p_R(fma(small, small, (large - 1.0) * (large + 1.0)));
  return (size > 0.7 && size < 1.5) ? near_one : log_R(size) - log_R(scale);
}

//@ complex
T log_T(T z) { return make_T(log_magnitude_T(z), atan2_R(z.im, z.re)); }

//@ complex
T log1p_T(T z) {
  const T far = log_T(make_T(1.0 + z.re, z.im));
  const R near = 0.5 * log1p_R(z.re * (2.0 + z.re) + z.im * z.im);
  return make_T((fabs(z.re) < 0.5 && fabs(z.im) < 0.5) ? near : far.re, far.im);
}

// As in NumPy, small integer powers are multiplied out, so that (1 + 2j) ** 3 is exact.
//@ complex
T pow_T(T a, T b) {
  const I whole = b.im == 0.0 && b.re == rint(b.re) && fabs(b.re) < 100.0;
  T product = make_T((R)1, (R)0);
  T base = a;
  for (I rest = convert_I(whole ? fabs(b.re) : (R)0); any_lane_I(rest != 0); rest >>= 1) {
    product = choose_T((rest & 1) != 0, multiply_T(product, base), product);
    base = multiply_T(base, base);
  }
  product = choose_T(b.re < 0.0, reciprocal_T(product), product);
  const T power = choose_T(whole, product, exp_T(multiply_T(b, log_T(a))));
  const R of_zero = b.re > 0.0 ? (R)0 : (R)NAN;
  return choose_T(a.re == 0.0 && a.im == 0.0 && (b.re != 0.0 || b.im != 0.0),
                  make_T(of_zero, of_zero), power);
}

// cosh(x) * p + i sinh(x) * q, where a zero factor wins over an infinite or NaN one.
//@ complex
T hyperbolic_T(R x, R p, R q) {
  const T far = grow_T(fabs(x), make_T(0.5 * p, copysign((R)0.5, x) * q));
  const T value = choose_T(fabs(x) > 80.0, far, make_T(cosh_R(x) * p, sinh_R(x) * q));
  const R zero = copysign((R)0, x) * copysign((R)1, q);
  return make_T(p == 0.0 ? p : value.re, (x == 0.0 || q == 0.0) ? zero : value.im);
}

//@ complex
T sinh_T(T z) {
  const T swapped = hyperbolic_T(z.re, sin_R(z.im), cos_R(z.im));
  return make_T((isinf_R(z.re) && !isfinite_R(z.im)) ? z.re : swapped.im, swapped.re);
}

//@ complex
T cosh_T(T z) {
  const T value = hyperbolic_T(z.re, cos_R(z.im), sin_R(z.im));
  return make_T((isinf_R(z.re) && !isfinite_R(z.im)) ? (R)INFINITY : value.re, value.im);
}

//@ complex
T tanh_T(T z) {
  const R t = tan_R(z.im);
  const R s = sinh_R(z.re);
  const R secant2 = 1.0 + t * t;
  const R divisor = 1.0 + secant2 * s * s;
  const T near = make_T(secant2 * sqrt(1.0 + s * s) * s / divisor, t / divisor);
  const R fading = 4.0 * t / secant2 * exp_R(-2.0 * fabs(z.re));
  const T far = make_T(copysign((R)1, z.re), isinf_R(z.re) ? (t != t ? (R)0 : copysign((R)0, z.im)) : fading);
  const T value = choose_T(fabs(z.re) > 20.0 && (t == t || isinf_R(z.re)), far, near);
  return make_T(z.re == 0.0 ? z.re : value.re, z.im == 0.0 ? z.im : value.im);
}

// Whether 1 no longer counts beside z.
//@ complex
I is_huge_T(T z) { return fmax(fabs(z.re), fabs(z.im)) > 1.0 / EPSILON; }

//@ complex
T asinh_T(T z) {
  const T p = sqrt_T(make_T(1.0 + z.im, -z.re));
  const T q = sqrt_T(make_T(1.0 - z.im, z.re));
  const T near = make_T(asinh_R(p.re * q.im - q.re * p.im), atan2_R(z.im, p.re * q.re - p.im * q.im));
  const T far = make_T(log_magnitude_T(z) + 0.6931471805599453, atan2_R(z.im, fabs(z.re)));
  const T value = choose_T(is_huge_T(z), far, near);
  return make_T(copysign(value.re, z.re), z.im == 0.0 ? z.im : value.im);
}

//@ complex
T acos_T(T z) {
  const T p = sqrt_T(make_T(1.0 - z.re, -z.im));
  const T q = sqrt_T(make_T(1.0 + z.re, z.im));
  const T near = make_T(2.0 * atan2_R(p.re, q.re), asinh_R(q.re * p.im - q.im * p.re));
  const T far = make_T(atan2_R(fabs(z.im), z.re), log_magnitude_T(z) + 0.6931471805599453);
  const T value = choose_T(is_huge_T(z), far, near);
  return make_T(z.re == 0.0 ? (R)1.5707963267948966 : value.re, copysign(value.im, -z.im));
}

//@ complex
T acosh_T(T z) {
  const T angle = acos_T(z);
  return make_T(fabs(angle.im), copysign(angle.re, z.im));
}

//@ complex
T atanh_T(T z) {
  const R x = fabs(z.re), y = fabs(z.im);
  const R general = 0.25 * log1p_R(4.0 * x / ((1.0 - x) * (1.0 - x) + y * y));
  const T near = make_T((x == 1.0 && y < EPSILON) ? 0.5 * (0.6931471805599453 - log_R(y)) : general,
                        (x == 1.0 && y > 0.0) ? 0.5 * atan2_R((R)2, -y)
                                              : 0.5 * atan2_R(2.0 * y, (1.0 - x) * (1.0 + x) - y * y));
  const R size = hypot_R(0.5 * x, 0.5 * y);
  const T far = make_T(isinf_R(size) ? (R)0 : 0.25 * x / size / size,
                       (y == y && size == size) ? (R)1.5707963267948966 : x + y);
  const T value = choose_T(is_huge_T(z), far, near);
  return make_T(x == 0.0 ? z.re : copysign(value.re, z.re), copysign(value.im, z.im));
}
