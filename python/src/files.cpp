// .npy and .npz files, by path or as Python's file objects.

#include "bindings.hpp"

#include <nanobind/stl/filesystem.h>

#include <sstream>

namespace bindings {
namespace {

using Path = std::filesystem::path;

std::string_view view_of(const nb::bytes& bytes) {
  return {bytes.c_str(), bytes.size()};
}

/// A binary file object as a stream with no buffer. Its exceptions pass through.
class FileObject : std::streambuf, public std::iostream {
public:
  explicit FileObject(nb::handle file) : std::iostream(this), file_(file) { exceptions(badbit); }

private:
  /// Python copies what it reads or writes, so large transfers go in parts.
  static constexpr std::streamsize most_bytes = 1 << 24;

  std::streamsize xsgetn(char* target, std::streamsize count) override {
    const nb::gil_scoped_acquire gil;
    std::streamsize done = 0;
    while (done < count) {
      const auto wanted = static_cast<std::size_t>(std::min(count - done, most_bytes));
      const nb::bytes part(file_.attr("read")(wanted));
      if (part.size() == 0) break;
      done += static_cast<std::streamsize>(view_of(part).copy(target + done, wanted));
    }
    return done;
  }

  std::streamsize xsputn(const char* source, std::streamsize count) override {
    const nb::gil_scoped_acquire gil;
    for (std::streamsize done = 0; done < count;) {
      const std::streamsize part = std::min(count - done, most_bytes);
      const nb::object written =
          file_.attr("write")(nb::bytes(source + done, static_cast<std::size_t>(part)));
      done += written.is_none() ? part : nb::cast<std::streamsize>(written);
    }
    return count;
  }

  nb::handle file_;
};

/// Calls `use` with a path, or with a file object as a stream.
template <class Use>
auto with_file(nb::handle file, const Use& use) {
  if (Path path; nb::try_cast(file, path)) return use(path);
  FileObject stream(file);
  return use(stream);
}

/// A member is an Array, or the bytes of a .npy file.
void save_archive(nb::handle file, const nb::dict& members, bool compressed) {
  cr::NamedBytes encoded;
  for (const auto [name, value] : members) {
    std::ostringstream stream;
    const Array* const array = as_array(value);
    if (array != nullptr) cr::save(stream, *array);
    encoded.emplace_back(nb::cast<std::string>(name) + ".npy",
                         array != nullptr ? std::move(stream).str()
                                          : std::string(view_of(nb::bytes(value))));
  }
  with_file(file, [&](auto& target) {
    compressed ? cr::savez_compressed(target, {}, encoded) : cr::savez(target, {}, encoded);
  });
}

std::optional<Array> load(nb::handle file, const cr::Queue& queue) try {
  return with_file(file, [&](auto& source) { return cr::load(source, queue); });
} catch (const cr::ForeignDTypeError&) {
  return std::nullopt;
}

} // namespace

void bind_files(nb::module_& module) {
  // claret/_archives.py gives these their public form.
  module.def("_save_npy", [](nb::handle file, const Array& array) {
    with_file(file, [&](auto& target) { cr::save(target, array); });
  });
  module.def("_save_encoded", [](const Path& file, const nb::bytes& bytes) {
    cr::save_encoded(file, view_of(bytes));
  });
  module.def("_save_npz", save_archive);
  module.def("_load_npy", load);
  nb::class_<cr::NpzFile>(module, "_NpzFile")
      .def("__init__",
           [](cr::NpzFile* self, nb::handle file) {
             new (self) auto(with_file(file, [](auto& source) { return cr::NpzFile(source); }));
           })
      .def("names", &cr::NpzFile::names)
      .def("is_array", &cr::NpzFile::is_array)
      .def("load", &cr::NpzFile::load)
      .def("read", [](const cr::NpzFile& self, const std::string& name) {
        const std::string bytes = self.read(name);
        return nb::bytes(bytes.data(), bytes.size());
      });
}

} // namespace bindings
