#include "commands.hpp"
#include "os/files.hpp"

#include <claret/cache.hpp>

#include <fmt/format.h>

namespace cli {
namespace {

double mebibytes(std::uint64_t bytes) {
  return static_cast<double>(bytes) / (1 << 20);
}

} // namespace

void show_cache() {
  const claret::CacheInfo cache = claret::cache_info();
  if (cache.folder.empty())
    return fmt::print("The kernel cache is off; CLARET_CACHE_DIR names a folder for it.\n");
  fmt::print("folder:  {}\nentries: {}\nsize:    {:.1f} MiB of at most {:.1f}\n",
             claret::os::to_utf8(cache.folder), cache.entries, mebibytes(cache.bytes),
             mebibytes(cache.limit));
  if (!cache.problem.empty()) fmt::print("It is not used, since {}.\n", cache.problem);
}

void clear_cache() {
  const claret::CacheInfo cache = claret::cache_info();
  claret::clear_cache();
  fmt::print("Removed {} entries, {:.1f} MiB.\n", cache.entries, mebibytes(cache.bytes));
}

} // namespace cli
