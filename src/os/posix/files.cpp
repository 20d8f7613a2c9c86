#include "os/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <random>

namespace claret::os {
namespace {

namespace fs = std::filesystem;

bool only_ours(const struct stat& facts) {
  return facts.st_uid == geteuid() && (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

} // namespace

std::FILE* open_file(const fs::path& path, Opening opening) {
  const int access = opening == Opening::Read ? O_RDONLY : O_WRONLY;
  const int creation = opening >= Opening::Create ? O_CREAT | O_EXCL : 0;
  const int descriptor = open(path.c_str(), access | creation | O_CLOEXEC,
                              opening == Opening::CreatePrivate ? 0600 : 0666);
  if (descriptor < 0) return nullptr;
  std::FILE* const file = fdopen(descriptor, opening == Opening::Read ? "rb" : "wb");
  if (file == nullptr) close(descriptor);
  return file;
}

bool sync_file(std::FILE* file) {
  return fsync(fileno(file)) == 0;
}

void sync_folder(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

bool is_writable(const fs::path& path) {
  return access(path.c_str(), W_OK) == 0;
}

bool is_own(std::FILE* file) {
  struct stat facts {};
  return fstat(fileno(file), &facts) == 0 && only_ours(facts);
}

bool is_own(const fs::path& path) {
  struct stat facts {};
  return stat(path.c_str(), &facts) == 0 && only_ours(facts);
}

void create_private_folder(const fs::path& folder) {
  mkdir(folder.c_str(), S_IRWXU);
}

fs::path path_from_environment(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr ? value : "";
}

fs::path cache_folder() {
  if (fs::path chosen = path_from_environment("XDG_CACHE_HOME"); !chosen.empty()) return chosen;
  const fs::path home = path_from_environment("HOME");
  if (home.empty()) return {};
#ifdef __APPLE__
  return home / "Library/Caches";
#else
  return home / ".cache";
#endif
}

PlainPath::PlainPath(const fs::path& folder) : text_(folder.string()) {
  if (text_.find_first_of(" \t\n\"'\\") == std::string::npos) return;
  // The folder that TMPDIR names might have spaces of its own.
  std::random_device entropy;
  const std::string link = "/tmp/claret-" + std::to_string(entropy()) + std::to_string(entropy());
  std::error_code error;
  fs::create_directory_symlink(fs::absolute(folder), link, error);
  if (!error) link_ = text_ = link;
}

} // namespace claret::os
