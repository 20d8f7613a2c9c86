// Joining, repeating and padding arrays.

#include "bindings.hpp"
#include "sources.hpp"

namespace bindings {
namespace {

using List = std::vector<Array>;
using MaybeArray = std::optional<Array>;

Array concat(List arrays, cr::OptionalInt axis) {
  for (Array& entry : arrays) entry = axis ? entry : entry.reshape(entry.size());
  return cr::concat(arrays, axis.value_or(0));
}

/// The arrays as `dtype`, or as their common one, if the casting rule allows that.
List cast_all(const char* name, List arrays, MaybeDType dtype, cr::Casting casting) {
  if (arrays.empty() || (!dtype && casting >= cr::Casting::Safe)) return arrays;
  DType common = arrays.front().dtype();
  for (const Array& entry : arrays) common = cr::promote_types(common, entry.dtype());
  for (Array& entry : arrays) {
    if (!cr::can_cast(entry.dtype(), dtype.value_or(common), casting)) {
      throw cr::TypeError(nb::str("{}: the casting rule forbids {} to {}")
                              .format(name, entry.dtype(), dtype.value_or(common))
                              .c_str());
    }
    warn_of_cast(entry.dtype(), dtype);
    entry = entry.astype(dtype.value_or(common));
  }
  return arrays;
}

template <Array (*join)(const List&)>
void def_stack(nb::module_& module, const char* name, const char* doc) {
  static const char* const call = name;
  def(
      module, name,
      [](List tup, MaybeDType dtype, cr::Casting casting) {
        return join(cast_all(call, std::move(tup), dtype, casting));
      },
      "tup"_a, nb::kw_only(), optional("dtype"), "casting"_a = "same_kind", doc);
}

/// claret/_padding.py gives it NumPy's forms. Each list has an entry for each axis.
Array pad(const Array& a, const cr::Dims& before, const cr::Dims& after, std::string_view mode,
          const nb::list& values, const std::optional<cr::Dims>& first_lengths,
          const std::optional<cr::Dims>& last_lengths, bool odd) {
  const Context context{"pad"};
  cr::PadOptions options{
      choose<cr::PadMode>("pad: mode", mode,
                          {"constant", "edge", "reflect", "symmetric", "wrap", "maximum", "minimum",
                           "mean", "median", "linear_ramp"})};
  for (const nb::handle value : values) {
    if (has_no_axes(value)) {
      options.value = context.to<cr::Scalar>(value);
    } else {
      options.values.emplace_back(context.to<cr::Scalar>(value[nb::int_(0)]),
                                  context.to<cr::Scalar>(value[nb::int_(1)]));
    }
  }
  if (first_lengths && last_lengths) options.stat_lengths = {*first_lengths, *last_lengths};
  options.odd = odd;
  return cr::pad(a, before, after, options);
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

/// Calls `edit` with one position, or with an array of them.
template <class Edit>
Array at_positions(const char* name, const Array& a, nb::handle given, cr::OptionalInt axis,
                   const Edit& edit) {
  if (PyLong_CheckExact(given.ptr())) return edit(Context{name}.to<cr::Int>(given));
  if (!nb::isinstance<nb::slice>(given)) return edit(beside(name, a, given));
  return edit(get_item(cr::arange(axis ? a.shape(*axis) : a.size(), a.queue()), given));
}

} // namespace

void bind_joining(nb::module_& module, ArrayClass& array) {
  def(
      module, "concat",
      [](List arrays, cr::OptionalInt axis, Out out, MaybeDType dtype, cr::Casting casting) {
        return deliver("concat",
                       concat(cast_all("concat", std::move(arrays), dtype, casting), axis), out);
      },
      "arrays"_a, "axis"_a.none() = 0, optional("out"), nb::kw_only(), optional("dtype"),
      "casting"_a = "same_kind", "Joins arrays along an axis, or flattened for None.");
  def(
      module, "append",
      [](const Array& arr, const Array& values, cr::OptionalInt axis) {
        return concat({arr, values}, axis);
      },
      "arr"_a, "values"_a, optional("axis"),
      "Returns `arr` with `values` joined to its end, along an axis or flattened.");
  def(
      module, "stack",
      [](List arrays, cr::Int axis, Out out, MaybeDType dtype, cr::Casting casting) {
        return deliver("stack",
                       cr::stack(cast_all("stack", std::move(arrays), dtype, casting), axis), out);
      },
      "arrays"_a, "axis"_a = 0, optional("out"), nb::kw_only(), optional("dtype"),
      "casting"_a = "same_kind", "Joins arrays of one shape along a new axis.");
  def_stack<cr::hstack>(module, "hstack", "Joins along the second axis, or along the only one.");
  def(module, "dstack", cr::dstack, "tup"_a, "Joins along the third axis.");
  def_stack<cr::vstack>(module, "vstack", "Joins along the first axis, taking 1-d arrays as rows.");
  def(module, "column_stack", cr::column_stack, "tup"_a,
      "Joins along the second axis, taking 1-d arrays as columns.");
  def<ZeroD::Array>(module, "tile", cr::tile, "A"_a, "reps"_a,
                    "Repeats the whole array this many times along each of the last axes.");
  def_both(module, array, "repeat", repeat, "a"_a, "repeats"_a, optional("axis"),
           "Repeats each item several times, along an axis or flattened.");
  def<ZeroD::Array>(
      module, "roll", roll, "a"_a, "shift"_a, optional("axis"),
      "Shifts the items along some axes, and those that fall off one end come back at the other.");
  def<ZeroD::Array>(module, "_pad", pad, "array"_a, "before"_a, "after"_a, "mode"_a, "values"_a,
                    "first_lengths"_a.none(), "last_lengths"_a.none(), "odd"_a);
  def<ZeroD::Array>(module, "resize", cr::resize, "a"_a, "new_shape"_a,
                    "Returns the items in row-major order, repeated or cut to fill a shape.");
  def(
      module, "delete",
      [](const Array& arr, Like<Array> obj, cr::OptionalInt axis) {
        return at_positions("delete", arr, obj.object, axis,
                            [&](const auto& where) { return cr::erase(arr, where, axis); });
      },
      "arr"_a, "obj"_a, optional("axis"),
      "Returns a copy without some slices along an axis, or some of the flattened items.");
  def(
      module, "insert",
      [](const Array& arr, Like<Array> obj, Like<Array> given, cr::OptionalInt axis) {
        const Array values = to_items({"insert"}, given.object, arr);
        return at_positions("insert", arr, obj.object, axis, [&](const auto& where) {
          return cr::insert(arr, where, values, axis);
        });
      },
      "arr"_a, "obj"_a, "values"_a, optional("axis"),
      "Returns a copy with values put in before some positions.");
  def(
      module, "trim_zeros",
      [](const Array& filt, std::string_view trim, const cr::Axes& axis) {
        const int ends =
            choose<int>("trim_zeros: trim", trim, {"f", "b", "fb", "bf", "F", "B", "FB", "BF"}) % 4;
        return cr::trim_zeros(filt, ends != 1, ends != 0, axis);
      },
      "filt"_a, "trim"_a = "fb", optional("axis"),
      "Returns a view without the zeros at the front, the back or both.");
  def(
      module, "diff",
      [](Array a, cr::Int n, cr::Int axis, MaybeArray prepend, MaybeArray append) {
        return cr::diff(std::move(a), n, axis, {std::move(prepend), std::move(append)});
      },
      "a"_a, "n"_a = 1, "axis"_a = -1, optional("prepend"), optional("append"),
      "Returns the differences a[i + 1] - a[i] along an axis, taken n times.");
}

} // namespace bindings
