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
    if (!spacings.empty() && !has_no_axes(spacings[k % spacings.size()])) {
      if (spacings.size() != axes.size())
        throw cr::TypeError("gradient: takes places for each axis");
      slopes.push_back(cr::gradient(f, beside("gradient", f, spacings[k]), axes[k], edge_order));
      continue;
    }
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
      "Returns whether abs(a - b) <= atol + rtol * abs(b).");
  def(module, "allclose", allclose, "a"_a, "b"_a, "rtol"_a = 1e-5, "atol"_a = 1e-8,
      "equal_nan"_a = false, "Returns whether all items are close.");
  def(module, "array_equal", cr::array_equal, "a1"_a, "a2"_a, "equal_nan"_a = false,
      "Returns whether the shapes and all items are equal.");
  def(
      module, "isposinf",
      [](const Array& x, Out out) { return deliver("isposinf", cr::isposinf(x), out); }, "x"_a,
      optional("out"), "Returns whether each item is +inf.");
  def(
      module, "isneginf",
      [](const Array& x, Out out) { return deliver("isneginf", cr::isneginf(x), out); }, "x"_a,
      optional("out"), "Returns whether each item is -inf.");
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
      "z"_a, "deg"_a = false, "Returns the argument of complex numbers.");
  def<ZeroD::Array>(module, "real_if_close", cr::real_if_close, "a"_a, "tol"_a = 100,
                    "Returns the real parts, if all the imaginary ones are below `tol`. A tol "
                    "above 1 counts epsilons.");
  def(module, "sinc", cr::sinc, "x"_a, "Returns sin(pi * x) / (pi * x).");
  def(module, "bitwise_count", cr::bitwise_count, "x"_a,
      "Returns the number of set bits in abs(x).");
  def(module, "ldexp", cr::ldexp, "x1"_a, "x2"_a, "Returns x1 * 2 ** x2, for integers x2.");
  def(module, "frexp", cr::frexp, "x"_a,
      "Returns the fractions and exponents that ldexp makes x from.");
  def(module, "modf", cr::modf, "x"_a, "Returns the fractional and the whole parts.");
  const auto divmod = [](const Operand& x1, const Operand& x2) {
    return std::pair(cr::floor_divide(x1, x2), cr::remainder(x1, x2));
  };
  def(module, "divmod", divmod, "x1"_a, "x2"_a, "Returns x1 // x2 and x1 % x2.");
  def(array, "__divmod__", divmod);
  def(array, "__rdivmod__", [](const Array& self, const Operand& other) {
    return std::pair(cr::floor_divide(other, self), cr::remainder(other, self));
  });
}

void bind_polynomials(nb::module_& module) {
  def(module, "polyval", cr::polyval, "p"_a, "x"_a,
      "Returns the polynomial with these coefficients, highest power first, at each x.");
  def(module, "polyadd", cr::polyadd, "a1"_a, "a2"_a, "Returns the sum of two polynomials.");
  def(module, "polysub", cr::polysub, "a1"_a, "a2"_a, "Returns the difference of two polynomials.");
  def(module, "polymul", cr::polymul, "a1"_a, "a2"_a, "Returns the product of two polynomials.");
  def(module, "polydiv", cr::polydiv, "u"_a, "v"_a,
      "Returns the quotient and the remainder of two polynomials.");
  def(module, "polyder", cr::polyder, "p"_a, "m"_a = 1,
      "Returns the derivative of order m of a polynomial.");
  def(module, "polyint", cr::polyint, "p"_a, "m"_a = 1, optional("k"),
      "Returns the integral of order m of a polynomial, with the constants k.");
  def(module, "poly", cr::poly, "seq_of_zeros"_a,
      "Returns the polynomial with these roots, or the characteristic one of a matrix.");
  def(module, "roots", cr::roots, "p"_a, "Returns the roots of a polynomial.");
  def(module, "vander", cr::vander, "x"_a, optional("N"), "increasing"_a = false,
      "Returns a row of N powers for each x.");
}

template <Array (*window)(cr::Int, const cr::Queue&)>
void def_window(nb::module_& module, const char* name, const char* doc) {
  def(
      module, name,
      [](cr::Int count, const Placement& device) { return window(count, device.queue); }, "M"_a,
      nb::kw_only(), optional("device"), doc);
}

void bind_windows(nb::module_& module) {
  def_window<cr::bartlett>(module, "bartlett", "Returns the triangular window of M points.");
  def_window<cr::blackman>(module, "blackman", "Returns Blackman's window of M points.");
  def_window<cr::hamming>(module, "hamming", "Returns Hamming's window of M points.");
  def_window<cr::hanning>(module, "hanning", "Returns Hann's window of M points.");
  def(
      module, "kaiser",
      [](cr::Int count, double beta, const Placement& device) {
        return cr::kaiser(count, beta, device.queue);
      },
      "M"_a, "beta"_a, nb::kw_only(), optional("device"), "Returns Kaiser's window of M points.");
  def<ZeroD::Array>(module, "i0", cr::i0, "x"_a,
                    "Returns the modified Bessel function of the first kind and order 0.");
}

} // namespace

void bind_numeric(nb::module_& module, ArrayClass& array) {
  bind_floats(module, array);
  bind_polynomials(module);
  bind_windows(module);
  def(module, "spacing", cr::spacing, "x"_a,
      "Returns the distance from each item to the next float away from zero.");
  def(
      module, "unwrap",
      [](const Array& p, std::optional<double> discont, cr::Int axis, cr::Scalar period) {
        return cr::unwrap(p, {discont, axis, period});
      },
      "p"_a, optional("discont"), "axis"_a = -1, nb::kw_only(), "period"_a = 2 * std::numbers::pi,
      "Adds multiples of the period, so that the jumps between neighbours become small.");
  def(
      module, "interp",
      [](const Array& x, const Array& xp, const Array& fp, MaybeScalar left, MaybeScalar right,
         std::optional<double> period) {
        return cr::interp(x, xp, fp, {left, right, period});
      },
      "x"_a, "xp"_a, "fp"_a, optional("left"), optional("right"), optional("period"),
      "Interpolates linearly between points whose xp rises.");
  def(module, "trapezoid", trapezoid, "y"_a, optional("x"), "dx"_a = 1.0, "axis"_a = -1,
      "Returns the integral along an axis by the trapezoidal rule.");
  def(module, "gradient", gradient, "f"_a, "spacings"_a, optional("axis"), "edge_order"_a = 1,
      "Returns the derivatives along some axes, or all, for samples with these spacings or at "
      "these places.");
  def(module, "convolve", sliding<cr::convolve>, "a"_a, "v"_a, "mode"_a = "full",
      "Returns the convolution of two 1-d arrays, by direct sums.");
  def(module, "correlate", sliding<cr::correlate>, "a"_a, "v"_a, "mode"_a = "valid",
      "Returns the cross-correlation of two 1-d arrays.");
}

} // namespace bindings
