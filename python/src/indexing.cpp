// a[index], a[index] = value, and iteration.

#include "bindings.hpp"

#include <algorithm>

namespace bindings {
namespace {

cr::Index to_index(nb::handle entry) {
  const Context context{"index"};
  if (entry.is_none()) return cr::newaxis;
  if (entry.is(Py_Ellipsis)) return cr::ellipsis;
  if (PySlice_Check(entry.ptr())) {
    const auto* slice = reinterpret_cast<const PySliceObject*>(entry.ptr());
    return cr::Slice{context.to<cr::OptionalInt>(slice->start),
                     context.to<cr::OptionalInt>(slice->stop),
                     context.to<cr::OptionalInt>(slice->step)};
  }
  if (PyBool_Check(entry.ptr()) || PyIndex_Check(entry.ptr()) == 0) {
    throw cr::IndexError(nb::str("index: takes integers, slices, None and ..., not {}")
                             .format(nb::inst_name(entry))
                             .c_str());
  }
  return context.to<cr::Int>(entry);
}

std::vector<cr::Index> to_indices(nb::handle key) {
  if (!PyTuple_Check(key.ptr())) return {to_index(key)};
  std::vector<cr::Index> indices;
  for (const nb::handle entry : key) indices.push_back(to_index(entry));
  return indices;
}

Array get_item(const Array& self, nb::handle key) {
  const std::vector<cr::Index> indices = to_indices(key);
  const Array view = self.index(indices);
  // Where NumPy gives a scalar, later writes must not show.
  const bool is_scalar =
      view.ndim() == 0 && std::ranges::all_of(indices, [](const cr::Index& index) {
        return std::holds_alternative<cr::Int>(index);
      });
  return is_scalar ? view.copy() : view;
}

void set_item(const Array& self, nb::handle key, nb::handle value) {
  Array view = self.index(to_indices(key));
  view.assign(to_source({"assign"}, value, self));
}

} // namespace

void bind_indexing(nb::module_& /*module*/, ArrayClass& array) {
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
