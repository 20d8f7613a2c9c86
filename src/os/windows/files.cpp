#include "os/files.hpp"

#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include <cstdlib>

// Windows has no permission bits. A new file inherits the access list of its folder, and the
// default folder of the cache is private to its user, so privacy needs no work here.

namespace claret::os {

namespace fs = std::filesystem;

std::FILE* open_file(const fs::path& path, Opening opening) {
  const int access = opening == Opening::Read ? _O_RDONLY : _O_WRONLY;
  const int creation = opening >= Opening::Create ? _O_CREAT | _O_EXCL : 0;
  const int descriptor =
      _wopen(path.c_str(), access | creation | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
  if (descriptor < 0) return nullptr;
  std::FILE* const file = _fdopen(descriptor, opening == Opening::Read ? "rb" : "wb");
  if (file == nullptr) _close(descriptor);
  return file;
}

bool sync_file(std::FILE* file) {
  return _commit(_fileno(file)) == 0;
}

/// NTFS keeps a journal of renames, and has no call for this.
void sync_folder(const fs::path& /*folder*/) {}

bool is_writable(const fs::path& path) {
  constexpr int write_access = 2;
  return _waccess(path.c_str(), write_access) == 0;
}

bool is_own(std::FILE* /*file*/) {
  return true;
}

bool is_own(const fs::path& /*path*/) {
  return true;
}

void create_private_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directory(folder, ignored);
}

fs::path path_from_environment(const char* variable) {
  const wchar_t* const value = _wgetenv(fs::path(variable).c_str());
  return value != nullptr ? value : L"";
}

fs::path cache_folder() {
  return path_from_environment("LOCALAPPDATA");
}

/// Making a link takes special rights here, so this uses the folder's short name. A volume without
/// short names gives the long one, which then goes in quotes, as drivers for Windows allow.
PlainPath::PlainPath(const fs::path& folder) : text_(to_utf8(folder)) {
  if (text_.find_first_of(" '") == std::string::npos) return;
  std::wstring name(GetShortPathNameW(folder.c_str(), nullptr, 0), L'\0');
  name.resize(GetShortPathNameW(folder.c_str(), name.data(), static_cast<DWORD>(name.size())));
  if (!name.empty()) text_ = to_utf8(name);
  if (text_.find_first_of(" '") != std::string::npos) text_ = '"' + text_ + '"';
}

} // namespace claret::os
