// Iteration, and the functions that pick items.

#include "bindings.hpp"
#include "sources.hpp"

#include <utility>

namespace bindings {
namespace {

cr::IndexMode index_mode(std::string_view name) {
  return choose<cr::IndexMode>("mode", name, {"raise", "wrap", "clip"});
}

/// The entries of a sequence or an array. Python's numbers stay weak.
std::vector<cr::Operand> operands_of(const char* name, const Array& other, nb::handle given) {
  const nb::object queue = nb::cast(other.queue());
  std::vector<cr::Operand> operands;
  for (const nb::handle entry : given)
    operands.push_back(Context{name, std::array<nb::handle, 1>{queue}}.to<cr::Operand>(entry));
  return operands;
}

template <class List>
List in_order(List list, cr::Order order) {
  if (order == cr::Order::F) std::reverse(list.begin(), list.end());
  return list;
}

Array ravel_multi_index(std::vector<Array> multi_index, const cr::Dims& dims, nb::handle mode,
                        cr::Order order) {
  for (std::size_t k = 0; k < std::min(multi_index.size(), dims.size()); ++k) {
    const nb::object own = nb::isinstance<nb::str>(mode) ? nb::borrow(mode) : mode[nb::int_(k)];
    multi_index[k] = cr::bound_indices(multi_index[k], dims[k], index_mode(nb::str(own).c_str()));
  }
  return cr::ravel_multi_index(in_order(std::move(multi_index), order), in_order(dims, order));
}

void bind_choosing(nb::module_& module, ArrayClass& array) {
  def<ZeroD::Array>(
      module, "select",
      [](const std::vector<Array>& condlist, Like<std::vector<Array>> choicelist,
         const cr::Operand& otherwise) {
        if (condlist.empty()) throw cr::ValueError("select: needs at least one condition");
        return cr::select(condlist, operands_of("select", condlist[0], choicelist.object),
                          otherwise);
      },
      "condlist"_a, "choicelist"_a, "default"_a = 0,
      "Returns, for each item, the choice whose condition is the first to hold.");
  def_both(
      module, array, "choose",
      [](const Array& a, Like<std::vector<Array>> choices, Out out, std::string_view mode) {
        return deliver("choose",
                       cr::choose(a, operands_of("choose", a, choices.object), index_mode(mode)),
                       out);
      },
      "a"_a, "choices"_a, optional("out"), "mode"_a = "raise",
      "Returns, for each item, the choice that its index names.");
  constexpr const char* compress_doc =
      "Returns the slices along an axis for which a 1-d condition holds.";
  def(
      module, "compress",
      [](const Array& condition, const Array& a, cr::OptionalInt axis, Out out) {
        return deliver("compress", cr::compress(condition, a, axis), out);
      },
      "condition"_a, "a"_a, optional("axis"), optional("out"), compress_doc);
  def(
      array, "compress",
      [](const Array& a, const Array& condition, cr::OptionalInt axis, Out out) {
        return deliver("compress", cr::compress(condition, a, axis), out);
      },
      "condition"_a, optional("axis"), optional("out"), compress_doc);
  def(
      module, "extract",
      [](const Array& condition, const Array& arr) { return cr::compress(condition.ravel(), arr); },
      "condition"_a, "arr"_a, "Returns the flattened items for which a condition holds.");
  def(
      module, "place",
      [](Array* arr, const Array& mask, Like<Array> vals) {
        cr::place(*arr, mask, to_items({"place"}, vals.object, *arr));
      },
      "arr"_a, "mask"_a, "vals"_a, "Writes the values one after another where the mask holds.");
  def(
      module, "putmask",
      [](Array* a, const Array& mask, Like<Array> values) {
        cr::putmask(*a, mask, to_items({"putmask"}, values.object, *a));
      },
      "a"_a, "mask"_a, "values"_a,
      "Writes to each item where the mask holds the value at the same row-major position.");
  def(
      module, "fill_diagonal",
      [](Array* a, Like<Array> val, bool wrap) {
        cr::fill_diagonal(*a, to_items({"fill_diagonal"}, val.object, *a), wrap);
      },
      "a"_a, "val"_a, "wrap"_a = false, "Writes to the items whose coordinates are all equal.");
}

template <std::vector<Array> (*triangle)(cr::Int, cr::Int, cr::OptionalInt, const cr::Queue&)>
void def_triangle(nb::module_& module, const char* name, const char* doc) {
  def(
      module, name,
      [](cr::Int n, cr::Int k, cr::OptionalInt m, const Placement& device) {
        return triangle(n, k, m, device.queue);
      },
      "n"_a, "k"_a = 0, optional("m"), nb::kw_only(), optional("device"), doc);
}

void bind_patterns(nb::module_& module) {
  def(
      module, "indices",
      [](const cr::Shape& dimensions, MaybeDType given, bool sparse,
         const Placement& device) -> Any {
        const DType dtype = given.value_or(cr::int64);
        if (sparse) return to_tuple(cr::open_indices(dimensions, dtype, device.queue));
        return nb::cast(cr::indices(dimensions, dtype, device.queue));
      },
      "dimensions"_a, optional("dtype"), "sparse"_a = false, nb::kw_only(), optional("device"),
      "Returns the coordinates of each point of a grid.");
  module.def(
      "ix_", [](const nb::args& lists) { return to_tuple(cr::ix_(arrays_of("ix_", lists))); },
      "args"_a,
      "Returns index arrays that pick the block where these rows, columns and so on cross.");
  def_triangle<cr::tril_indices>(
      module, "tril_indices",
      "Returns the rows and the columns of the items on and below diagonal k.");
  def_triangle<cr::triu_indices>(
      module, "triu_indices",
      "Returns the rows and the columns of the items on and above diagonal k.");
}

void bind_picking(nb::module_& module, ArrayClass& array) {
  def_both(
      module, array, "take",
      [](Array a, Array indices, cr::OptionalInt axis, Out out, std::string_view mode) {
        if (indices.size() == 0) indices = indices.astype(cr::int64); // an empty list is float64
        if (mode != "raise")
          indices = cr::bound_indices(indices, axis ? a.shape(*axis) : a.size(), index_mode(mode));
        return deliver("take", cr::take(std::move(a), std::move(indices), axis), out);
      },
      "a"_a, "indices"_a, optional("axis"), optional("out"), "mode"_a = "raise",
      "Returns the items at `indices` along an axis, or in the flattened array.");
  def(
      module, "take_along_axis",
      [](const Array& arr, const Array& indices, cr::OptionalInt axis) {
        return cr::take_along_axis(axis ? arr : arr.ravel(), indices, axis.value_or(0));
      },
      "arr"_a, "indices"_a, "axis"_a.none() = -1,
      "Picks along an axis with indices of the same rank, such as argsort's.");
  def(
      module, "put_along_axis",
      [](Array* arr, const Array& indices, Like<cr::Operand> values, cr::Int axis) {
        cr::put_along_axis(*arr, indices, to_source({"put_along_axis"}, values.object, *arr), axis);
      },
      "arr"_a, "indices"_a, "values"_a, "axis"_a,
      "Writes to the items that take_along_axis would pick.");
  def_both(
      module, array, "put",
      [](Array* a, const Array& ind, Like<cr::Operand> v, std::string_view mode) {
        const Array given = to_items({"put"}, v.object, *a);
        if (given.size() == 0) return;
        Array values = given.ndim() == 0 ? given : cr::resize(given, ind.shape());
        const Array places = ind.size() == 0 ? ind.astype(cr::int64)
                                             : cr::bound_indices(ind, a->size(), index_mode(mode));
        write_through_views(
            *a, [&](const Array& target) { cr::put(target, places, std::move(values)); });
      },
      "a"_a, "ind"_a, "v"_a, "mode"_a = "raise",
      "Writes to the items at row-major positions, repeating the values if they run out.");
  def(
      module, "unravel_index",
      [](const Array& indices, const cr::Shape& shape, cr::Order order) {
        return in_order(cr::unravel_index(indices, in_order(shape, order)), order);
      },
      "indices"_a, "shape"_a, "order"_a = "C",
      "Returns the coordinates of positions in the flattened array.");
  def(module, "ravel_multi_index", ravel_multi_index, "multi_index"_a, "dims"_a, "mode"_a = "raise",
      "order"_a = "C",
      "Returns the positions in the flattened array of coordinates, given as an array for each "
      "axis.");
  def_both(module, array, "nonzero", cr::nonzero, "a"_a,
           "Returns the coordinates of the nonzero items, an array for each axis.");
  def(module, "flatnonzero", cr::flatnonzero, "a"_a,
      "Returns the row-major positions of the nonzero items.");
  def(module, "argwhere", cr::argwhere, "a"_a,
      "Returns the coordinates of the nonzero items, a row for each.");
  // This takes the place of the op table's function.
  nb::delattr(module, "where");
  def<ZeroD::Array>(module, "where", cr::where, "condition"_a, "x"_a, "y"_a,
                    "Returns `x` where the condition is nonzero, and `y` elsewhere.");
  def<ZeroD::Array>(module, "where", cr::nonzero, "condition"_a,
                    "With only a condition, it returns nonzero(condition).");
}

} // namespace

void bind_indexing(nb::module_& module, ArrayClass& array) {
  bind_picking(module, array);
  bind_choosing(module, array);
  bind_patterns(module);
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
