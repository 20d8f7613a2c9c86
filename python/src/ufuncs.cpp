// Elementwise functions.

#include "bindings.hpp"
#include "host.hpp"
#include "sources.hpp"

#include <algorithm>

namespace bindings {
namespace {

using cr::Operand;
using cr::Ufunc;

/// A NumPy array is uploaded, written to on the device, and downloaded again.
std::optional<Array> target_for(const Context& context, nb::handle out) {
  return is_numpy_array(out) ? upload(context, out, std::nullopt, context.queue())
                             : context.to<std::optional<Array>>(out);
}

/// Only the unsafe rule lets a complex result reach a real `out` or `dtype`.
void warn_of_casts(const Ufunc& ufunc, std::vector<Operand> operands,
                   const cr::UfuncOptions& options) {
  if (!options.out && !options.dtype) return;
  const DType own = ufunc(operands).dtype(); // which is never computed
  warn_of_cast(own, options.dtype);
  if (options.out) warn_of_cast(options.dtype.value_or(own), options.out->dtype());
}

nb::object call(nb::pointer_and_handle<Ufunc> self, const nb::args& arguments,
                Like<Out> out_keyword, Like<Array> where, Like<DType> dtype,
                Like<cr::Casting> casting, Like<cr::Order> order, Like<bool> /*subok*/) {
  const Ufunc& ufunc = *self.p;
  std::vector<nb::handle> handles(arguments.begin(), arguments.end());
  nb::handle given_out = out_keyword.object;
  if (handles.size() == ufunc.nin() + 1 && given_out.is_none()) {
    given_out = handles.back();
    handles.pop_back();
  }
  const std::size_t count = handles.size();
  handles.insert(handles.end(), {given_out, where.object});
  if (std::ranges::none_of(handles, as_array) && given_out.is_none() && where.object.is(Py_True)) {
    // claret/_host.py knows the operands that are not for a device.
    nb::object answer =
        self.h.attr("_on_host")(*arguments, "dtype"_a = dtype.object, "casting"_a = casting.object);
    if (!answer.is(nb::not_implemented())) return answer;
  }
  const Context context{ufunc.name().data(), handles};
  std::vector<Operand> operands;
  for (std::size_t k = 0; k < count; ++k) operands.push_back(context.to<Operand>(handles[k]));

  const nb::handle out = context.to<Out>(given_out).object;
  cr::UfuncOptions options{.out = target_for(context, out),
                           .dtype = context.to<MaybeDType>(dtype.object),
                           .casting = context.to<cr::Casting>(casting.object)};
  if (!where.object.is(Py_True)) options.where = context.to<Array>(where.object);
  if (options.casting == cr::Casting::Unsafe) warn_of_casts(ufunc, operands, options);
  Array result = ufunc(operands, options);
  const bool is_fortran = context.to<cr::Order>(order.object) == cr::Order::F;
  if (out.is_none()) return as_result(is_fortran ? result.copy(cr::Order::F) : std::move(result));
  if (is_numpy_array(out)) get(result, nb::borrow<NumpyArray>(out));
  return nb::borrow(out);
}

Result reduce(const Ufunc& self, Array a, const cr::Axes& axis, MaybeDType dtype, Out out,
              bool keepdims, std::optional<cr::Scalar> initial, Like<Array> where) {
  warn_of_cast(a.dtype(), dtype);
  const std::optional<Array> mask = to_mask("reduce", a, where);
  return deliver("reduce",
                 self.reduce(std::move(a), axis, {keepdims, dtype, initial, 0, pointer_to(mask)}),
                 out);
}

Result reduceat(const Ufunc& self, const Array& a, const Array& indices, cr::Int axis,
                MaybeDType dtype, Out out) {
  warn_of_cast(a.dtype(), dtype);
  return deliver("reduceat", self.reduceat(a, indices, axis, dtype), out);
}

Result accumulate(const Ufunc& self, const Array& a, cr::Int axis, MaybeDType dtype, Out out) {
  warn_of_cast(a.dtype(), dtype);
  return deliver("accumulate", self.accumulate(a, axis, dtype), out);
}

void at(const Ufunc& self, nb::handle_t<Array> target, nb::handle indices, Like<Operand> values) {
  const auto& a = nb::cast<const Array&>(target);
  if (const Array* given = as_array(values.object)) warn_of_cast(given->dtype(), a.dtype());
  self.at(a, to_indices(a, indices),
          Context{"at", std::array<nb::handle, 1>{target}}.to<Operand>(values.object));
}

} // namespace

void bind_ufuncs(nb::module_& module, ArrayClass& array) {
  nb::class_<Ufunc>(module, "ufunc", nb::dynamic_attr(),
                    "An elementwise function. Operands broadcast and promote as in NumPy.")
      .def_prop_ro("nin", &Ufunc::nin, "The number of operands.")
      .def("__call__", call, "operands"_a, optional("out"), "where"_a = true, optional("dtype"),
           "casting"_a = "same_kind", "order"_a = "K", "subok"_a = true,
           nb::sig(
               "def __call__(self, *operands: numpy.typing.ArrayLike, out: Array | None = None, "
               "where: numpy.typing.ArrayLike = True, dtype: numpy.typing.DTypeLike | None = None, "
               "casting: str = 'same_kind', order: str = 'K', subok: bool = True) -> Array"),
           "Applies the function. With `out`, it writes the result there.")
      .def("outer",
           lifted(
               "outer",
               +[](const Ufunc& self, const Array& a, const Array& b) { return self.outer(a, b); }),
           "a"_a, "b"_a, "Returns the function of every item of `a` with every item of `b`.")
      .def("reduce", lifted("reduce", reduce), "array"_a, "axis"_a.none() = 0, optional("dtype"),
           optional("out"), "keepdims"_a = false, optional("initial"), "where"_a = true,
           "Combines the items along some axes, or for None all.")
      .def("reduceat", lifted("reduceat", reduceat), "array"_a, "indices"_a, "axis"_a = 0,
           optional("dtype"), optional("out"), "Combines the items from each index up to the next.")
      .def_prop_ro(
          "nout", [](const Ufunc& /*self*/) { return 1; }, "The number of results, which is 1.")
      .def_prop_ro(
          "nargs", [](const Ufunc& self) { return self.nin() + 1; },
          "The number of operands and results together.")
      .def("accumulate", lifted("accumulate", accumulate), "array"_a, "axis"_a = 0,
           optional("dtype"), optional("out"), "Returns the running results along an axis.")
      .def("at", at, "a"_a, "indices"_a, "b"_a,
           "Performs a[indices] = f(a[indices], b), where an index that repeats counts each time.")
      .def("__reduce__", &Ufunc::name)
      .def("__repr__",
           [](const Ufunc& self) { return nb::str("<claret.ufunc '{}'>").format(self.name()); });
  speed_up_ufuncs(nb::type<Ufunc>());
  for (const Ufunc& ufunc : cr::ufuncs()) {
    const nb::object object = nb::cast(ufunc);
    object.attr("__name__") = ufunc.name();
    object.attr("__doc__") =
        nb::str("{}({}, /, out=None, *, where=True, dtype=None, casting='same_kind', order='K', "
                "subok=True)\n\nFor each item, it returns {}.")
            .format(ufunc.name(), std::string_view("a, b, c").substr(0, 3 * ufunc.nin() - 2),
                    ufunc.description());
    module.attr(ufunc.name().data()) = object;
  }

  for (const char* const name : {"conj", "conjugate"}) {
    def(
        array, name,
        [](const Array& a) { return a.dtype().kind() == cr::Kind::Complex ? cr::conj(a) : a; },
        "Returns the complex conjugates. For a real array, that is the array itself.");
  }
  def(module, "if_positive", cr::if_positive, "criterion"_a, "a"_a, "b"_a,
      "Returns `a` where the criterion is greater than zero, and `b` elsewhere.");
  using Limit = std::optional<Operand>;
  def_both(
      module, array, "clip",
      [](Array a, const Limit& min, const Limit& max, Out out, const Limit& a_min,
         const Limit& a_max) {
        if ((min && a_min) || (max && a_max))
          throw cr::ValueError("clip: a limit is given under both of its names");
        return deliver("clip", cr::clip(std::move(a), {min ? min : a_min, max ? max : a_max}), out);
      },
      "a"_a, optional("min"), optional("max"), optional("out"), nb::kw_only(), optional("a_min"),
      optional("a_max"), "Limits the items to a range.");
}

} // namespace bindings
