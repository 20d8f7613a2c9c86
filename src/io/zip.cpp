#include "io/zip.hpp"

#include "core/error.hpp"
#include "core/libraries.hpp"
#include "os/libraries.hpp"

#ifdef CLARET_WITH_LIBZIP
#include <zip.h>
#endif

#include <cerrno>
#include <utility>

namespace claret::io {

void ZipReader::Member::expect_end() {
  char extra = 0;
  if (left_ > 0) refuse("it is larger than its header claims");
  // Reaching the end is also what makes libzip compare the checksum.
  if (read_some(&extra, 1) > 0) refuse("it is larger than the archive claims");
}

#ifdef CLARET_WITH_LIBZIP

namespace {

/// The functions of libzip that are used here.
struct Libzip {
  static const Libzip& get() {
    static const auto* const library = new core::SharedLibrary(
        "CLARET_LIBZIP", core::bundled_libraries().libzip, os::libzip_package().files);
    if (!*library) {
      core::fail<Error>("npz: needs libzip; install {}, or name the file in CLARET_LIBZIP ({})",
                        os::libzip_package().remedy, library->problem());
    }
    static const Libzip functions{*library};
    return functions;
  }

  const core::SharedLibrary& library;
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name of a member.
#define CLARET_ZIP(name)                                                                           \
  decltype(&::zip_##name) name = library.function<decltype(::zip_##name)>("zip_" #name)
  // NOLINTEND(bugprone-macro-parentheses)
  CLARET_ZIP(close);
  CLARET_ZIP(discard);
  CLARET_ZIP(error_fini);
  CLARET_ZIP(error_init_with_code);
  CLARET_ZIP(error_strerror);
  CLARET_ZIP(fclose);
  CLARET_ZIP(file_add);
  CLARET_ZIP(file_strerror);
  CLARET_ZIP(fopen_index);
  CLARET_ZIP(fread);
  CLARET_ZIP(get_name);
  CLARET_ZIP(get_num_entries);
  CLARET_ZIP(open);
  CLARET_ZIP(open_from_source);
  CLARET_ZIP(set_file_compression);
  CLARET_ZIP(source_buffer_create);
  CLARET_ZIP(source_free);
  CLARET_ZIP(source_keep);
  CLARET_ZIP(source_open);
  CLARET_ZIP(source_read);
  CLARET_ZIP(stat_index);
  CLARET_ZIP(strerror);
#undef CLARET_ZIP
};

class OpenMember : public ZipReader::Member {
public:
  OpenMember(std::string context, zip_t* archive, zip_uint64_t index)
      : Member(std::move(context)),
        file_(Libzip::get().fopen_index(archive, index, 0), Libzip::get().fclose) {
    zip_stat_t facts{};
    if (!file_ || Libzip::get().stat_index(archive, index, 0, &facts) != 0)
      refuse(Libzip::get().strerror(archive));
    left_ = facts.size;
  }

private:
  std::size_t read_some(char* target, std::size_t bytes) override {
    const zip_int64_t count = Libzip::get().fread(file_.get(), target, bytes);
    if (count < 0) refuse(Libzip::get().file_strerror(file_.get()));
    return static_cast<std::size_t>(count);
  }

  std::unique_ptr<zip_file_t, decltype(Libzip::fclose)> file_;
};

/// A finished archive in memory.
class BuiltArchive : public core::Input {
public:
  explicit BuiltArchive(zip_source_t* source) : Input("savez"), source_(source) {}

private:
  std::size_t read_some(char* target, std::size_t bytes) override {
    const zip_int64_t count = Libzip::get().source_read(source_, target, bytes);
    if (count < 0) refuse("libzip cannot read its own archive");
    return static_cast<std::size_t>(count);
  }

