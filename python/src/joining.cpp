// Joining, repeating and padding arrays.

#include "bindings.hpp"

namespace bindings {
namespace {

using List = std::vector<Array>;
using MaybeArray = std::optional<Array>;

Array concat(List arrays, cr::OptionalInt axis) {
  for (Array& entry : arrays) entry = axis ? entry : entry.reshape(entry.size());
  return cr::concat(arrays, axis.value_or(0));
}

Array pad(const Array& a, nb::handle widths, std::string_view mode,
          std::optional<cr::Scalar> value) {
  if (value && mode != "constant")
    throw cr::ValueError(nb::str("pad: mode '{}' takes no constant_values").format(mode).c_str());
  const nb::object pairs = numpy("broadcast_to")(widths, nb::make_tuple(a.ndim(), 2)).attr("T");
  const Context context{"pad"};
  return cr::pad(
      a, context.to<cr::Dims>(pairs[nb::int_(0)]), context.to<cr::Dims>(pairs[nb::int_(1)]),
      {choose<cr::PadMode>("pad: mode", mode, {"constant", "edge", "reflect", "symmetric", "wrap"}),
       value.value_or(0)});
}

Array roll(const Array& a, Like<cr::Dims> given, const cr::Axes& axes) {
  // The size is a multiple of each extent.
  const std::int64_t period = std::max<std::int64_t>(a.size(), 1);
  cr::Dims shifts;
  for (const nb::handle shift :
       has_no_axes(given.object) ? nb::make_tuple(given.object) : nb::tuple(given.object))
    shifts.push_back(modulo("roll", shift, period));
  return cr::roll(a, shifts, axes);
}

Array repeat(const Array& a, Like<Array> repeats, cr::OptionalInt axis) {
  if (PyLong_Check(repeats.object.ptr()) || as_variable(repeats.object) != nullptr)
    return cr::repeat(a, Context{"repeat"}.to<cr::Int>(repeats.object), axis);
  return cr::repeat(a, beside("repeat", a, repeats.object), axis);
}

} // namespace

void bind_joining(nb::module_& module, ArrayClass& array) {
  def(
      module, "concat",
      [](List arrays, cr::OptionalInt axis, Out out) {
        return deliver("concat", concat(std::move(arrays), axis), out);
      },
      "arrays"_a, "axis"_a.none() = 0, optional("out"),
      "Joins arrays along an axis, or flattened for None.");
  def(
      module, "append",
      [](const Array& arr, const Array& values, cr::OptionalInt axis) {
        return concat({arr, values}, axis);
      },
      "arr"_a, "values"_a, optional("axis"), "concat([arr, values], axis).");
  def(
      module, "stack",
      [](const List& arrays, cr::Int axis, Out out) {
        return deliver("stack", cr::stack(arrays, axis), out);
      },
      "arrays"_a, "axis"_a = 0, optional("out"), "Joins arrays of one shape along a new axis.");
  def(module, "hstack", cr::hstack, "tup"_a, "Joins along the second axis, or along the only one.");
  def(module, "vstack", cr::vstack, "tup"_a,
      "Joins along the first axis, taking 1-d arrays as rows.");
  def(module, "column_stack", cr::column_stack, "tup"_a,
      "Joins along the second axis, taking 1-d arrays as columns.");
  def<ZeroD::Array>(module, "tile", cr::tile, "A"_a, "reps"_a,
                    "The whole array, this many times along each of the last axes.");
  def_both(module, array, "repeat", repeat, "a"_a, "repeats"_a, optional("axis"),
           "Each item several times, along an axis or flattened.");
  def<ZeroD::Array>(module, "roll", roll, "a"_a, "shift"_a, optional("axis"),
                    "Shifts along axes, bringing round what falls off the end.");
  def<ZeroD::Array>(
      module, "pad", pad, "array"_a, "pad_width"_a, "mode"_a = "constant", nb::kw_only(),
      optional("constant_values"),
      "Adds items around the edges: 'constant', 'edge', 'reflect', 'symmetric' or 'wrap'.");
  def(
      module, "diff",
      [](Array a, cr::Int n, cr::Int axis, MaybeArray prepend, MaybeArray append) {
        return cr::diff(std::move(a), n, axis, {std::move(prepend), std::move(append)});
      },
      "a"_a, "n"_a = 1, "axis"_a = -1, optional("prepend"), optional("append"),
      "a[i + 1] - a[i] along an axis, taken n times.");
}

} // namespace bindings
