// .npy and .npz files.

#include "bindings.hpp"

#include <nanobind/stl/filesystem.h>

namespace bindings {
namespace {

using Path = std::filesystem::path;

Path with_extension(Path file, const char* extension) {
  return file.extension() == extension ? file : file += extension;
}

void save_archive(const Path& file, const nb::dict& arrays, const nb::dict& others,
                  bool compressed) {
  const Context context{compressed ? "savez_compressed" : "savez"};
  cr::NamedArrays named;
  for (const auto [name, value] : arrays)
    named.emplace_back(nb::cast<std::string>(name), context.to<Array>(value));
  cr::NamedBytes raw;
  for (const auto [name, value] : others) {
    const nb::bytes bytes(value);
    raw.emplace_back(nb::cast<std::string>(name), std::string(bytes.c_str(), bytes.size()));
  }
  (compressed ? cr::savez_compressed : cr::savez)(with_extension(file, ".npz"), named, raw);
}

} // namespace

void bind_files(nb::module_& module) {
  // claret/_archives.py gives these their public form.
  module.def("_save_npy", [](const Path& file, Like<Array> arr) {
    cr::save(with_extension(file, ".npy"), Context{"save"}.to<Array>(arr.object));
  });
  module.def("_save_npz", save_archive);
  module.def("_load_npy", cr::load);
  nb::class_<cr::NpzFile>(module, "_NpzFile")
      .def(nb::init<const Path&>())
      .def("names", &cr::NpzFile::names)
      .def("is_array", &cr::NpzFile::is_array)
      .def("load", &cr::NpzFile::load)
      .def("read", [](const cr::NpzFile& self, const std::string& name) {
        const std::string bytes = self.read(name);
        return nb::bytes(bytes.data(), bytes.size());
      });
}

} // namespace bindings
