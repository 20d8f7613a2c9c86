// a[index], a[index] = value, iteration, and the functions that pick items.

#include "bindings.hpp"
#include "host.hpp"

#include <algorithm>
#include <utility>

namespace bindings {
namespace {

/// A slice, None, an ellipsis or an integer. An array is none of those, even if it is 0-d.
std::optional<cr::Index> to_basic(nb::handle entry) {
  const Context context{"index"};
  if (entry.is_none()) return cr::newaxis;
  if (entry.is(Py_Ellipsis)) return cr::ellipsis;
  if (PySlice_Check(entry.ptr())) {
    const auto* slice = reinterpret_cast<const PySliceObject*>(entry.ptr());
    return cr::Slice{context.to<cr::OptionalInt>(slice->start),
                     context.to<cr::OptionalInt>(slice->stop),
                     context.to<cr::OptionalInt>(slice->step)};
  }
  const bool is_integer = PyLong_CheckExact(entry.ptr()) ||
                          (!PyBool_Check(entry.ptr()) && PyIndex_Check(entry.ptr()) != 0 &&
                           as_array(entry) == nullptr && !is_numpy_array(entry));
  return is_integer ? std::optional<cr::Index>(context.to<cr::Int>(entry)) : std::nullopt;
}

nb::tuple entries_of(nb::handle key) {
  return PyTuple_Check(key.ptr()) ? nb::borrow<nb::tuple>(key) : nb::make_tuple(key);
}

std::optional<std::vector<cr::Index>> all_basic(nb::handle key) {
  std::vector<cr::Index> indices;
  for (const nb::handle entry : entries_of(key)) {
    const std::optional<cr::Index> index = to_basic(entry);
    if (!index) return std::nullopt;
    indices.push_back(*index);
  }
  return indices;
}

cr::AnyIndex to_advanced(const Array& a, nb::handle entry) {
  const Context context{"index"};
  const Array* const array = as_array(entry);
  const nb::object items = array != nullptr ? nb::borrow(entry) : numpy("asarray")(entry);
  const char kind = nb::str(items.attr("dtype").attr("kind")).c_str()[0];
  const bool is_empty_list = !nb::hasattr(entry, "dtype") && items.attr("size").equal(nb::int_(0));
  if (kind != 'b' && kind != 'i' && kind != 'u' && !is_empty_list) {
    throw cr::IndexError(nb::str("index: takes integers, slices, None, ..., and arrays of integers "
                                 "or bools, not {} of dtype {}")
                             .format(nb::inst_name(entry), items.attr("dtype"))
                             .c_str());
  }
  if (array != nullptr) return *array;
  if (kind == 'b') return upload(context, items, std::nullopt, a.queue());
  const nb::object limited =
      kind == 'u' ? numpy("minimum")(items.attr("astype")("uint64"), INT64_MAX) : items;
  const nb::bytes bytes(limited.attr("astype")("int64").attr("tobytes")());
  cr::IndexList list(std::span(static_cast<const std::int64_t*>(bytes.data()),
                               bytes.size() / sizeof(std::int64_t)));
  list.shape = context.to<cr::Shape>(items.attr("shape"));
  return list;
}

bool names_one_item(const Array& a, const std::vector<cr::Index>& indices) {
  return std::cmp_equal(indices.size(), a.ndim()) &&
         std::ranges::all_of(indices, [](const cr::Index& index) {
           return std::holds_alternative<cr::Int>(index);
         });
}

/// `a[scalar]` is a view, as in NumPy. So where the only arrays in a key are integer scalars, and
/// axes remain, this reads those integers.
std::optional<std::vector<cr::Index>> with_scalars_read(const Array& a, nb::handle key) {
  std::vector<cr::Index> indices;
  std::vector<std::pair<std::size_t, nb::handle>> scalars;
  for (const nb::handle entry : entries_of(key)) {
    const std::optional<cr::Index> index = to_basic(entry);
    if (!index) {
      const Array* const array = as_array(entry);
      if (array == nullptr || !cr::is_scalar(*array) || !cr::isdtype(array->dtype(), "integral"))
        return std::nullopt;
      scalars.emplace_back(indices.size(), entry);
    }
    indices.push_back(index.value_or(cr::Int(0)));
  }
  if (names_one_item(a, indices)) return std::nullopt;
  for (const auto& [place, entry] : scalars) indices[place] = Context{"index"}.to<cr::Int>(entry);
  return indices;
}

Array get_item(const Array& self, nb::handle key) {
  auto indices = all_basic(key);
  if (!indices) indices = with_scalars_read(self, key);
  Array items = indices ? self.index(*indices) : Array(self.select(to_indices(self, key)));
  if (items.ndim() > 0) return items;
  // One item is a scalar, unless an ellipsis asks for a view of it.
  for (const nb::handle entry : entries_of(key)) {
    if (entry.is(Py_Ellipsis)) return cr::is_scalar(items) ? items.copy() : items;
  }
  return cr::as_scalar(std::move(items));
}

void set_item(const Array& self, nb::handle key, nb::handle value) {
  cr::Operand source = to_source({"assign"}, value, self);
  write_through_views(self, [&](const Array& target) {
    if (const auto indices = all_basic(key)) {
      target.index(*indices) = std::move(source);
    } else {
      target.select(to_indices(target, key)) = std::move(source);
    }
  });
}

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

std::vector<cr::AnyIndex> to_indices(const Array& a, nb::handle key) {
  std::vector<cr::AnyIndex> indices;
  for (const nb::handle entry : entries_of(key)) {
    const std::optional<cr::Index> basic = to_basic(entry);
    indices.push_back(basic ? std::visit([](auto index) { return cr::AnyIndex(index); }, *basic)
                            : to_advanced(a, entry));
  }
  return indices;
}

void bind_indexing(nb::module_& module, ArrayClass& array) {
  bind_picking(module, array);
  array.def("__getitem__", get_item, "key"_a.none(),
            nb::sig("def __getitem__(self, key: typing.Any, /) -> Array"));
  array.def(
      "__setitem__", set_item, "key"_a.none(), "value"_a,
      nb::sig("def __setitem__(self, key: typing.Any, value: numpy.typing.ArrayLike, /) -> None"));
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
