// The Array class: attributes, transfers, and conversions to Python's own types.

#include "bindings.hpp"
#include "host.hpp"

namespace bindings {
namespace {

using Events = std::vector<cr::Event>;

struct Flags {
  bool c_contiguous;
  bool f_contiguous;
  bool writeable;
};

void set_shape(Array& self, Like<cr::Shape> shape) {
  Array view = self.reshape(Context{"shape"}.to<cr::Shape>(shape.object));
  if (cr::is_scalar(self) || (view.size() > 0 && !cr::may_share_memory(view, self))) {
    throw nb::attribute_error(
        nb::str("shape: the items would have to be copied to take shape {}; use reshape()")
            .format(view.shape())
            .c_str());
  }
  self = std::move(view);
}

void bind_attributes(nb::module_& module, ArrayClass& array) {
  nb::class_<Flags>(module, "Flags", "Facts about an array's layout.")
      .def_ro("c_contiguous", &Flags::c_contiguous,
              "Whether the items lie in row-major order, with no gaps.")
      .def_ro("f_contiguous", &Flags::f_contiguous,
              "Whether the items lie in column-major order, with no gaps.")
      .def_ro("writeable", &Flags::writeable, "Whether the array can be written to.")
      .def_prop_ro(
          "forc", [](const Flags& self) { return self.c_contiguous || self.f_contiguous; },
          "Whether the array is contiguous in either order.")
      .def(
          "__getitem__",
          [](nb::handle self, const nb::str& name) {
            return nb::cast<bool>(self.attr(name.attr("lower")()));
          },
          "Returns a flag by its name in either case, such as \"C_CONTIGUOUS\".");

  array
      .def_prop_rw(
          "shape", [](const Array& self) -> const cr::Shape& { return self.shape(); }, set_shape,
          "The extent of each axis. Assigning to it reshapes the array, if that needs no copy.")
      .def_prop_ro("ndim", &Array::ndim, "The number of axes.")
      .def_prop_ro("dtype", &Array::dtype, "The type of the items.")
      .def_prop_ro("size", &Array::size, "The number of items.")
      .def_prop_ro("itemsize", &Array::itemsize, "The size of one item in bytes.")
      .def_prop_ro("nbytes", &Array::nbytes, "The size of all the items in bytes.")
      .def_prop_ro("strides", &Array::strides, "Bytes from one item to the next along each axis.")
      .def_prop_ro("offset", &Array::offset, "Bytes from the buffer's start to the first item.")
      .def_prop_ro("device", &Array::queue, "The Queue that the array lives on.")
      .def_prop_ro(
          "flags",
          [](const Array& self) {
            return Flags{self.is_contiguous(), self.is_contiguous(cr::Order::F),
                         self.is_writable()};
          },
          "Whether the array is contiguous, and whether it can be written to.");
  array.def(
      "__array_namespace__",
      [](const Array& /*self*/, const std::optional<std::string>& version) {
        if (version)
          choose<int>("api_version", *version,
                      {"2021.12", "2022.12", "2023.12", "2024.12", "2025.12"});
        return Any(nb::module_::import_("claret"));
      },
      nb::kw_only(), optional("api_version"),
      "Returns the module claret, which follows the Array API standard.");
  array.def("__len__", [](const Array& self) {
    if (self.ndim() == 0) throw cr::TypeError("len: a 0-d array has no length");
    return static_cast<std::size_t>(self.shape(0));
  });
}

void bind_transfers(ArrayClass& array) {
  array.def(
      "get",
      [](const Array& self, const std::optional<NumpyArray>& out) {
        if (!out) return download(self);
        get(self, *out);
        return *out;
      },
      optional("out"), "Downloads to a new NumPy array, or to one of this dtype and size.");
  array.def("set", set, "source"_a, "Uploads a NumPy array of this dtype and size.");
  array.def(
      "get_async",
      [](const Array& self, const NumpyArray& out, const Events& wait_for) {
        return get_async(self, out, {wait_for});
      },
      "out"_a, nb::kw_only(), "wait_for"_a = nb::tuple(),
      "Starts a download. Leave `out` alone until the event completes.");
  array.def(
      "set_async",
      [](const Array& self, const NumpyArray& source, const Events& wait_for) {
        return set_async(self, source, {wait_for});
      },
      "source"_a, nb::kw_only(), "wait_for"_a = nb::tuple(),
      "Starts an upload. Leave `source` unchanged until the event completes.");
  array.def("finish", &Array::finish, "Evaluates this array and waits for it.");
  def<ZeroD::Array>(
      array, "to_device",
      [](const Array& self, const Placement& device, nb::handle stream) {
        if (!stream.is_none()) throw cr::ValueError("to_device: takes a Queue, and no stream");
        return self.to(device.queue);
      },
      "device"_a, nb::kw_only(), optional("stream"),
      "Returns this array if it is on that queue, and otherwise a copy there.");

  array.def(
      "__array__",
      [](const Array& self, nb::handle dtype, std::optional<bool> copy) {
        if (copy == false) throw cr::ValueError("asarray: a download is a copy, but copy is False");
        const NumpyArray items = copy ? download(self) : download_in_place_of(self);
        return nb::borrow<NumpyArray>(numpy("asarray")(items, dtype));
      },
      optional("dtype"), optional("copy"));
  // Stored pickles call this constructor with a NumPy array, so that must keep working.
  array.def("__reduce__", [](const Array& self) -> nb::tuple {
    if (!cr::is_scalar(self))
      return nb::make_tuple(nb::type<Array>(), nb::make_tuple(download(self)));
    const nb::object getitem = nb::module_::import_("operator").attr("getitem");
    return nb::make_tuple(getitem, nb::make_tuple(self.copy(), nb::tuple()));
  });
}

nb::object only_item(const char* name, const Array& array) {
  if (array.size() != 1) {
    throw cr::TypeError(
        nb::str("{}: needs an array of one item, not of shape {}; index or reduce it")
            .format(name, array.shape())
            .c_str());
  }
  return download(array).attr("item")();
}

void bind_scalars(ArrayClass& array) {
  array.def(
      "item",
      [](nb::handle_t<Array> self, const nb::args& index) {
        const auto& whole = nb::cast<const Array&>(self);
        if (index.empty() && whole.size() != 1) {
          throw cr::ValueError(
              nb::str("item: shape {} needs an index").format(whole.shape()).c_str());
        }
        if (index.empty()) return only_item("item", whole);
        const bool flat = index.size() == 1 && !nb::isinstance<nb::tuple>(index[0]);
        const nb::object source = flat ? nb::cast(whole.reshape(-1)) : nb::borrow(self);
        const nb::object part = source[index.size() == 1 ? index[0] : nb::handle(index)];
        return only_item("item", nb::cast<const Array&>(part));
      },
      nb::sig("def item(self, *index: typing.SupportsIndex) -> typing.Any"),
      "Waits for the array, and returns its only item, or the one at an index, as a Python "
      "number.");
  array.def(
      "tolist", [](const Array& self) { return download(self).attr("tolist")(); },
      nb::sig("def tolist(self) -> typing.Any"),
      "Returns the items as nested lists of Python numbers.");
  array.def(
      "tobytes",
      [](const Array& self, const std::string& order) {
        require_own_byte_order("tobytes", self);
        return nb::bytes(download(self).attr("tobytes")(order));
      },
      "order"_a = "C", "Returns the items' bytes.");
  array.def("__bool__", [](const Array& self) { return static_cast<bool>(self); });
  array.def("__int__", [](const Array& self) {
    return nb::int_(only_item("int", cr::deriving::without_gradient(self)));
  });
  array.def("__float__", [](const Array& self) { return nb::float_(only_item("float", self)); });
  array.def(
      "__complex__",
      [](const Array& self) { return nb::handle(&PyComplex_Type)(only_item("complex", self)); },
      nb::sig("def __complex__(self) -> complex"));
  array.def("__round__", [](const Array& self) {
    return nb::int_(only_item("round", cr::deriving::without_gradient(self)).attr("__round__")());
  });
  def(array, "__round__",
      [](const Array& self, cr::Int ndigits) { return cr::round(self, ndigits); });
  array.def("__index__", [](const Array& self) {
    const cr::Kind kind = self.dtype().kind();
    if (self.ndim() != 0 || (kind != cr::Kind::Signed && kind != cr::Kind::Unsigned)) {
      throw cr::TypeError(
          nb::str("{} {} is not an integer").format(self.dtype(), self.shape()).c_str());
    }
    return nb::int_(only_item("index", self));
  });
  array.def("__str__", cr::to_string).def("__repr__", cr::repr);
  array.def(
      "__format__",
      [](const Array& self, const nb::str& spec) {
        if (nb::len(spec) == 0) return nb::cast(cr::to_string(self));
        return only_item("format", cr::deriving::without_gradient(self)).attr("__format__")(spec);
      },
      nb::sig("def __format__(self, spec: str, /) -> str"));
}

/// The arrays among the arguments, and in the lists, tuples and dicts among them.
void collect(const Context& context, nb::handle object, std::vector<Array>& arrays) {
  if (const Array* array = as_array(object)) return arrays.push_back(*array);
  const bool is_dict = nb::isinstance<nb::dict>(object);
  if (!is_dict && !nb::isinstance<nb::list>(object) && !nb::isinstance<nb::tuple>(object)) {
    context.refuse(object, "arrays, or lists, tuples or dicts of them");
  }
  if (Py_EnterRecursiveCall(" while looking for arrays") != 0) throw nb::python_error();
  const std::shared_ptr<void> leave(nullptr, [](void*) { Py_LeaveRecursiveCall(); });
  for (const nb::handle entry : is_dict ? object.attr("values")() : nb::borrow(object)) {
    collect(context, entry, arrays);
  }
}

std::vector<Array> arrays_in(const char* name, const nb::args& arguments) {
  std::vector<Array> arrays;
  collect({name}, arguments, arrays);
  return arrays;
}

void bind_evaluation(nb::module_& module) {
  module.def(
      "eval", [](const nb::args& arrays) { cr::eval(arrays_in("eval", arrays)); }, "arrays"_a,
      "Launches the kernels that compute these arrays, without waiting. Arrays of one shape "
      "share a kernel.");
  module.def(
      "explain", [](const nb::args& arrays) { return cr::explain(arrays_in("explain", arrays)); },
      "arrays"_a,
      "Describes the kernels that eval() would launch: why each is there, and its source.");
}

} // namespace

ArrayClass bind_array(nb::module_& module) {
  ArrayClass array(
      module, "Array", nb::is_weak_referenceable(), nb::pooled(),
      "An n-dimensional array on a device.\n\nOperations are recorded, and run as "
      "fused kernels when a result is needed. The values are those that NumPy gives. "
      "It has all of the arithmetic, bitwise and comparison operators of a NumPy array, and @.");
  bind_attributes(module, array);
  bind_transfers(array);
  bind_scalars(array);
  bind_evaluation(module);
  module.def("_has_own_rules", has_own_rules, "object"_a.none());
  module.def(
      "_to_numpy", [](const char* name, nb::handle object) { return to_numpy({name}, object); },
      "name"_a, "object"_a.none());
  module.def("_require_own_byte_order", require_own_byte_order);
  return array;
}

} // namespace bindings
