// Complex arithmetic. A value is a struct of two vectors, re and im, so lanes never branch apart:
// special cases, which follow C99's Annex G, are selected after the general formula.

//@ complex
T make_T(R re, R im) {
  const T z = {re, im};
  return z;
}

//@ complex
T choose_T(I mask, T a, T b) { return make_T(mask ? a.re : b.re, mask ? a.im : b.im); }

//@ complex
T add_T(T a, T b) { return make_T(a.re + b.re, a.im + b.im); }

//@ complex
T subtract_T(T a, T b) { return make_T(a.re - b.re, a.im - b.im); }

//@ complex
T multiply_T(T a, T b) { return make_T(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re); }

//@ complex
T scale_T(T a, R factor) { return make_T(a.re * factor, a.im * factor); }

//@ complex
T times_i_T(T a) { return make_T(-a.im, a.re); }

//@ complex
T over_i_T(T a) { return make_T(a.im, -a.re); }

// Smith's method, which does not square the divisor and so does not overflow early.
//@ complex
T divide_T(T a, T b) {
  const I wide = fabs(b.re) >= fabs(b.im);
  const R large = wide ? b.re : b.im;
  const R small = wide ? b.im : b.re;
  const R ratio = small / large;
  const T turned = make_T(wide ? a.re + a.im * ratio : a.re * ratio + a.im,
                          wide ? a.im - a.re * ratio : a.im * ratio - a.re);
  return choose_T(b.re == 0.0 && b.im == 0.0, scale_T(a, (R)INFINITY),
                  scale_T(turned, 1.0 / (large + small * ratio)));
}

//@ complex
T reciprocal_T(T a) { return divide_T(make_T((R)1, (R)0), a); }

//@ complex
I isnan_T(T a) { return a.re != a.re || a.im != a.im; }

//@ complex
I less_T(T a, T b) {
  return (a.re < b.re && a.im == a.im && b.im == b.im) || (a.re == b.re && a.im < b.im);
}

//@ complex
I less_equal_T(T a, T b) { return less_T(a, b) || (a.re == b.re && a.im == b.im); }

// NumPy's order: numbers, then those with a NaN imaginary part, a NaN real part, and both.
//@ complex
I sorts_before_T(T a, T b) {
  const I a_class = (a.re != a.re ? (I)2 : (I)0) + (a.im != a.im ? (I)1 : (I)0);
  const I b_class = (b.re != b.re ? (I)2 : (I)0) + (b.im != b.im ? (I)1 : (I)0);
  return a_class < b_class || (a_class == b_class && (a.re < b.re || (!(a.re > b.re) && a.im < b.im)));
}

//@ complex
T maximum_T(T a, T b) { return choose_T(less_equal_T(b, a) || isnan_T(a), a, b); }

//@ complex
T minimum_T(T a, T b) { return choose_T(less_equal_T(a, b) || isnan_T(a), a, b); }

//@ complex
T sign_T(T a) {
  const R size = hypot_R(a.re, a.im);
  const I wide = isinf_R(a.re), tall = isinf_R(a.im);
  const T axis = make_T(wide ? sign_R(a.re) : (R)0, tall ? sign_R(a.im) : (R)0);
  const T unit = choose_T(wide != tall, axis, make_T(a.re / size, a.im / size));
  return choose_T(size == 0.0, make_T((R)0, (R)0), unit);
}

//@ complex
void accumulate_T(T* total, T* carry, T term) {
  accumulate_R(&total->re, &carry->re, term.re);
  accumulate_R(&total->im, &carry->im, term.im);
}