  zip_source_t* source_;
};

[[noreturn]] void refuse_damage(const core::Input& source, zip_error_t& error) {
  const std::string reason = Libzip::get().error_strerror(&error);
  Libzip::get().error_fini(&error);
  source.refuse(fmt::format("its archive is damaged or cut short ({})", reason));
}

} // namespace

std::string make_zip(const NamedBytes& members, Compression compression) {
  // libzip writes nothing for an archive with no members, which is just its end record.
  if (members.empty()) return std::string("PK\5\6").append(18, '\0');
  const Libzip& libzip = Libzip::get();
  const std::unique_ptr<zip_source_t, decltype(Libzip::source_free)> memory(
      libzip.source_buffer_create(nullptr, 0, 0, nullptr), libzip.source_free);
  std::unique_ptr<zip_t, decltype(Libzip::discard)> archive(
      memory ? libzip.open_from_source(memory.get(), ZIP_TRUNCATE, nullptr) : nullptr,
      libzip.discard);
  if (!archive) throw std::bad_alloc();
  libzip.source_keep(memory.get());

  for (const auto& [name, bytes] : members) {
    zip_source_t* const source =
        libzip.source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    const bool is_text = name.find('\0') == std::string::npos;
    const zip_int64_t index =
        is_text ? libzip.file_add(archive.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0) {
      libzip.source_free(source);
      core::fail<ValueError>("savez: cannot add a member named '{}': {}", name.c_str(),
                             is_text ? libzip.strerror(archive.get()) : "it has a null character");
    }
    libzip.set_file_compression(archive.get(), static_cast<zip_uint64_t>(index),
                                compression == Compression::Stored ? ZIP_CM_STORE : ZIP_CM_DEFLATE,
                                0);
  }
  if (libzip.close(archive.get()) != 0)
    core::fail<FileError>("savez: {}", libzip.strerror(archive.get()));
  std::ignore = archive.release(); // closing has freed it
  libzip.source_open(memory.get());
  return BuiltArchive(memory.get()).read_up_to(SIZE_MAX);
}

ZipReader::ZipReader(const std::filesystem::path& path)
    : context_(fmt::format("load: '{}'", os::to_utf8(path))) {
  core::InputFile file("load", path);
  if (file.read_up_to(2) != "PK") file.refuse("it is not a .npz file");
  const Libzip& libzip = Libzip::get();
  int code = 0;
  zip_t* const archive = libzip.open(os::to_utf8(path).c_str(), ZIP_RDONLY, &code);
  if (archive == nullptr) {
    zip_error_t error;
    libzip.error_init_with_code(&error, code);
    refuse_damage(file, error);
  }
  archive_.reset(archive, libzip.discard);
  list_names(file);
}

ZipReader::ZipReader(std::istream& stream) : context_("load: the archive") {
  core::InputStream input("load", stream);
  const auto bytes = std::make_shared<std::string>(input.read_up_to(SIZE_MAX));
  if (!bytes->starts_with("PK")) input.refuse("it is not a .npz file");
  const Libzip& libzip = Libzip::get();
  zip_source_t* const source =
      libzip.source_buffer_create(bytes->data(), bytes->size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  zip_error_t error;
  libzip.error_init_with_code(&error, ZIP_ER_OK);
  zip_t* const archive = libzip.open_from_source(source, ZIP_RDONLY, &error);
  if (archive == nullptr) {
    libzip.source_free(source);
    refuse_damage(input, error);
  }
  // The archive reads the bytes where they are, so it keeps them.
  archive_.reset(archive, [bytes](zip_t* opened) { Libzip::get().discard(opened); });
  list_names(input);
}

void ZipReader::list_names(const core::Input& source) {
  const Libzip& libzip = Libzip::get();
  while (std::cmp_less(names_.size(), libzip.get_num_entries(archive_.get(), 0))) {
    const char* const name = libzip.get_name(archive_.get(), names_.size(), 0);
    if (name == nullptr) source.refuse(libzip.strerror(archive_.get()));
    names_.emplace_back(name);
  }
}

std::unique_ptr<ZipReader::Member> ZipReader::open(std::size_t index) const {
  return std::make_unique<OpenMember>(fmt::format("{}, member '{}'", context_, names_[index]),
                                      archive_.get(), index);
}

#else

namespace {

[[noreturn]] void refuse_without_libzip() {
  core::fail<Error>("npz: needs libzip; install {}, and build Claret again",
                    os::libzip_package().remedy);
}

} // namespace

std::string make_zip(const NamedBytes& /*members*/, Compression /*compression*/) {
  refuse_without_libzip();
}

ZipReader::ZipReader(const std::filesystem::path& /*path*/) {
  refuse_without_libzip();
}

ZipReader::ZipReader(std::istream& /*stream*/) {
  refuse_without_libzip();
}

std::unique_ptr<ZipReader::Member> ZipReader::open(std::size_t /*index*/) const {
  refuse_without_libzip();
}

#endif

} // namespace claret::io
