// Claret's dtypes as NumPy's. A vector is a record of its lanes, laid out as PyOpenCL's are.

#include "bindings.hpp"

#include <map>

namespace bindings {
namespace {

using cr::ScalarType;

constexpr int scalar_types = static_cast<int>(ScalarType::Complex128) + 1;

nb::object make_dtype(DType dtype) {
  nb::object lane = numpy("dtype")(DType(dtype.scalar_type()).name());
  if (dtype.lanes() == 1) return lane;
  nb::list fields;
  for (int k = 0; k < dtype.padded_lanes(); ++k) {
    const std::string name = k < dtype.lanes() ? "s" + std::to_string(k) : "padding0";
    const bool has_title = k < std::min(dtype.lanes(), 4);
    fields.append(has_title ? nb::make_tuple(nb::make_tuple(std::string(1, "xyzw"[k]), name), lane)
                            : nb::make_tuple(name, lane));
  }
  return numpy("dtype")(fields);
}

/// The scalar dtype that is this very object, or whose scalar type it is.
MaybeDType known(nb::handle object) {
  static const auto table = [] {
    std::map<PyObject*, DType> entries;
    for (int type = 0; type < scalar_types; ++type) {
      const DType dtype{ScalarType(type)};
      entries.emplace(to_python(dtype).ptr(), dtype);
      entries.emplace(nb::getattr(to_python(dtype), "type").ptr(), dtype);
    }
    return entries;
  }();
  const auto found = table.find(object.ptr());
  return found != table.end() ? MaybeDType(found->second) : std::nullopt;
}

/// `dtype` is a NumPy dtype in native byte order.
MaybeDType equivalent(nb::handle dtype) {
  const nb::object names = dtype.attr("names");
  if (names.is_none()) return known(numpy("dtype")(dtype.attr("str")));
  const MaybeDType lane = nb::len(names) > 0 ? equivalent(dtype[nb::int_(0)]) : std::nullopt;
  if (!lane || lane->lanes() > 1 || lane->kind() == cr::Kind::Complex) return std::nullopt;
  for (const int lanes : {2, 3, 4, 8, 16}) {
    const DType vector(lane->scalar_type(), lanes);
    if (dtype.equal(to_python(vector))) return vector;
  }
  return std::nullopt;
}

/// The dtype of an array, or else the object itself.
nb::object dtype_like(nb::handle object) {
  const bool is_instance = nb::hasattr(object, "dtype") && !object.is_type();
  return is_instance ? nb::getattr(object, "dtype") : nb::borrow(object);
}

DType dtype_of(const char* name, nb::handle object) {
  return native_dtype({name}, dtype_like(object));
}

bool is_big_endian(nb::handle object) {
  return !nb::cast<bool>(numpy("dtype")(dtype_like(object)).attr("isnative"));
}

bool isdtype(DType dtype, nb::handle kind) {
  if (nb::isinstance<nb::str>(kind)) return cr::isdtype(dtype, nb::cast<std::string_view>(kind));
  if (!nb::isinstance<nb::tuple>(kind)) return dtype == native_dtype({"isdtype"}, kind);
  bool any = false;
  for (const nb::handle entry : kind) any = isdtype(dtype, entry) || any;
  return any;
}

} // namespace

DType result_type(const nb::tuple& arguments) {
  std::vector<DType> dtypes;
  std::vector<cr::Scalar> numbers;
  for (const nb::handle argument : arguments) {
    if (PyNumber_Check(argument.ptr()) != 0 && !nb::hasattr(argument, "dtype")) {
      numbers.push_back(Context{"result_type"}.to<cr::Scalar>(argument));
    } else {
      dtypes.push_back(dtype_of("result_type", argument));
    }
  }
  return cr::result_type(dtypes, numbers);
}

nb::handle to_python(DType dtype) {
  static std::array<std::array<nb::handle, 17>, scalar_types> made;
  nb::handle& entry =
      made[static_cast<std::size_t>(dtype.scalar_type())][static_cast<std::size_t>(dtype.lanes())];
  if (!entry) entry = make_dtype(dtype).release();
  return entry;
}

DType native_dtype(const Context& context, nb::handle object) {
  if (const MaybeDType dtype = known(object)) return *dtype;
  const nb::object dtype = numpy("dtype")(object);
  if (const MaybeDType found = equivalent(dtype.attr("newbyteorder")("="))) return *found;
  throw cr::TypeError(nb::str("{}: dtype {} is not supported").format(context.name, dtype).c_str());
}

/// A big-endian dtype is asked for in order to get its bytes, which no array on a device has.
DType From<DType>::convert(nb::handle object, const Context& context) {
  if (const MaybeDType dtype = known(object)) return *dtype;
  const DType dtype = native_dtype(context, object);
  if (!is_big_endian(object)) return dtype;
  throw cr::TypeError(
      nb::str("{}: items on a device are little-endian, so none has dtype {!r}; use "
              "{}, and convert a download with a.get().astype({!r})")
          .format(context.name, numpy("dtype")(object).attr("str"), dtype,
                  numpy("dtype")(object).attr("str"))
          .c_str());
}

void bind_dtypes(nb::module_& module) {
  using cr::FloatInfo;
  using cr::IntegerInfo;
  nb::class_<FloatInfo>(module, "finfo",
                        "The limits of a floating dtype, or of a complex one's parts.")
      .def(
          "__init__",
          [](FloatInfo* self, nb::handle type) {
            new (self) auto(cr::finfo(dtype_of("finfo", type)));
          },
          "type"_a)
      .def_ro("bits", &FloatInfo::bits, "The number of bits.")
      .def_ro("eps", &FloatInfo::eps, "The gap between 1 and the next float.")
      .def_ro("max", &FloatInfo::max, "The largest finite value.")
      .def_ro("min", &FloatInfo::min, "The lowest finite value.")
      .def_ro("smallest_normal", &FloatInfo::smallest_normal,
              "The smallest positive value with full precision.")
      .def_ro("tiny", &FloatInfo::smallest_normal, "Another name for smallest_normal.")
      .def_prop_ro(
          "dtype", [](const FloatInfo& self) { return self.dtype; },
          "The real dtype that is described.");
  nb::class_<IntegerInfo>(module, "iinfo", "The limits of an integer dtype.")
      .def(
          "__init__",
          [](IntegerInfo* self, nb::handle type) {
            new (self) auto(cr::iinfo(dtype_of("iinfo", type)));
          },
          "type"_a)
      .def_ro("bits", &IntegerInfo::bits, "The number of bits.")
      .def_ro("max", &IntegerInfo::max, "The largest value.")
      .def_ro("min", &IntegerInfo::min, "The lowest value.")
      .def_prop_ro(
          "dtype", [](const IntegerInfo& self) { return self.dtype; },
          "The dtype that is described.");
  def(
      module, "isdtype",
      [](Like<DType> dtype, nb::handle kind) {
        return isdtype(native_dtype({"isdtype"}, dtype.object), kind);
      },
      "dtype"_a, "kind"_a,
      "Returns whether a dtype is another, is of a kind such as 'real floating', or is any in a "
      "tuple.");
  module.def(
      "result_type", [](const nb::args& arguments) { return result_type(arguments); },
      "arrays_and_dtypes"_a, "Returns the dtype that arrays, dtypes and numbers promote to.");
  def(
      module, "can_cast",
      [](nb::handle from, Like<DType> to, Like<cr::Casting> casting) {
        const Context context{"can_cast"};
        // Only this rule tells byte orders apart, which Claret's own dtypes lack.
        if (casting.object.equal(nb::str("no")) && is_big_endian(from) != is_big_endian(to.object))
          return false;
        return cr::can_cast(dtype_of("can_cast", from), native_dtype(context, to.object),
                            context.to<cr::Casting>(casting.object));
      },
      "from_"_a, "to"_a, "casting"_a = "safe",
      "Returns whether a rule allows the cast from a dtype, or an array's, to another.");
  def(
      module, "promote_types",
      [](Like<DType> type1, Like<DType> type2) {
        const Context context{"promote_types"};
        return cr::promote_types(native_dtype(context, type1.object),
                                 native_dtype(context, type2.object));
      },
      "type1"_a, "type2"_a, "Returns the dtype that two dtypes promote to.");
  def(
      module, "vector_dtype",
      [](DType lane, std::int16_t lanes) { return DType(lane.scalar_type(), lanes); }, "lane"_a,
      "lanes"_a,
      "Returns the dtype of an OpenCL vector of 2, 3, 4, 8 or 16 lanes. claret.vec has them by "
      "name.");
  def(
      module, "iscomplexobj", [](const Array& x) { return x.dtype().kind() == cr::Kind::Complex; },
      "x"_a, "Returns whether the dtype is complex.");
  def(
      module, "isrealobj", [](const Array& x) { return x.dtype().kind() != cr::Kind::Complex; },
      "x"_a, "Returns whether the dtype is not complex.");
}

} // namespace bindings
