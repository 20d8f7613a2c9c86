// Zip archives of .npy files, through libzip. An archive is built in memory, and then replaces the
// file in one step.

#include "core/error.hpp"
#include "core/shared_library.hpp"
#include "io/npy.hpp"
#include "runtime/blocking.hpp"

#include <claret/io.hpp>

#include <algorithm>
#include <list>

namespace claret {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".npy";

/// The part of libzip's C interface that is used here, in which all objects are opaque.
struct Zip {
  using Size = std::uint64_t;
  using Signed = std::int64_t;
  static constexpr int truncate = 8;
  static constexpr int read_only = 16;
  static constexpr unsigned utf8_name = 2048;
  static constexpr int stored = 0;
  static constexpr int deflated = 8;

  struct Stat {
    Size valid = 0;
    const char* name = nullptr;
    Size index = 0;
    Size size = 0;
    std::array<Size, 4> others{};
  };

  static const Zip& get() {
    static const auto* const library =
        new core::SharedLibrary("CLARET_LIBZIP", {"libzip.so.5", "libzip.so.4"});
    if (!*library) {
      core::fail<Error>(
          "npz: needs libzip; install libzip-dev, or name the file in CLARET_LIBZIP ({})",
          library->problem());
    }
    static const Zip zip{*library};
    return zip;
  }

  const core::SharedLibrary& library;
#define CLARET_ZIP(name, ...)                                                                      \
  std::add_pointer_t<__VA_ARGS__> name = library.function<__VA_ARGS__>("zip_" #name)
  CLARET_ZIP(open, void*(const char*, int, int*));
  CLARET_ZIP(open_from_source, void*(void*, int, void*));
  CLARET_ZIP(close, int(void*));
  CLARET_ZIP(discard, void(void*));
  CLARET_ZIP(strerror, const char*(void*));
  CLARET_ZIP(error_to_str, int(char*, Size, int, int));
  CLARET_ZIP(get_num_entries, Signed(void*, unsigned));
  CLARET_ZIP(stat_index, int(void*, Size, unsigned, Stat*));
  CLARET_ZIP(fopen_index, void*(void*, Size, unsigned));
  CLARET_ZIP(fread, Signed(void*, void*, Size));
  CLARET_ZIP(fclose, int(void*));
  CLARET_ZIP(file_strerror, const char*(void*));
  CLARET_ZIP(file_add, Signed(void*, const char*, void*, unsigned));
  CLARET_ZIP(set_file_compression, int(void*, Size, int, unsigned));
  CLARET_ZIP(source_buffer_create, void*(const void*, Size, int, void*));
  CLARET_ZIP(source_keep, void(void*));
  CLARET_ZIP(source_free, void(void*));
  CLARET_ZIP(source_open, int(void*));
  CLARET_ZIP(source_read, Signed(void*, void*, Size));
#undef CLARET_ZIP
};

using Handle = std::unique_ptr<void, void (*)(void*)>;

class Member : public core::Input {
public:
  Member(const fs::path& path, void* archive, const Zip::Stat& entry)
      : Input(fmt::format("load: '{}', member '{}'", path.string(), entry.name)),
        file_(Zip::get().fopen_index(archive, entry.index, 0),
              [](void* file) { Zip::get().fclose(file); }) {
    if (!file_) refuse(Zip::get().strerror(archive));
    left_ = entry.size;
  }

  /// Reaching the end is also what makes libzip compare the checksum.
  void expect_end() {
    char extra = 0;
    if (left_ > 0) refuse("it is larger than its header claims");
    if (read_some(&extra, 1) > 0) refuse("it is larger than the archive claims");
  }

private:
  std::size_t read_some(char* target, std::size_t bytes) override {
    const std::int64_t count = Zip::get().fread(file_.get(), target, bytes);
    if (count < 0) refuse(Zip::get().file_strerror(file_.get()));
    return static_cast<std::size_t>(count);
  }

