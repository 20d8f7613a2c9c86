// Products that cannot overflow on the way, whatever the order of their factors.
//
// A scaled number is held in a complex value, and stands for re * step^im. The real part is kept
// between 1 / step and step, so that the product of two is a normal number. Scaling by a power of
// two is exact, so a product rounds just as a plain one does.

//@ single
T product_step_T(void) { return (T)0x1p60f; }

//@ double
T product_step_T(void) { return (T)0x1p500; }

// Moves the real part one step towards its range.
//@ complex
T rescale_T(T z) {
  const R step = product_step_R(), inverse = as_R(2 * as_I((R)1) - as_I(step));
  const I large = fabs(z.re) >= step, small = fabs(z.re) < inverse;
  return make_T(z.re * (large ? inverse : small ? step : (R)1),
                z.im + (large ? (R)1 : small ? (R)-1 : (R)0));
}

//@ complex
T scaled_multiply_T(T a, T b) { return rescale_T(make_T(a.re * b.re, a.im + b.im)); }

// Four steps take any finite number out of range.
//@ complex
R from_scaled_T(T z) {
  const R step = product_step_R(), inverse = as_R(2 * as_I((R)1) - as_I(step));
  R value = z.re;
  for (int k = 0; k < 4; ++k) value *= z.im > (S)k ? step : z.im < (S)-k ? inverse : (R)1;
  return value;
}

// A term of a matrix product joins its sum. It is rounded once wherever that is the quicker way.
//@ real
T multiply_add_T(T a, T b, T sum) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + sum;
}

//@ complex
T multiply_add_T(T a, T b, T sum) {
  return make_T(multiply_add_R(-a.im, b.im, multiply_add_R(a.re, b.re, sum.re)),
                multiply_add_R(a.im, b.re, multiply_add_R(a.re, b.im, sum.im)));
}

//@ bool
T multiply_add_T(T a, T b, T sum) { return sum | (a && b); }

//@ integer
T multiply_add_T(T a, T b, T sum) { return to_T(to_U(a) * to_U(b) + to_U(sum)); }

//@ complex
T with_signs_T(T a, bool negates_real, bool negates_imaginary) {
  return make_T(negates_real ? -a.re : a.re, negates_imaginary ? -a.im : a.im);
}

//@
T with_signs_T(T a, bool negates_real, bool negates_imaginary) { return negates_real ? -a : a; }
