// The disk cache: its bound, its privacy, and writers that fail.

#include "runtime/disk_cache.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

namespace claret::runtime {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

class disk_cache : public testing::Test {
protected:
  disk_cache() {
    setenv("CLARET_CACHE_DIR", folder.c_str(), 1);
    setenv("CLARET_CACHE_LIMIT", "35K", 1);
  }
  ~disk_cache() override {
    fs::remove_all(folder);
    unsetenv("CLARET_CACHE_DIR");
    unsetenv("CLARET_CACHE_LIMIT");
  }

  void let_time_pass() const {
    for (const auto& file : fs::directory_iterator(folder))
      fs::last_write_time(file, file.last_write_time() - 2h);
  }

  const fs::path folder = fs::temp_directory_path() / ("claret-cache-" + std::to_string(getpid()));
  const DiskCache::Fields entry{std::string(10'000, 'x')};
};

TEST_F(disk_cache, ForgetsWhatWasUsedLongestAgo) {
  const DiskCache cache;
  for (const char* key : {"a", "b", "c"}) {
    cache.store(key, entry);
    let_time_pass();
  }
  std::ofstream(folder / "notes.txt") << "not the cache's";
  EXPECT_EQ(cache.load("a"), entry);
  cache.store("d", entry);
  EXPECT_LE(cache.info().bytes, 35U << 10);
  EXPECT_TRUE(cache.load("a") && !cache.load("b") && cache.load("c") && cache.load("d"));
  EXPECT_TRUE(fs::exists(folder / "notes.txt"));
}

TEST_F(disk_cache, IsPrivateAndTrustsOnlyItself) {
  const DiskCache cache;
  cache.store("a", entry);
  const fs::path file = *fs::directory_iterator(folder);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  for (const fs::path& path : {folder, file}) {
    fs::permissions(path, fs::perms::group_write, fs::perm_options::add);
    EXPECT_FALSE(cache.load("a")) << path;
    fs::permissions(path, fs::perms::group_write, fs::perm_options::remove);
    EXPECT_TRUE(cache.load("a")) << path;
  }
  const bool gave_it_away = chown(file.c_str(), geteuid() + 1, getegid()) == 0; // only root can
  EXPECT_NE(cache.load("a").has_value(), gave_it_away);
}

TEST_F(disk_cache, SurvivesAFullDiskAndAKilledWriter) {
  const DiskCache cache;
  cache.store("a", entry);
  const auto store_without_room = [&](void (*on_signal)(int)) {
    const rlimit room{5000, 5000};
    const rlimit none{0, 0};
    setrlimit(RLIMIT_FSIZE, &room);
    setrlimit(RLIMIT_CORE, &none);
    std::signal(SIGXFSZ, on_signal);
    cache.store("a", {std::string(9000, 'y')});
    _exit(0);
  };
  EXPECT_EXIT(store_without_room(SIG_IGN), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(store_without_room(SIG_DFL), testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(cache.load("a"), entry);

  const auto files = [&] { return std::distance(fs::directory_iterator(folder), {}); };
  EXPECT_EQ(files(), 2); // with the killed writer's draft
  let_time_pass();
  cache.store("a", entry);
  EXPECT_EQ(files(), 1);
}

} // namespace
} // namespace claret::runtime
