// The loop behind map_parts, whose inputs and results are NumPy's.

#include "bindings.hpp"
#include "host.hpp"

#include <claret/detail/parts.hpp>

namespace bindings {
namespace {

void map_parts(const nb::callable& f, const nb::list& arrays, const nb::callable& place,
               std::optional<std::int64_t> rows, const cr::Queue& queue) {
  const Context context{"map_parts"};
  std::optional<HostMemory> in_use;

  std::vector<cr::streaming::HostRows> inputs;
  for (const nb::handle array : arrays) {
    const auto read = [&, array](std::int64_t first, std::int64_t last) {
      const nb::object items = array[nb::slice(Py_ssize_t{first}, Py_ssize_t{last})];
      return in_use.emplace(context, packed(context, to_numpy(context, items)), false).source();
    };
    inputs.push_back({context.to<cr::Shape>(array.attr("shape")),
                      native_dtype(context, array.attr("dtype")), read});
  }
  cr::streaming::map_parts(
      [&](const std::vector<Array>& parts) { return nb::cast<Array>(f(*to_tuple(parts))); }, inputs,
      [&](const cr::Shape& shape, DType dtype, std::int64_t last) {
        const nb::object room = place(to_python(shape), to_python(dtype), last);
        return in_use.emplace(context, room, true).target();
      },
      {rows, queue});
}

} // namespace

void bind_parts(nb::module_& module) {
  module.def("_map_parts", map_parts, "f"_a, "arrays"_a, "place"_a, "rows"_a.none(), "queue"_a);
}

} // namespace bindings
