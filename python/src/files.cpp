// .npy and .npz files.

#include "bindings.hpp"

#include <nanobind/stl/filesystem.h>

#include <fstream>

namespace bindings {
namespace {

using Path = std::filesystem::path;

Path with_extension(Path file, const char* extension) {
  return file.extension() == extension ? file : file += extension;
}

template <void (*write)(const Path&, const cr::NamedArrays&)>
void save_archive(const Path& file, const nb::args& unnamed, const nb::kwargs& named) {
  const Context context{"savez"};
  cr::NamedArrays arrays;
  for (const auto [name, value] : named)
    arrays.emplace_back(nb::cast<std::string>(name), context.to<Array>(value));
  for (std::size_t k = 0; k < unnamed.size(); ++k)
    arrays.emplace_back("arr_" + std::to_string(k), context.to<Array>(unnamed[k]));
  write(with_extension(file, ".npz"), arrays);
}

Any load(const Path& file, const Placement& device) {
  std::error_code ignored;
  const bool is_archive =
      std::filesystem::is_regular_file(file, ignored) && std::ifstream(file).get() == 'P';
  if (!is_archive) return nb::cast(cr::load(file, device.queue));
  const nb::dict arrays;
  for (const auto& [name, array] : cr::load_npz(file, device.queue)) arrays[name.c_str()] = array;
  return nb::object(arrays);
}

} // namespace

void bind_files(nb::module_& module) {
  def(
      module, "save",
      [](const Path& file, const Array& arr) { cr::save(with_extension(file, ".npy"), arr); },
      "file"_a, "arr"_a, "Writes a .npy file, adding that extension if the name lacks it.");
  module.def("savez", save_archive<cr::savez>, "file"_a, "args"_a, "kwds"_a,
             "Writes a .npz file. Unnamed arrays become arr_0, arr_1, ...");
  module.def("savez_compressed", save_archive<cr::savez_compressed>, "file"_a, "args"_a, "kwds"_a,
             "As savez, compressed.");
  def(module, "load", load, "file"_a, nb::kw_only(), optional("device"),
      "Reads a .npy file as an array, or a .npz file as a dict of them.");
}

} // namespace bindings
