// Views and copies.

#include "bindings.hpp"
#include "host.hpp"
#include "sources.hpp"

#include <algorithm>
#include <numeric>

namespace bindings {
namespace {

using cr::Dims;
using cr::Order;

/// The arguments of a.reshape(2, 3) or a.reshape((2, 3)).
Dims spread(const char* name, const nb::args& arguments) {
  return Context{name}.to<Dims>(arguments.size() == 1 ? arguments[0] : nb::handle(arguments));
}

/// The order that "A" and "K" stand for is the array's own.
Order reading_order(const char* name, const Array& a, nb::handle order) {
  const bool follows = order.equal(nb::str("A")) || order.equal(nb::str("K"));
  const bool fortran = a.is_contiguous(Order::F) && !a.is_contiguous();
  return follows && fortran ? Order::F : Context{name}.to<Order>(order);
}

/// For "K", the axes are read from the largest stride to the smallest.
Array raveled(const char* name, const Array& a, nb::handle order) {
  if (!order.equal(nb::str("K"))) return a.ravel(reading_order(name, a, order));
  const cr::Strides strides = a.strides();
  std::vector<std::int64_t> axes(strides.size());
  std::iota(axes.begin(), axes.end(), 0);
  // A broadcast axis says nothing about the order of the others, so it stays where it is.
  std::vector<std::int64_t> moving;
  std::ranges::copy_if(axes, std::back_inserter(moving),
                       [&](auto axis) { return strides[axis] != 0; });
  std::ranges::stable_sort(moving, std::greater(),
                           [&](auto axis) { return std::abs(strides[axis]); });
  auto next = moving.begin();
  for (std::int64_t& axis : axes) axis = strides[axis] != 0 ? *next++ : axis;
  return a.transpose(axes).ravel();
}

/// A copy of a scalar is a scalar too.
Array like(const Array& original, Array copy) {
  return cr::is_scalar(original) ? cr::as_scalar(std::move(copy)) : copy;
}

Array reinterpreted(const Array& a, Like<DType> given) {
  if (given.object.is_none()) return a.view(a.dtype());
  require_own_byte_order("view", a);
  return a.view(Context{"view"}.to<DType>(given.object));
}

Array reshape(const Array& a, const Dims& shape, Like<Order> order, std::optional<bool> copy) {
  if (cr::is_scalar(a)) return a.reshape(shape);
  const Array result = a.reshape(shape, reading_order("reshape", a, order.object));
  if (copy == false && a.size() > 0 && !cr::may_share_memory(result, a)) {
    throw cr::ValueError(
        nb::str("reshape: shape {} with strides {} needs a copy to become {}, but copy is False")
            .format(a.shape(), a.strides(), shape)
            .c_str());
  }
  return copy == true ? result.copy() : result;
}

Array transpose(const Array& a, const std::optional<Dims>& axes) {
  return axes ? a.transpose(*axes) : a.transpose();
}

template <std::vector<Array> (*evenly)(const Array&, cr::Int, cr::Int)>
nb::typed<nb::list, Array> split(const Array& a, Like<Dims> where, cr::Int axis) {
  const auto cuts = Context{"split"}.to<Dims>(where.object);
  return nb::list(
      nb::cast(has_no_axes(where.object) ? evenly(a, cuts[0], axis) : cr::split_at(a, cuts, axis)));
}

void bind_views(nb::module_& module, ArrayClass& array) {
  constexpr const char* reshape_doc =
      "Returns a view with another shape, or a copy if strides cannot express it.";
  def<ZeroD::Array>(module, "reshape", reshape, "a"_a, "shape"_a, "order"_a = "C", nb::kw_only(),
                    optional("copy"), reshape_doc);
  def<ZeroD::Array>(
      array, "reshape",
      [](const Array& self, const nb::args& shape, Like<Order> order, std::optional<bool> copy) {
        return reshape(self, spread("reshape", shape), order, copy);
      },
      "shape"_a, "order"_a = "C", optional("copy"), reshape_doc);

  constexpr const char* transpose_doc =
      "Returns a view with the axes reversed, or in the given order.";
  def<ZeroD::Array>(module, "transpose", transpose, "a"_a, optional("axes"), transpose_doc);
  array.def(
      "transpose",
      [](const Array& self, const nb::args& axes) {
        const bool reversed = axes.empty() || (axes.size() == 1 && axes[0].is_none());
        return reversed ? self.transpose() : self.transpose(spread("transpose", axes));
      },
      "axes"_a, transpose_doc);
  array.def_prop_ro(
      "T", [](const Array& self) { return self.transpose(); }, "A view with the axes reversed.");

  def_both(
      module, array, "ravel",
      [](const Array& a, Like<Order> order) { return raveled("ravel", a, order.object); }, "a"_a,
      "order"_a = "C", "Returns the items along one axis: a view if the array is contiguous.");
  array.def(
      "flatten",
      [](const Array& self, Like<Order> order) {
        return raveled("flatten", self, order.object).copy();
      },
      "order"_a = "C", "Returns a copy of the items along one axis.");
  array.def("reverse", &Array::reverse, "Returns the view a[::-1].");
  def<ZeroD::Array>(array, "view", reinterpreted, optional("dtype"),
                    "Returns a view of the same bytes as another dtype.");
  def(module, "lanes", cr::lanes, "vectors"_a,
      "Returns a view of vectors as scalars, with the lanes as a last axis.");
  def<ZeroD::Array>(
      module, "broadcast_to",
      [](const Array& a, const Dims& shape, bool /*subok*/) { return cr::broadcast_to(a, shape); },
      "array"_a, "shape"_a, "subok"_a = false,
      "Returns a read-only view that repeats the array to fill a shape.");
  module.def(
      "broadcast_shapes",
      [](const nb::args& shapes) {
        Dims result;
        for (const nb::handle shape : shapes)
          result = cr::broadcast_shapes(result, Context{"broadcast_shapes"}.to<Dims>(shape));
        return result;
      },
      "shapes"_a, "Returns the shape that arrays of these shapes broadcast to.");
  def(
      module, "may_share_memory",
      [](Like<Array> a, Like<Array> b, nb::handle /*max_work*/) {
        // NumPy's permutation() asks this of a download, to learn whether it must copy that.
        if (is_numpy_array(a.object) && !nb::cast<bool>(a.object.attr("flags").attr("writeable")))
          return true;
        const Context context{"may_share_memory"};
        return cr::may_share_memory(context.to<Array>(a.object), context.to<Array>(b.object));
      },
      "a"_a, "b"_a, optional("max_work"),
      "Returns whether a write to one array may show in the other. It can be wrongly True, but "
      "never wrongly False.");
  def(
      module, "shape", [](const Array& a) { return a.shape(); }, "a"_a,
      "Returns the extent of each axis.");
  def(
      module, "ndim", [](const Array& a) { return a.ndim(); }, "a"_a,
      "Returns the number of axes.");
  def(
      module, "size",
      [](const Array& a, cr::OptionalInt axis) { return axis ? a.shape(*axis) : a.size(); }, "a"_a,
      optional("axis"), "Returns the number of items, or the extent of one axis.");
}

void bind_copies(nb::module_& module, ArrayClass& array) {
  def_both<ZeroD::Array>(
      module, array, "copy",
      [](const Array& a, Like<Order> order, bool /*subok*/) {
        return like(a, a.copy(reading_order("copy", a, order.object)));
      },
      "a"_a, "order"_a = "C", "subok"_a = false,
      "Returns a copy. It takes no memory until it or the original is written to.");
  array.def("__copy__", [](const Array& self) { return like(self, self.copy()); });
  array.def(
      "__deepcopy__",
      [](const Array& self, nb::handle /*memo*/) { return like(self, self.copy()); },
      "memo"_a.none());
  def_both<ZeroD::Array>(
      module, array, "astype",
      [](Like<Array> x, DType dtype, Order order, cr::Casting casting, bool /*subok*/, bool copy,
         const Placement& device) -> Result {
        const auto a = Context{"astype"}.to<Array>(x.object);
        const bool fits = dtype == a.dtype() && device.queue == a.queue() &&
                          as_array(x.object) != nullptr &&
                          (order == Order::C || a.is_contiguous(order));
        if (fits && !copy) return nb::borrow(x.object);
        if (!cr::can_cast(a.dtype(), dtype, casting)) {
          throw cr::TypeError(nb::str("astype: the casting rule forbids {} to {}")
                                  .format(a.dtype(), dtype)
                                  .c_str());
        }
        warn_of_cast(a.dtype(), dtype);
        return nb::cast(like(a, a.astype(dtype).to(device.queue).copy(order)));
      },
      "x"_a, "dtype"_a, "order"_a = "K", "casting"_a = "unsafe", "subok"_a = true, nb::kw_only(),
      "copy"_a = true, optional("device"), "Returns a copy with each item cast to a dtype.");
  def(
      module, "copyto",
      [](Array* dst, Like<cr::Operand> src, cr::Casting casting,
         const std::optional<Array>& where) {
        const std::array<nb::handle, 1> target{nb::find(dst)};
        const Context context{"copyto", target};
        if (casting == cr::Casting::Unsafe && nb::hasattr(src.object, "dtype"))
          warn_of_cast(native_dtype(context, src.object.attr("dtype")), dst->dtype());
        cr::copyto(*dst, context.to<cr::Operand>(src.object), {casting, where});
      },
      "dst"_a, "src"_a, "casting"_a = "same_kind", optional("where"),
      "Writes `src` to `dst`, broadcast and cast, and optionally under a mask.");
}

template <int rank>
void def_atleast(nb::module_& module, const char* name) {
  static constexpr auto widened = [](const Array& a) {
    return rank == 3 ? cr::atleast_3d(a) : cr::atleast_nd(a, rank);
  };
  def(module, name, widened, "a"_a,
      "Returns a view with at least as many axes as this function's name says.");
  module.def(
      name,
      [name](const nb::args& given) {
        std::vector<Array> arrays = arrays_of(name, given);
        std::ranges::transform(arrays, arrays.begin(), widened);
        return to_tuple(arrays);
      },
      "arys"_a, "Given several arrays, it returns such a view of each.");
}

void bind_bits(nb::module_& module, ArrayClass& array) {
  static constexpr auto bit_order = [](std::string_view name) {
    return choose<cr::BitOrder>("bitorder", name, {"big", "little"});
  };
  def(
      module, "packbits",
      [](const Array& a, cr::OptionalInt axis, std::string_view bitorder) {
        return cr::packbits(a, axis, bit_order(bitorder));
      },
      "a"_a, optional("axis"), "bitorder"_a = "big",
      "Packs the truth of each item into the bits of uint8s.");
  def(
      module, "unpackbits",
      [](const Array& a, cr::OptionalInt axis, cr::OptionalInt count, std::string_view bitorder) {
        return cr::unpackbits(a, axis, count, bit_order(bitorder));
      },
      "a"_a, optional("axis"), optional("count"), "bitorder"_a = "big",
      "Returns the bits of uint8s, as zeros and ones.");
  def<ZeroD::Array>(
      array, "byteswap",
      [](Array self, bool inplace) {
        if (!inplace) return cr::byteswap(self);
        self.assign(cr::byteswap(self));
        return self;
      },
      "inplace"_a = false, "Returns the items with their bytes in reverse order.");
}

void bind_axes(nb::module_& module, ArrayClass& array) {
  def<ZeroD::Array>(
      module, "broadcast_arrays",
      [](const nb::args& arrays, bool /*subok*/) {
        return to_tuple(cr::broadcast_arrays(arrays_of("broadcast_arrays", arrays)));
      },
      "arrays"_a, "subok"_a = false, "Returns views of the arrays in their common shape.");
  def(module, "expand_dims", cr::expand_dims, "a"_a, "axis"_a = 0,
      "Returns a view with new axes of extent 1.");
  def_both<ZeroD::Array>(module, array, "squeeze", cr::squeeze, "a"_a, optional("axis"),
                         "Returns a view without some or all axes of extent 1.");
  def_atleast<1>(module, "atleast_1d");
  def_atleast<2>(module, "atleast_2d");
  def_atleast<3>(module, "atleast_3d");
  def(module, "flip", cr::flip, "m"_a, optional("axis"),
      "Returns a view with some or all axes running backwards.");
  def(
      module, "flipud", [](const Array& m) { return cr::flip(m, 0); }, "m"_a,
      "Returns a view whose first axis runs backwards.");
  def(
      module, "fliplr", [](const Array& m) { return cr::flip(m, 1); }, "m"_a,
      "Returns a view whose second axis runs backwards.");
  def(
      module, "rot90",
      [](const Array& m, Like<cr::Int> k, const Dims& axes) {
        return cr::rot90(m, modulo("rot90", k.object, 4), axes);
      },
      "m"_a, "k"_a = 1, "axes"_a = nb::make_tuple(0, 1),
      "Returns a view that is turned by k quarter turns.");
  def<ZeroD::Array>(module, "moveaxis", cr::moveaxis, "a"_a, "source"_a, "destination"_a,
                    "Returns a view with some axes moved.");
  def_both(module, array, "swapaxes", cr::swapaxes, "a"_a, "axis1"_a, "axis2"_a,
           "Returns a view with two axes swapped.");
  def<ZeroD::Array>(module, "permute_dims", cr::permute_dims, "a"_a, "axes"_a,
                    "Returns a view with the axes in this order.");
  def(module, "matrix_transpose", cr::matrix_transpose, "x"_a,
      "Returns a view with the last two axes swapped.");
  array.def_prop_ro("mT", cr::matrix_transpose, "A view with the last two axes swapped.");
  def_both(module, array, "diagonal", cr::diagonal, "a"_a, "offset"_a = 0, "axis1"_a = 0,
           "axis2"_a = 1, "Returns a read-only view of a diagonal.");
  def(
      module, "sliding_window_view",
      [](const Array& x, const Dims& window_shape, const cr::Axes& axis, bool /*subok*/,
         bool writeable) {
        if (writeable)
          throw cr::ValueError("sliding_window_view: windows overlap, so they cannot be writeable");
        return cr::sliding_window_view(x, window_shape, axis);
      },
      "x"_a, "window_shape"_a, optional("axis"), nb::kw_only(), "subok"_a = false,
      "writeable"_a = false, "Returns a read-only view of every window.");
  def<ZeroD::Array>(module, "_as_strided", cr::as_strided, "x"_a, "shape"_a, "strides"_a,
                    "writeable"_a);
  def(module, "unstack", cr::unstack, "x"_a, nb::kw_only(), "axis"_a = 0,
      "Returns the slices at each position of an axis.");
  def(module, "split", split<cr::split>, "ary"_a, "indices_or_sections"_a, "axis"_a = 0,
      "Returns views of equal parts, or of those between positions.");
  def(module, "array_split", split<cr::array_split>, "ary"_a, "indices_or_sections"_a, "axis"_a = 0,
      "Splits as split does, but the lengths of the parts may differ by one.");

  def<ZeroD::Array>(module, "real", cr::real, "val"_a, "Returns a view of the real parts.");
  def<ZeroD::Array>(module, "imag", cr::imag, "val"_a, "Returns a view of the imaginary parts.");
  for (const auto& [name, part] : {std::pair{"real", &cr::real}, {"imag", &cr::imag}}) {
    array.def_prop_rw(
        name, part,
        [of = part](const Array& self, Like<cr::Operand> value) {
          write_through_views(self, [&](const Array& target) {
            Array view = of(target);
            view.assign(to_source({"assign"}, value.object, view));
          });
        },
        "A view of the part of each complex item that this attribute names.");
  }
}

} // namespace

void bind_manipulation(nb::module_& module, ArrayClass& array) {
  bind_views(module, array);
  bind_copies(module, array);
  bind_axes(module, array);
  bind_bits(module, array);
}

} // namespace bindings
