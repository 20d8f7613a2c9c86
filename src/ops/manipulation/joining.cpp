// Joining arrays, and differences between neighbours.

#include "ops/compose.hpp"
#include "ops/entries.hpp"

namespace claret {

using namespace ops;

namespace {

Array run_of(const Array& a, std::size_t axis, std::int64_t first, std::int64_t count) {
  return view_of(a, core::narrowed(state(a).layout, axis, first, count));
}

template <class Change>
std::vector<Array> each(std::vector<Array> arrays, const Change& change) {
  for (Array& a : arrays) a = change(a);
  return arrays;
}

Dims with_entry(Dims dims, std::size_t axis, std::int64_t entry) {
  dims.push_back(entry);
  std::rotate(dims.begin() + axis, dims.end() - 1, dims.end());
  return dims;
}

} // namespace

Array ops::join(const char* name, const std::vector<Array>& arrays, Int axis, Along kind) {
  if (is_logging()) return logged(name, join, name, arrays, axis, kind);
  if (arrays.empty()) fail<ValueError>("{}: needs at least one array", name);
  const bool stacks = kind == Along::NewAxis;
  const Array& first = arrays.front();
  const std::size_t along =
      core::normalize_axis(name, axis.value, rank_of(first) + (stacks ? 1 : 0));
  Shape shape = stacks ? with_entry(first.shape(), along, 0) : first.shape();
  shape[along] = 0;
  DType dtype = first.dtype();
  for (const Array& array : arrays) {
    check_queue(name, array, state(first).engine);
    Shape others = array.shape();
    if (!stacks && others.size() == shape.size()) others[along] = first.shape()[along];
    if (others != first.shape()) {
      fail<ValueError>("{}: shapes {} and {} differ{}", name, first.shape(), array.shape(),
                       stacks ? "" : fmt::format(" apart from axis {}", along));
    }
    if (array.dtype().lanes() != dtype.lanes()) {
      fail<TypeError>("{}: {} and {} have different numbers of lanes", name, dtype, array.dtype());
    }
    shape[along] += stacks ? 1 : array.shape()[along];
    core::check_shape(name, shape);
    dtype = promote_types(dtype, array.dtype());
  }

  Call call(name, first);
  Value result = call.unset(with_lanes(shape, dtype.lanes()), call.available(dtype.scalar_type()));
  std::int64_t position = 0;
  for (const Array& array : arrays) {
    Value part = call.capture(array);
    if (stacks) {
      part.layout.shape = with_entry(part.layout.shape, along, 1);
      part.layout.strides = with_entry(part.layout.strides, along, 0);
    }
    const std::int64_t count = part.shape()[along];
    const core::Layout region = core::narrowed(result.layout, along, position, count);
    result = call.overlay(std::move(result), region, std::move(part));
    position += count;
  }
  return call.result(std::move(result), dtype.lanes());
}

Array concatenate(const std::vector<Array>& arrays, Int axis) {
  return join("concatenate", arrays, axis, Along::OldAxis);
}

Array stack(const std::vector<Array>& arrays, Int axis) {
  return join("stack", arrays, axis, Along::NewAxis);
}

Array hstack(const std::vector<Array>& arrays) {
  const Caller caller("hstack");
  return concatenate(each(arrays, [](const Array& a) { return atleast_nd(a, 1); }),
                     !arrays.empty() && arrays[0].ndim() > 1 ? 1 : 0);
}

Array vstack(const std::vector<Array>& arrays) {
  const Caller caller("vstack");
  return concatenate(each(arrays, [](const Array& a) { return atleast_nd(a, 2); }));
}

Array dstack(const std::vector<Array>& arrays) {
  const Caller caller("dstack");
  return concatenate(each(arrays, atleast_3d), 2);
}

Array column_stack(const std::vector<Array>& arrays) {
  const Caller caller("column_stack");
  return concatenate(
      each(arrays, [](const Array& a) { return a.ndim() < 2 ? a.reshape(a.size(), 1) : a; }), 1);
}

Array diff(Array a, Int n, Int axis, const DiffOptions& options) {
  const Caller caller("diff");
  if (n.value < 0) fail<ValueError>("diff: n is {}, but cannot be negative", n.value);
  const std::size_t along = axis_of(a, axis);
  if (n.value == 0) return a;
  if (options.prepend || options.append) {
    Shape edge = a.shape();
    edge[along] = 1;
    std::vector<Array> parts;
    for (const std::optional<Array>& part : {options.prepend, std::optional(a), options.append}) {
      if (part) parts.push_back(part->ndim() == 0 ? broadcast_to(*part, edge) : *part);
    }
    a = concatenate(parts, axis);
  }
  if (a.shape()[along] == 0) return a.copy();
  for (std::int64_t round = 0; round < n.value && a.shape()[along] > 0; ++round) {
    const std::int64_t count = a.shape()[along] - 1;
    Array later = run_of(a, along, 1, count);
    a = run_of(a, along, 0, count);
    const auto difference = a.dtype().kind() == Kind::Bool ? not_equal : subtract;
    a = difference(std::move(later), std::move(a));
  }
  return a;
}

} // namespace claret
