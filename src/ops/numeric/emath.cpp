#include "ops/compose.hpp"

#include <claret/emath.hpp>

namespace claret::emath {

using namespace ops;

namespace {

bool has_any(const Array& x, const Array& is_outside) {
  return x.dtype().kind() != Kind::Complex && any(is_outside).item<bool>();
}

Array complex_if(const Array& x, const Array& is_outside) {
  if (!has_any(x, is_outside)) return x;
  return as(x, available(x, core::promote(x.dtype().scalar_type(), Type::Complex64)));
}

} // namespace

Array sqrt(const Array& x) {
  const Caller caller("sqrt");
  return claret::sqrt(complex_if(x, x < 0));
}

Array log(const Array& x) {
  const Caller caller("log");
  return claret::log(complex_if(x, x < 0));
}

Array log2(const Array& x) {
  const Caller caller("log2");
  return claret::log2(complex_if(x, x < 0));
}

Array log10(const Array& x) {
  const Caller caller("log10");
  return claret::log10(complex_if(x, x < 0));
}

Array arccos(const Array& x) {
  const Caller caller("arccos");
  return claret::acos(complex_if(x, abs(x) > 1));
}

Array arcsin(const Array& x) {
  const Caller caller("arcsin");
  return claret::asin(complex_if(x, abs(x) > 1));
}

Array arctanh(const Array& x) {
  const Caller caller("arctanh");
  return claret::atanh(complex_if(x, abs(x) > 1));
}

Array logn(const Array& n, const Array& x) {
  const Caller caller("logn");
  return emath::log(x) / emath::log(n);
}

Array power(const Array& x, const Array& p) {
  const Caller caller("power");
  return pow(complex_if(x, x < 0), has_any(p, p < 0) ? as(p, inexact_dtype(p)) : p);
}

} // namespace claret::emath
