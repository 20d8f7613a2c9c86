// a[key] and a[key] = value.

#include "bindings.hpp"
#include "host.hpp"
#include "sources.hpp"

#include <algorithm>
#include <memory_resource>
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

/// The entries of a tuple, or else the key itself, which must outlive the result.
std::span<PyObject* const> entries_of(PyObject* const& key) {
  if (!PyTuple_Check(key)) return {&key, 1};
  return {PySequence_Fast_ITEMS(key), static_cast<std::size_t>(PyTuple_GET_SIZE(key))};
}

/// The view that a key names, if all its entries are basic.
std::optional<Array> basic_view(const Array& a, PyObject* key) {
  // The indices of most keys fit here, so that they need no allocation.
  std::array<std::byte, 4 * sizeof(cr::Index)> room;
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  std::pmr::vector<cr::Index> indices(&memory);
  indices.reserve(entries_of(key).size());
  for (const nb::handle entry : entries_of(key)) {
    const std::optional<cr::Index> index = to_basic(entry);
    if (!index) return std::nullopt;
    indices.push_back(*index);
  }
  return a.index(indices);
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

/// `a[scalar]` is a view, as in NumPy. This gives it if the only arrays in a key are integer
/// scalars, and axes remain. It reads those integers, unless a compiled function can do without
/// them.
std::optional<Array> view_at_scalars(const Array& a, PyObject* key) {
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
  if (cr::compiling::is_recording() && a.size() > 0) {
    if (auto view = cr::compiling::picked_view(a, to_indices(a, key), a.index(indices)))
      return view;
  }
  for (const auto& [place, entry] : scalars) indices[place] = Context{"index"}.to<cr::Int>(entry);
  return a.index(indices);
}

} // namespace

std::vector<cr::AnyIndex> to_indices(const Array& a, nb::handle key) {
  std::vector<cr::AnyIndex> indices;
  PyObject* const whole = key.ptr();
  for (const nb::handle entry : entries_of(whole)) {
    const std::optional<cr::Index> basic = to_basic(entry);
    indices.push_back(basic ? std::visit([](auto index) { return cr::AnyIndex(index); }, *basic)
                            : to_advanced(a, entry));
  }
  return indices;
}

Array get_item(const Array& self, nb::handle key) {
  PyObject* const whole = key.ptr();
  std::optional<Array> view = basic_view(self, whole);
  if (!view) {
    view = view_at_scalars(self, whole);
    if (!view) view = Array(self.select(to_indices(self, key)));
    if (cr::is_swapped(self)) cr::mark_as_swapped(*view);
  }
  Array items = std::move(*view);
  if (items.ndim() > 0) return items;
  // One item is a scalar, unless an ellipsis asks for a view of it.
  if (std::ranges::count(entries_of(whole), Py_Ellipsis) > 0)
    return cr::is_scalar(items) ? items.copy() : items;
  return cr::as_scalar(std::move(items));
}

void set_item(const Array& self, nb::handle key, nb::handle value) {
  cr::Operand source = to_source({"assign"}, value, self);
  write_through_views(self, [&](const Array& target) {
    if (std::optional<Array> view = basic_view(target, key.ptr())) {
      view->assign(std::move(source));
    } else {
      target.select(to_indices(target, key)) = std::move(source);
    }
  });
}

} // namespace bindings
