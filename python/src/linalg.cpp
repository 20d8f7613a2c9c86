// Products and norms.

#include "bindings.hpp"

namespace bindings {
namespace {

Array tensordot(const Array& a, const Array& b, nb::handle axes) {
  const Context context{"tensordot"};
  if (has_no_axes(axes)) return cr::tensordot(a, b, context.to<cr::Int>(axes));
  if (nb::len(axes) != 2) context.refuse(axes, "a count of axes, or a pair of lists of them");
  return cr::tensordot(a, b, context.to<cr::Dims>(axes[nb::int_(0)]),
                       context.to<cr::Dims>(axes[nb::int_(1)]));
}

template <bool reflected>
nb::object product(nb::handle_t<Array> self, nb::handle other) {
  if (!is_operand(other)) return nb::not_implemented();
  if (overrides_ufuncs(other)) return ask_numpy("matmul", self, other, reflected, false);
  const auto& own = nb::cast<const Array&>(self);
  const Array operand = beside("matmul", own, other);
  return as_result(reflected ? cr::matmul(operand, own) : cr::matmul(own, operand));
}

/// The letters for a list that numbers an operand's axes. As in NumPy, capitals come first.
std::string letters_for(nb::handle axes) {
  constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  const Context context{"einsum"};
  std::string text;
  for (const nb::handle axis : axes) {
    const bool is_ellipsis = axis.is(nb::ellipsis());
    const auto number = static_cast<std::size_t>(is_ellipsis ? 0 : context.to<cr::Int>(axis).value);
    if (number >= letters.size())
      throw cr::ValueError("einsum: an axis must have a number from 0 to 51");
    text += is_ellipsis ? "..." : letters.substr(number, 1);
  }
  return text;
}

/// The subscripts and the operands of a call that follows each operand with a list of its axes.
std::pair<std::string, nb::args> from_lists(nb::handle first, const nb::args& others) {
  std::string subscripts;
  nb::list operands;
  for (std::size_t k = 0; k < others.size(); k += 2) {
    operands.append(k == 0 ? first : nb::handle(others[k - 1]));
    subscripts += (k == 0 ? "" : ",") + letters_for(others[k]);
  }
  if (!others.empty() && others.size() % 2 == 0)
    subscripts += "->" + letters_for(others[others.size() - 1]);
  return {subscripts, nb::borrow<nb::args>(nb::tuple(operands))};
}

Result einsum(nb::handle first, const nb::args& others, Like<Out> out, Like<DType> dtype,
              nb::handle optimize) {
  const auto [subscripts, operands] = nb::isinstance<nb::str>(first)
                                          ? std::pair(nb::cast<std::string>(first), others)
                                          : from_lists(first, others);
  if (nb::isinstance<nb::str>(optimize))
    choose<int>("einsum: optimize", nb::cast<std::string_view>(optimize), {"greedy", "optimal"});
  const Context context{"einsum"};
  std::vector<Array> arrays = arrays_of("einsum", operands);
  if (const auto wanted = context.to<MaybeDType>(dtype.object)) {
    for (Array& operand : arrays) {
      if (!cr::can_cast(operand.dtype(), *wanted, cr::Casting::Safe))
        context.refuse(dtype.object, "a dtype that holds all the operands");
      operand = operand.astype(*wanted);
    }
  }
  return deliver("einsum", cr::einsum(subscripts, arrays), context.to<Out>(out.object));
}

} // namespace

void bind_linalg(nb::module_& module, ArrayClass& array) {
  def(
      module, "matmul",
      [](const Array& x1, const Array& x2, Out out) {
        return deliver("matmul", cr::matmul(x1, x2), out);
      },
      "x1"_a, "x2"_a, optional("out"),
      "Multiplies the matrices in the last two axes, and broadcasts the other axes.");
  array.def("__matmul__", product<false>, nb::is_operator(),
            nb::sig("def __matmul__(self, other: numpy.typing.ArrayLike, /) -> Array"));
  array.def("__rmatmul__", product<true>, nb::is_operator(),
            nb::sig("def __rmatmul__(self, other: numpy.typing.ArrayLike, /) -> Array"));
  def(array, "__imatmul__", [](Like<Array> self, const Array& other) {
    return deliver("matmul", cr::matmul(nb::cast<const Array&>(self.object), other), {self.object});
  });
  def_both(
      module, array, "dot",
      [](const Array& a, const Array& b, Out out) { return deliver("dot", cr::dot(a, b), out); },
      "a"_a, "b"_a, optional("out"),
      "Sums products over the last axis of `a` and the only or second last of `b`.");
  def(module, "inner", cr::inner, "a"_a, "b"_a, "Sums products over the last axes of both.");
  def<ZeroD::Array>(module, "tensordot", tensordot, "a"_a, "b"_a, "axes"_a = 2,
                    "Sums products over a count of axes, or over pairs of them.");
  def(module, "vecdot", cr::vecdot, "x1"_a, "x2"_a, nb::kw_only(), "axis"_a = -1,
      "Returns the sum of conj(x1) * x2 along an axis.");
  def(module, "vdot", cr::vdot, "a"_a, "b"_a,
      "Returns the sum of conj(a) * b, with both flattened.");
  module.def("einsum", einsum, "subscripts"_a, "operands"_a, optional("out"), optional("dtype"),
             "optimize"_a = false, "Sums products by Einstein's convention, such as 'ij,jk->ik'.");
  def(module, "matvec", cr::matvec, "x1"_a, "x2"_a,
      "Multiplies each matrix of a stack by the matching vector of another stack.");
  def(module, "vecmat", cr::vecmat, "x1"_a, "x2"_a,
      "Multiplies the conjugate of each vector of a stack by the matching matrix of another "
      "stack.");
  def(
      module, "outer",
      [](const Array& a, const Array& b, Out out) {
        return deliver("outer", cr::outer(a, b), out);
      },
      "a"_a, "b"_a, optional("out"), "Returns the products of all pairs, with both flattened.");
  def(module, "kron", cr::kron, "a"_a, "b"_a, "Returns the Kronecker product.");
  def(
      module, "cross",
      [](const Array& a, const Array& b, cr::Int axisa, cr::Int axisb, cr::Int axisc,
         cr::OptionalInt axis) {
        if (axis) return cr::cross(a, b, *axis);
        return cr::moveaxis(
                   cr::cross(cr::moveaxis(a, axisa.value, -1), cr::moveaxis(b, axisb.value, -1)),
                   -1, axisc.value)
            .copy();
      },
      "a"_a, "b"_a, "axisa"_a = -1, "axisb"_a = -1, "axisc"_a = -1, optional("axis"),
      "Returns the cross products along an axis of extent 3.");
  def_both(
      module, array, "trace",
      [](const Array& a, cr::Int offset, cr::Int axis1, cr::Int axis2, MaybeDType dtype, Out out) {
        return deliver("trace",
                       dtype ? cr::sum(cr::diagonal(a, offset, axis1, axis2), -1, {.dtype = dtype})
                             : cr::trace(a, offset, axis1, axis2),
                       out);
      },
      "a"_a, "offset"_a = 0, "axis1"_a = 0, "axis2"_a = 1, optional("dtype"), optional("out"),
      "Returns the sum along a diagonal.");
  def(
      module, "vector_norm",
      [](const Array& x, const cr::Axes& axis, bool keepdims, double ord) {
        return cr::vector_norm(x, ord, axis, {keepdims});
      },
      "x"_a, nb::kw_only(), optional("axis"), "keepdims"_a = false, "ord"_a = 2,
      "Returns the norm sum(abs(x) ** ord) ** (1 / ord).");
}

} // namespace bindings
