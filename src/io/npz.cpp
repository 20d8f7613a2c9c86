// Zip archives of .npy files. An archive is built in memory, and then replaces the file in one
// step.

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/npy.hpp"
#include "io/npy_header.hpp"
#include "io/zip.hpp"
#include "runtime/blocking.hpp"

#include <claret/io.hpp>

#include <map>
#include <mutex>

namespace claret {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view npy_extension = ".npy";

/// The target is a path or a stream.
template <class Target>
void write_archive(const char* name, Target& target, const NamedArrays& arrays,
                   const NamedBytes& others, io::Compression compression) {
  const core::Caller caller(name);
  const runtime::Blocking blocking;
  NamedBytes members;
  for (const auto& [stem, array] : arrays)
    members.emplace_back(stem + std::string(npy_extension), io::encode_npy(array));
  members.insert(members.end(), others.begin(), others.end());
  const std::string bytes = io::make_zip(members, compression);
  if constexpr (std::same_as<Target, std::ostream>) {
    core::write_stream(name, target, bytes);
  } else {
    core::replace_file(name, target, {bytes}, core::FileKind::Data);
  }
}

std::string stem_of(const std::string& name) {
  return name.substr(0, name.size() - (name.ends_with(npy_extension) ? npy_extension.size() : 0));
}

/// Whether a member is a .npy file, or by its name should be one. The archiver of macOS keeps other
/// data under the same names in a folder of its own.
bool is_npy(const io::ZipReader& zip, std::size_t index) {
  const std::string& name = zip.names()[index];
  if (name.ends_with('/') || name.starts_with("__MACOSX/")) return false;
  return name.ends_with(npy_extension) || zip.open(index)->read_up_to(6) == "\x93NUMPY";
}

Array load_member(const io::ZipReader& zip, std::size_t index, const Queue& queue) {
  const auto member = zip.open(index);
  Array array = io::decode_npy(*member, queue);
  member->expect_end();
  return array;
}

} // namespace

struct detail::NpzState {
  explicit NpzState(io::ZipReader opened) : zip(std::move(opened)) {
    for (std::size_t index = 0; index < zip.names().size(); ++index) {
      const std::string name = core::valid_utf8(zip.names()[index]);
      if (name.ends_with('/')) continue; // a folder
      names.push_back(stem_of(name));
      indices[name] = indices[names.back()] = index;
    }
  }

  std::size_t index_of(const std::string& name) const {
    const auto found = indices.find(name);
    if (found == indices.end())
      core::fail<ValueError>("load: the archive has no member '{}'", name);
    return found->second;
  }

  io::ZipReader zip;
  std::vector<std::string> names;
  std::map<std::string, std::size_t> indices;
  std::mutex mutex;
};

void savez(const fs::path& path, const NamedArrays& arrays, const NamedBytes& others) {
  write_archive("savez", path, arrays, others, io::Compression::Stored);
}

void savez(std::ostream& stream, const NamedArrays& arrays, const NamedBytes& others) {
  write_archive("savez", stream, arrays, others, io::Compression::Stored);
}

void savez_compressed(std::ostream& stream, const NamedArrays& arrays, const NamedBytes& others) {
  write_archive("savez_compressed", stream, arrays, others, io::Compression::Deflated);
}

void savez_compressed(const fs::path& path, const NamedArrays& arrays, const NamedBytes& others) {
  write_archive("savez_compressed", path, arrays, others, io::Compression::Deflated);
}

NamedArrays load_npz(const fs::path& path, const Queue& queue) {
  const core::Caller caller("load_npz");
  const runtime::Blocking blocking;
  const io::ZipReader zip(path);
  NamedArrays arrays;
  for (std::size_t index = 0; index < zip.names().size(); ++index) {
    if (is_npy(zip, index))
      arrays.emplace_back(stem_of(zip.names()[index]), load_member(zip, index, queue));
  }
  return arrays;
}

NpzFile::NpzFile(const fs::path& path)
    : state_(std::make_shared<detail::NpzState>(io::ZipReader(path))) {}

NpzFile::NpzFile(std::istream& stream)
    : state_(std::make_shared<detail::NpzState>(io::ZipReader(stream))) {}

const std::vector<std::string>& NpzFile::names() const {
  return state_->names;
}

bool NpzFile::is_array(const std::string& name) const {
  const runtime::Blocking blocking;
  const std::lock_guard lock(state_->mutex);
  const std::size_t index = state_->index_of(name);
  if (!is_npy(state_->zip, index)) return false;
  try {
    io::read_npy_header(*state_->zip.open(index));
    return true;
  } catch (const ForeignDTypeError&) {
    return false;
  }
}

Array NpzFile::load(const std::string& name, const Queue& queue) const {
  const core::Caller caller("load");
  const runtime::Blocking blocking;
  const std::lock_guard lock(state_->mutex);
  return load_member(state_->zip, state_->index_of(name), queue);
}

std::string NpzFile::read(const std::string& name) const {
  const runtime::Blocking blocking;
  const std::lock_guard lock(state_->mutex);
  const auto member = state_->zip.open(state_->index_of(name));
  std::string bytes = member->read(member->left());
  member->expect_end();
  return bytes;
}

} // namespace claret