  Handle file_;
};

/// A finished archive in memory.
class Built : public core::Input {
public:
  explicit Built(void* source) : Input("savez"), source_(source) {}

private:
  std::size_t read_some(char* target, std::size_t bytes) override {
    const std::int64_t count = Zip::get().source_read(source_, target, bytes);
    if (count < 0) refuse("libzip cannot read its own archive");
    return static_cast<std::size_t>(count);
  }

  void* source_;
};

std::string make_archive(const NamedArrays& arrays, int method) {
  // libzip writes nothing for an archive with no members, which is just its end record.
  if (arrays.empty()) return std::string("PK\5\6").append(18, '\0');
  const Zip& zip = Zip::get();
  const Handle memory(zip.source_buffer_create(nullptr, 0, 0, nullptr), zip.source_free);
  std::list<std::string> contents; // libzip reads them when the archive is closed
  Handle archive(memory ? zip.open_from_source(memory.get(), Zip::truncate, nullptr) : nullptr,
                 zip.discard);
  if (!archive) throw std::bad_alloc();
  zip.source_keep(memory.get());

  for (const auto& [name, array] : arrays) {
    const std::string& bytes = contents.emplace_back(io::encode_npy(array));
    void* const source = zip.source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    const bool is_text = name.find('\0') == std::string::npos;
    const std::int64_t index =
        is_text ? zip.file_add(archive.get(), (name + std::string(extension)).c_str(), source,
                               Zip::utf8_name)
                : -1;
    if (index < 0) {
      zip.source_free(source);
      core::fail<ValueError>("savez: cannot add an array named '{}': {}", name.c_str(),
                             is_text ? zip.strerror(archive.get()) : "it has a null character");
    }
    zip.set_file_compression(archive.get(), static_cast<Zip::Size>(index), method, 0);
  }
  if (zip.close(archive.get()) != 0)
    core::fail<FileError>("savez: {}", zip.strerror(archive.get()));
  std::ignore = archive.release(); // closing has freed it
  zip.source_open(memory.get());
  return Built(memory.get()).read_up_to(SIZE_MAX);
}

void write_archive(const char* name, const fs::path& path, const NamedArrays& arrays, int method) {
  const core::Caller caller(name);
  const runtime::Blocking blocking;
  core::replace_file(name, path, {make_archive(arrays, method)}, core::FileKind::Data);
}

} // namespace

void savez(const fs::path& path, const NamedArrays& arrays) {
  write_archive("savez", path, arrays, Zip::stored);
}

void savez_compressed(const fs::path& path, const NamedArrays& arrays) {
  write_archive("savez_compressed", path, arrays, Zip::deflated);
}

NamedArrays load_npz(const fs::path& path, const Queue& queue) {
  const core::Caller caller("load_npz");
  const runtime::Blocking blocking;
  core::InputFile file("load_npz", path);
  if (file.read_up_to(2) != "PK") file.refuse("it is not a .npz file");
  const Zip& zip = Zip::get();
  int code = 0;
  const Handle archive(zip.open(path.c_str(), Zip::read_only, &code), zip.discard);
  if (!archive) {
    std::array<char, 256> text{};
    zip.error_to_str(text.data(), text.size(), code, errno);
    file.refuse(fmt::format("its archive is damaged or cut short ({})", text.data()));
  }

  NamedArrays arrays;
  for (std::uint64_t index = 0; std::cmp_less(index, zip.get_num_entries(archive.get(), 0));
       ++index) {
    Zip::Stat entry;
    if (zip.stat_index(archive.get(), index, 0, &entry) != 0)
      file.refuse(zip.strerror(archive.get()));
    std::string name = entry.name;
    if (name.ends_with('/')) continue; // a folder
    Member member(path, archive.get(), entry);
    Array array = io::decode_npy(member, queue);
    member.expect_end();
    if (name.ends_with(extension)) name.resize(name.size() - extension.size());
    arrays.emplace_back(std::move(name), std::move(array));
  }
  return arrays;
}

} // namespace claret
