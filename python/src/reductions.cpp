// Reductions and products.

#include "bindings.hpp"

namespace bindings {
namespace {

using Reduction = Array (*)(Array, const cr::Axes&, const cr::ReduceOptions&);

/// As sum(a, axis, dtype, out, keepdims).
template <Reduction reduce>
void def_total(nb::module_& module, ArrayClass& array, const char* name, const char* doc) {
  static const char* const call = name;
  def_both(
      module, array, name,
      [](Array a, const cr::Axes& axis, MaybeDType dtype, Out out, bool keepdims) {
        return deliver(call, reduce(std::move(a), axis, {keepdims, dtype}), out);
      },
      "a"_a, optional("axis"), optional("dtype"), optional("out"), "keepdims"_a = false, doc);
}

/// As max(a, axis, out, keepdims).
template <Reduction reduce>
void def_choice(nb::module_& module, ArrayClass& array, const char* name, const char* doc) {
  static const char* const call = name;
  def_both(
      module, array, name,
      [](Array a, const cr::Axes& axis, Out out, bool keepdims) {
        return deliver(call, reduce(std::move(a), axis, {keepdims}), out);
      },
      "a"_a, optional("axis"), optional("out"), "keepdims"_a = false, doc);
}

} // namespace

void bind_reductions(nb::module_& module, ArrayClass& array) {
  def_total<cr::sum>(module, array, "sum",
                     "The sum over some axes, or all. Integers add up in 64 bits.");
  def_total<cr::prod>(module, array, "prod", "The product over some axes, or all.");
  def_total<cr::mean>(module, array, "mean", "The mean over some axes, or all.");
  def_choice<cr::min>(module, array, "min", "The least item over some axes, or NaN if any is.");
  def_choice<cr::max>(module, array, "max", "The greatest item over some axes, or NaN if any is.");
  def_choice<cr::argmin>(module, array, "argmin", "The position of the first NaN or least item.");
  def_choice<cr::argmax>(module, array, "argmax",
                         "The position of the first NaN or greatest item.");
  def_choice<cr::any>(module, array, "any", "Whether any item is nonzero.");
  def_choice<cr::all>(module, array, "all", "Whether all items are nonzero.");

  def_both(
      module, array, "dot",
      [](Array a, Array b, Out out) {
        return deliver("dot", cr::dot(std::move(a), std::move(b)), out);
      },
      "a"_a, "b"_a, optional("out"),
      "Sums products over the last axis of `a` and the only or second last of `b`.");
  def(module, "vdot", cr::vdot, "a"_a, "b"_a, "The sum of conj(a) * b, with both flattened.");
  def(module, "subset_min", cr::subset_min, "subset"_a, "a"_a, "min(take(a, subset)).");
  def(module, "subset_max", cr::subset_max, "subset"_a, "a"_a, "max(take(a, subset)).");
  def(module, "subset_sum", cr::subset_sum, "subset"_a, "a"_a, "sum(take(a, subset)).");
  def(module, "subset_dot", cr::subset_dot, "subset"_a, "a"_a, "b"_a,
      "dot(take(a, subset), take(b, subset)).");
}

} // namespace bindings
