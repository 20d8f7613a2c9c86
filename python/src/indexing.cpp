// Iteration, and the functions that pick items.

#include "bindings.hpp"
#include "host.hpp"

#include <utility>

namespace bindings {
namespace {

void bind_picking(nb::module_& module, ArrayClass& array) {
  def_both(
      module, array, "take",
      [](Array a, Array indices, cr::OptionalInt axis, Out out) {
        if (indices.size() == 0) indices = indices.astype(cr::int64); // an empty list is float64
        return deliver("take", cr::take(std::move(a), std::move(indices), axis), out);
      },
      "a"_a, "indices"_a, optional("axis"), optional("out"),
      "The items at `indices` along an axis, or in the flattened array.");
  def(
      module, "take_along_axis",
      [](const Array& arr, const Array& indices, cr::OptionalInt axis) {
        return cr::take_along_axis(axis ? arr : arr.ravel(), indices, axis.value_or(0));
      },
      "arr"_a, "indices"_a, "axis"_a.none() = -1,
      "Picks along an axis with indices of the same rank, such as argsort's.");
  def(
      module, "put_along_axis",
      [](Array* arr, const Array& indices, cr::Operand values, cr::Int axis) {
        cr::put_along_axis(*arr, indices, std::move(values), axis);
      },
      "arr"_a, "indices"_a, "values"_a, "axis"_a,
      "Writes to the items that take_along_axis would pick.");
  def_both(
      module, array, "put",
      [](Array* a, const Array& ind, cr::Operand v) {
        write_through_views(*a, [&](const Array& target) { cr::put(target, ind, std::move(v)); });
      },
      "a"_a, "ind"_a, "v"_a, "Writes to the items at row-major positions.");
  def(module, "unravel_index", cr::unravel_index, "indices"_a, "shape"_a,
      "The coordinates of row-major positions.");
  def(module, "ravel_multi_index", cr::ravel_multi_index, "multi_index"_a, "dims"_a,
      "The row-major positions of coordinates, given as an array for each axis.");
  def_both(module, array, "nonzero", cr::nonzero, "a"_a,
           "The coordinates of the nonzero items, an array for each axis.");
  def(module, "flatnonzero", cr::flatnonzero, "a"_a,
      "The row-major positions of the nonzero items.");
  def(module, "argwhere", cr::argwhere, "a"_a,
      "The coordinates of the nonzero items, a row for each.");
  // This takes the place of the op table's function.
  nb::delattr(module, "where");
  def<ZeroD::Array>(module, "where", cr::where, "condition"_a, "x"_a, "y"_a,
                    "`x` where the condition is nonzero, else `y`.");
  def<ZeroD::Array>(module, "where", cr::nonzero, "condition"_a, "nonzero(condition).");
}

} // namespace

void bind_indexing(nb::module_& module, ArrayClass& array) {
  bind_picking(module, array);
  array.def("__iter__", [](nb::handle_t<Array> self) {
    if (nb::cast<const Array&>(self).ndim() == 0)
      throw cr::TypeError("iter: a 0-d array has no axis");
    return nb::steal<nb::typed<nb::iterator, Array>>(PySeqIter_New(self.ptr()));
  });
  def(array, "__contains__", [](const Array& self, cr::Operand value) {
    return static_cast<bool>(cr::any(cr::equal(self, std::move(value))));
  });
  array.def(
      "fill",
      [](Array& self, Like<cr::Operand> value) {
        self.fill(to_source({"fill"}, value.object, self));
      },
      "value"_a, "Sets every item to one value.");
}

} // namespace bindings
