// Making arrays.

#include "bindings.hpp"
#include "host.hpp"
#include "sources.hpp"

namespace bindings {
namespace {

using cr::Order;
using cr::Shape;

/// An order as asarray() takes it: "K" and "A" ask for none.
std::optional<Order> asked_order(const Context& context, nb::handle order) {
  const auto parsed = context.to<Order>(order);
  return parsed == Order::F || order.equal(nb::str("C")) ? std::optional(parsed) : std::nullopt;
}

nb::object convert(const char* name, nb::handle object, MaybeDType dtype, nb::handle order_name,
                   nb::handle device_name, std::optional<bool> copy) {
  const std::array handles{device_name, object};
  const Context context{name, handles};
  const cr::Queue queue = context.to<Placement>(device_name).queue;
  const std::optional<Order> order = asked_order(context, order_name);
  const Array* const given = as_array(object);
  const bool fits = given != nullptr && given->queue() == queue &&
                    dtype.value_or(given->dtype()) == given->dtype() &&
                    (!order || given->is_contiguous(*order));
  // A scalar becomes an array of its own, as in NumPy, unless a copy is forbidden.
  if (fits && !copy.value_or(cr::is_scalar(*given))) {
    nb::object plain = to_python(*given);
    return plain.type().is(object.type()) ? nb::borrow(object) : plain;
  }
  if (copy == false) {
    throw cr::ValueError(std::string(name) + ": the result needs a copy, but copy is False");
  }
  if (given == nullptr) return nb::cast(upload(context, object, dtype, queue, order));
  warn_of_cast(given->dtype(), dtype);
  const Array items = dtype ? given->astype(*dtype) : *given;
  return nb::cast(items.to(queue).copy(order.value_or(Order::C)));
}

/// What NumPy's asarray() would keep of an object with rules of its own: only the numbers. Those
/// under a mask mean nothing, so a masked array stays as it is, and is refused.
nb::object numbers_of(nb::handle object) {
  const bool is_masked = is_numpy_array(object) && nb::hasattr(object, "mask");
  return has_own_rules(object) && !is_masked ? numpy("asarray")(object) : nb::borrow(object);
}

/// Most makers need not look at like=, since a call's queue is that of any array among its
/// arguments.
nb::object queue_of(Like<Array> like) {
  const Array* const array = as_array(like.object);
  return array != nullptr ? nb::cast(array->queue()) : nb::none();
}

struct Conversion {
  const char* name;
  bool copies;
  bool keeps_subclasses;
  const char* doc;
};

constexpr std::array conversions{
    Conversion{"array", true, false,
               "Returns a new array from a list, a number, a NumPy array or an Array."},
    Conversion{"asarray", false, false,
               "Uploads a list, a number or a NumPy array. An Array is copied only if it must be."},
    Conversion{"asanyarray", false, true,
               "Converts as asarray does, but refuses an array whose units or other rules would "
               "be lost."}};

void bind_conversions(nb::module_& module) {
  for (const Conversion& row : conversions) {
    module.def(
        row.name,
        [name = row.name](Like<Array> obj, Like<DType> dtype, Like<Order> order,
                          Like<Placement> device, Like<bool> copy, int ndmin, Like<bool> subok,
                          Like<Array> like) {
          const Context context{name};
          nb::object made = convert(
              name,
              context.to<bool>(subok.object) ? nb::borrow(obj.object) : numbers_of(obj.object),
              context.to<MaybeDType>(dtype.object), order.object,
              device.object.is_none() ? queue_of(like) : nb::borrow(device.object),
              context.to<std::optional<bool>>(copy.object));
          const auto& array = nb::cast<const Array&>(made);
          return Result(array.ndim() < ndmin ? nb::cast(cr::atleast_nd(array, ndmin)) : made);
        },
        "obj"_a, optional("dtype"), optional("order"), nb::kw_only(), optional("device"),
        "copy"_a.none() = row.copies ? nb::object(nb::bool_(true)) : nb::none(), "ndmin"_a = 0,
        "subok"_a = row.keeps_subclasses, optional("like"), row.doc);
  }
  def<ZeroD::Array>(
      module, "to_device",
      [](Like<Array> obj, const Placement& device) {
        const Array* const array = as_array(obj.object);
        return array != nullptr ? array->to(device.queue)
                                : upload({"to_device"}, numbers_of(obj.object), {}, device.queue);
      },
      "obj"_a, optional("device"), "Uploads host data, or moves an array to another queue.");
}

using Maker = Array (*)(const Shape&, DType, const cr::CreateOptions&);

template <Maker make>
void def_maker(nb::module_& module, const char* name, const char* like_name,
               const std::string& doc) {
  def<ZeroD::Array>(
      module, name,
      [](const Shape& shape, MaybeDType dtype, Order order, const Placement& device,
         Like<Array> /*like*/) {
        return make(shape, dtype.value_or(device.queue.default_float()), {order, device.queue});
      },
      "shape"_a, optional("dtype"), "order"_a = "C", nb::kw_only(), optional("device"),
      optional("like"), (doc + ".").c_str());
  def<ZeroD::Array>(
      module, like_name,
      [](const Array& a, MaybeDType dtype, Order order, bool /*subok*/,
         const std::optional<Shape>& shape, const Placement& device) {
        return make(shape.value_or(a.shape()), dtype.value_or(a.dtype()), {order, device.queue});
      },
      "a"_a, optional("dtype"), "order"_a = "K", "subok"_a = true, optional("shape"), nb::kw_only(),
      optional("device"), (doc + ", with the shape, dtype and device of `a`.").c_str());
}

/// `value` as a source for a new array, which may be on another queue.
cr::Operand placed(nb::handle value, const Placement& device, MaybeDType dtype = {}) {
  if (nb::hasattr(value, "dtype")) warn_of_cast(native_dtype({"full"}, value.attr("dtype")), dtype);
  const nb::object queue = nb::cast(device.queue);
  if (const Array* array = as_array(value)) return array->to(device.queue);
  return Context{"full", std::array<nb::handle, 1>{queue}}.to<cr::Operand>(value);
}

template <Array (*pattern)(cr::Int, const cr::DiagonalOptions&)>
Array diagonal_pattern(cr::Int rows, cr::OptionalInt columns, cr::Int k, MaybeDType dtype,
                       Order order, const Placement& device, Like<Array> /*like*/) {
  return pattern(rows, {columns, k, dtype, device.queue}).copy(order);
}

/// The ends of a linspace, in the floating dtype that NumPy computes it in.
std::pair<Array, Array> ends_of(const char* name, nb::handle start, nb::handle stop,
                                const cr::Queue& queue) {
  const Context context{name};
  const auto typed = [](nb::handle end) {
    return has_no_axes(end) || as_array(end) != nullptr ? nb::borrow(end) : numpy("asarray")(end);
  };
  const DType dtype = available(result_type(nb::make_tuple(typed(start), typed(stop), 1.0)), queue);
  const auto convert = [&](nb::handle end) {
    if (const Array* array = as_array(end)) return array->to(queue).astype(dtype);
    return has_no_axes(end) ? cr::full({}, context.to<cr::Scalar>(end), dtype, queue)
                            : upload(context, end, dtype, queue);
  };
  return {convert(start), convert(stop)};
}

Array along_axis(const Array& points, cr::Int axis) {
  return axis.value == 0 ? points : cr::moveaxis(points, 0, axis.value).copy();
}

void bind_grids(nb::module_& module) {
  def(
      module, "linspace",
      [](Like<Array> start, Like<Array> stop, cr::Int num, bool endpoint, bool retstep,
         MaybeDType dtype, cr::Int axis, const Placement& device) -> Any {
        const auto [first, last] = ends_of("linspace", start.object, stop.object, device.queue);
        const Array points = along_axis(cr::linspace(first, last, num, {endpoint, dtype}), axis);
        if (!retstep) return nb::cast(points);
        const std::int64_t steps = num.value - (endpoint ? 1 : 0);
        return nb::make_tuple(
            points, as_result((last - first) / (steps > 0 ? static_cast<double>(steps) : NAN)));
      },
      "start"_a, "stop"_a, "num"_a = 50, "endpoint"_a = true, "retstep"_a = false,
      optional("dtype"), "axis"_a = 0, nb::kw_only(), optional("device"),
      "Returns `num` evenly spaced numbers, and with `retstep` the step between them.");
  def(
      module, "logspace",
      [](Like<Array> start, Like<Array> stop, cr::Int num, bool endpoint, Like<cr::Operand> base,
         MaybeDType dtype, cr::Int axis, const Placement& device) {
        auto [first, last] = ends_of("logspace", start.object, stop.object, device.queue);
        const cr::Operand bases = placed(base.object, device);
        if (!has_no_axes(base.object))
          first = first + cr::zeros_like(beside("logspace", first, base.object));
        return along_axis(cr::logspace(first, last, num, bases, {endpoint, dtype}), axis);
      },
      "start"_a, "stop"_a, "num"_a = 50, "endpoint"_a = true, "base"_a = 10.0, optional("dtype"),
      "axis"_a = 0, nb::kw_only(), optional("device"),
      "Returns `base` to the powers linspace(start, stop, num).");
  def(
      module, "geomspace",
      [](Like<Array> start, Like<Array> stop, cr::Int num, bool endpoint, MaybeDType dtype,
         cr::Int axis, const Placement& device) {
        const auto [first, last] = ends_of("geomspace", start.object, stop.object, device.queue);
        return along_axis(cr::geomspace(first, last, num, {endpoint, dtype}), axis);
      },
      "start"_a, "stop"_a, "num"_a = 50, "endpoint"_a = true, optional("dtype"), "axis"_a = 0,
      nb::kw_only(), optional("device"), "Returns `num` numbers with equal ratios.");
  def(module, "diagflat", cr::diagflat, "v"_a, "k"_a = 0,
      "Returns a matrix with the flattened items on diagonal k.");
  def(module, "eye", diagonal_pattern<cr::eye>, "N"_a, optional("M"), "k"_a = 0, optional("dtype"),
      "order"_a = "C", nb::kw_only(), optional("device"), optional("like"),
      "Returns a matrix with ones on diagonal k, and zeros elsewhere.");
  def(module, "tri", diagonal_pattern<cr::tri>, "N"_a, optional("M"), "k"_a = 0, optional("dtype"),
      "order"_a = "C", nb::kw_only(), optional("device"), optional("like"),
      "Returns a matrix with ones on and below diagonal k, and zeros above it.");
  def(
      module, "identity",
      [](cr::Int n, MaybeDType dtype, const Placement& device, Like<Array> /*like*/) {
        return cr::eye(n, {.dtype = dtype, .queue = device.queue});
      },
      "n"_a, optional("dtype"), nb::kw_only(), optional("device"), optional("like"),
      "Returns the identity matrix with n rows.");
  def(module, "tril", cr::tril, "m"_a, "k"_a = 0,
      "Returns the matrices with zeros above diagonal k.");
  def(module, "triu", cr::triu, "m"_a, "k"_a = 0,
      "Returns the matrices with zeros below diagonal k.");
  def(module, "diag", cr::diag, "v"_a, "k"_a = 0,
      "Returns a matrix with a 1-d array on diagonal k, or that diagonal of a matrix.");
  def(
      module, "meshgrid",
      [](const nb::args& arrays, bool /*copy*/, bool sparse, std::string_view indexing) {
        const bool cartesian = choose<bool>("meshgrid: indexing", indexing, {"ij", "xy"});
        return to_tuple(cr::meshgrid(arrays_of("meshgrid", arrays), {cartesian, sparse}));
      },
      "arrays"_a, "copy"_a = true, "sparse"_a = false, "indexing"_a = "xy",
      "Returns the coordinate arrays of the grid that some 1-d arrays span, one for each.");
  for (const auto& [name, order] : {std::pair{"ascontiguousarray", "C"}, {"asfortranarray", "F"}}) {
    module.def(
        name,
        [call = name, wanted = order](Like<Array> a, Like<DType> dtype, Like<Array> like) {
          return Result(convert(call, numbers_of(a.object),
                                Context{call}.to<MaybeDType>(dtype.object), nb::str(wanted),
                                queue_of(like), {}));
        },
        "a"_a, optional("dtype"), nb::kw_only(), optional("like"),
        "Returns asarray(a, dtype), contiguous in the order that this function's name gives.");
  }
}

} // namespace

Array to_own_array(const char* name, nb::handle object) {
  return nb::cast<Array>(convert(name, numbers_of(object), {}, nb::none(), nb::none(), {}));
}

void bind_creation(nb::module_& module) {
  bind_conversions(module);
  bind_grids(module);
  def_maker<cr::empty>(module, "empty", "empty_like",
                       "Returns an array whose items are unspecified");
  def_maker<cr::zeros>(module, "zeros", "zeros_like", "Returns an array of zeros");
  def_maker<cr::ones>(module, "ones", "ones_like", "Returns an array of ones");
  def<ZeroD::Array>(
      module, "full",
      [](const Shape& shape, Like<cr::Operand> value, MaybeDType dtype, Order order,
         const Placement& device, Like<Array> /*like*/) {
        const cr::CreateOptions options{order, device.queue};
        return dtype ? cr::full(shape, placed(value.object, device, dtype), *dtype, options)
                     : cr::full(shape, placed(value.object, device), options);
      },
      "shape"_a, "fill_value"_a, optional("dtype"), "order"_a = "C", nb::kw_only(),
      optional("device"), optional("like"), "Returns `fill_value`, broadcast to a shape.");
  def<ZeroD::Array>(
      module, "full_like",
      [](const Array& a, Like<cr::Operand> value, MaybeDType dtype, Order order, bool /*subok*/,
         const std::optional<Shape>& shape, const Placement& device) {
        const DType own = dtype.value_or(a.dtype());
        return cr::full(shape.value_or(a.shape()), placed(value.object, device, own), own,
                        {order, device.queue});
      },
      "a"_a, "fill_value"_a, optional("dtype"), "order"_a = "K", "subok"_a = true,
      optional("shape"), nb::kw_only(), optional("device"),
      "Returns `fill_value`, with the shape, dtype and device of `a`.");
  def(
      module, "arange",
      [](cr::Scalar start, std::optional<cr::Scalar> stop, std::optional<cr::Scalar> step,
         MaybeDType dtype, const Placement& device, Like<Array> /*like*/) {
        const cr::Scalar from = stop ? start : 0;
        const cr::Scalar to = stop.value_or(start);
        return dtype ? cr::arange(from, to, step.value_or(1), *dtype, device.queue)
                     : cr::arange(from, to, step.value_or(1), device.queue);
      },
      "start"_a, optional("stop"), "step"_a.none() = 1, optional("dtype"), nb::kw_only(),
      optional("device"), optional("like"),
      "Returns start, start + step, ... up to but not including stop. With one number, it starts "
      "at 0.");
}

} // namespace bindings
