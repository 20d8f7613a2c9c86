// Claret's dtypes as NumPy's. A vector is a record of its lanes, laid out as PyOpenCL's are.

#include "conversions.hpp"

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

} // namespace

nb::handle to_python(DType dtype) {
  static std::array<std::array<nb::handle, 17>, scalar_types> made;
  nb::handle& entry =
      made[static_cast<std::size_t>(dtype.scalar_type())][static_cast<std::size_t>(dtype.lanes())];
  if (!entry) entry = make_dtype(dtype).release();
  return entry;
}

DType From<DType>::convert(nb::handle object, const Context& context) {
  if (const MaybeDType dtype = known(object)) return *dtype;
  const nb::object dtype = numpy("dtype")(object);
  if (const MaybeDType found = equivalent(dtype.attr("newbyteorder")("="))) return *found;
  throw cr::TypeError(nb::str("{}: dtype {} is not supported").format(context.name, dtype).c_str());
}

} // namespace bindings
