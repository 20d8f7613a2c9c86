// NumPy's everyday functions of floats and of sampled curves.

#include "bindings.hpp"

#include <nanobind/stl/pair.h>

namespace bindings {
namespace {

using cr::Operand;
using MaybeScalar = std::optional<cr::Scalar>;

bool allclose(Operand a, Operand b, Operand rtol, Operand atol, bool equal_nan) {
  const Array close =
      cr::isclose(std::move(a), std::move(b), std::move(rtol), std::move(atol), equal_nan);
  return static_cast<bool>(cr::all(close.dtype().lanes() > 1 ? cr::lanes(close) : close));
}

Array trapezoid(const Array& y, const std::optional<Array>& x, Like<cr::Scalar> dx, cr::Int axis) {
  if (x) return cr::trapezoid(y, *x, axis);
  const cr::Scalar width = Context{"trapezoid"}.to<cr::Scalar>(dx.object);
  if (!nb::hasattr(dx.object, "dtype") && width.kind() != cr::Kind::Complex)
    return cr::trapezoid(y, width.real(), axis);
  const DType dtype = available(result_type(nb::make_tuple(y, dx.object, 1.0)), y.queue());
  return cr::trapezoid(y.astype(dtype), 1.0, axis) * width;
}

template <Array (*slide)(const Array&, const Array&, cr::Overlap)>
Array sliding(const Array& a, const Array& v, std::string_view mode) {
  return slide(a, v, choose<cr::Overlap>("mode", mode, {"full", "same", "valid"}));
}

Any gradient(const Array& f, const nb::args& spacings, const cr::Axes& axis, cr::Int edge_order) {
  cr::Dims axes = axis.list();
  for (int k = 0; axis.is_all() && k < f.ndim(); ++k) axes.push_back(k);
  if (spacings.size() > 1 && spacings.size() != axes.size())
    throw cr::TypeError("gradient: takes one spacing, or one for each axis");
  std::vector<Array> slopes;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const cr::Scalar dx =
        spacings.empty() ? 1 : Context{"gradient"}.to<cr::Scalar>(spacings[k % spacings.size()]);
    if (dx.kind() == cr::Kind::Complex) throw cr::TypeError("gradient: a spacing must be real");
    slopes.push_back(cr::gradient(f, dx.real(), axes[k], edge_order));
  }
  return slopes.size() == 1 ? nb::cast(slopes[0]) : to_tuple(slopes);
}

void bind_floats(nb::module_& module, ArrayClass& array) {
  def(module, "isclose", nb::overload_cast<Operand, Operand, Operand, Operand, bool>(cr::isclose),
      "a"_a, "b"_a, "rtol"_a = 1e-5, "atol"_a = 1e-8, "equal_nan"_a = false,
      "Whether abs(a - b) <= atol + rtol * abs(b).");
  def(module, "allclose", allclose, "a"_a, "b"_a, "rtol"_a = 1e-5, "atol"_a = 1e-8,
      "equal_nan"_a = false, "Whether all items are close.");
  def(module, "array_equal", cr::array_equal, "a1"_a, "a2"_a, "equal_nan"_a = false,
      "Whether the shapes and all items are equal.");
  def(module, "isposinf", cr::isposinf, "x"_a, "Whether each item is +inf.");
  def(module, "isneginf", cr::isneginf, "x"_a, "Whether each item is -inf.");
  def(
      module, "nan_to_num",
      [](Array x, bool copy, const Operand& nan, const std::optional<Operand>& posinf,
         const std::optional<Operand>& neginf) {
        Array result = cr::nan_to_num(x, nan, posinf, neginf);
        if (copy || cr::is_scalar(x)) return result;
        x.assign(std::move(result));
        return x;
      },
      "x"_a, "copy"_a = true, "nan"_a = 0.0, optional("posinf"), optional("neginf"),
      "Replaces NaNs and infinities by finite numbers.");
  nb::delattr(module, "round"); // the op table's, which has no decimals
  def_both(
      module, array, "round",
      [](const Array& a, cr::Int decimals, Out out) {
        return deliver("round", cr::round(a, decimals), out);
      },
      "a"_a, "decimals"_a = 0, optional("out"),
      "Rounds to a number of decimal places, ties to even.");
  def(
      module, "angle",
      [](const Array& z, bool deg) { return deg ? cr::rad2deg(cr::angle(z)) : cr::angle(z); },
      "z"_a, "deg"_a = false, "The argument of complex numbers.");
  def(module, "sinc", cr::sinc, "x"_a, "sin(pi * x) / (pi * x).");
  def(module, "bitwise_count", cr::bitwise_count, "x"_a, "The number of set bits in abs(x).");
  def(module, "ldexp", cr::ldexp, "x1"_a, "x2"_a, "x1 * 2 ** x2, for integers x2.");
  def(module, "frexp", cr::frexp, "x"_a, "The fractions and exponents that ldexp makes x from.");
  def(module, "modf", cr::modf, "x"_a, "The fractional and the whole parts.");
  const auto divmod = [](const Operand& x1, const Operand& x2) {
    return std::pair(cr::floor_divide(x1, x2), cr::remainder(x1, x2));
  };
  def(module, "divmod", divmod, "x1"_a, "x2"_a, "x1 // x2 and x1 % x2.");
  def(array, "__divmod__", divmod);
  def(array, "__rdivmod__", [](const Array& self, const Operand& other) {
    return std::pair(cr::floor_divide(other, self), cr::remainder(other, self));
  });
}

} // namespace

void bind_numeric(nb::module_& module, ArrayClass& array) {
  bind_floats(module, array);
  def(module, "polyval", cr::polyval, "p"_a, "x"_a,
      "The polynomial with these coefficients, highest power first, at each x.");
  def(
      module, "interp",
      [](const Array& x, const Array& xp, const Array& fp, MaybeScalar left, MaybeScalar right) {
        return cr::interp(x, xp, fp, {left, right});
      },
      "x"_a, "xp"_a, "fp"_a, optional("left"), optional("right"),
      "Interpolates linearly between points whose xp rises.");
  def(module, "trapezoid", trapezoid, "y"_a, optional("x"), "dx"_a = 1.0, "axis"_a = -1,
      "The integral along an axis by the trapezoidal rule.");
  def(module, "gradient", gradient, "f"_a, "spacings"_a, optional("axis"), "edge_order"_a = 1,
      "The derivatives along some axes, or all, of evenly spaced samples.");
  def(module, "convolve", sliding<cr::convolve>, "a"_a, "v"_a, "mode"_a = "full",
      "The convolution of two 1-d arrays, by direct sums.");
  def(module, "correlate", sliding<cr::correlate>, "a"_a, "v"_a, "mode"_a = "valid",
      "The cross-correlation of two 1-d arrays.");
}

} // namespace bindings
