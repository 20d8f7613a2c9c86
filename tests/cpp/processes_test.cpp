// Exit, fork, and the disk cache that processes share.

#include "support.hpp"

namespace {

namespace fs = std::filesystem;

/// All that the child prints. It must exit with 0.
std::string run_child(const std::string& task, const std::string& environment = "") {
  // NOLINTNEXTLINE(cert-env33-c): the shell joins the two streams.
  std::FILE* const pipe = popen((environment + " '" CHILD "' 2>&1 " + task).c_str(), "r");
  std::string output;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
  EXPECT_EQ(pclose(pipe), 0) << output;
  return output;
}

std::string compute_with_cache(const fs::path& folder) {
  return run_child("compute", "CLARET_CACHE_DIR='" + folder.string() + "'");
}

/// For a child whose arrays outlive the driver, and so are left alone on purpose.
const std::string leaving = "LSAN_OPTIONS=detect_leaks=0";

TEST(processes, ExitWithWorkPendingIsQuiet) {
  EXPECT_EQ(run_child("exit", leaving), "");
  EXPECT_EQ(run_child("exit", leaving + " CLARET_CACHE_DIR= POCL_KERNEL_CACHE=0"), "");
}

TEST(processes, ABuildDuringExitIsAClearError) {
  EXPECT_TRUE(
      run_child("late", leaving).starts_with("a kernel cannot be built while the process exits"));
}

TEST(processes, AForkedChildGetsAClearError) {
  const std::string output = run_child("fork", leaving);
  EXPECT_NE(output.find("this process was forked"), std::string::npos) << output;
  EXPECT_TRUE(output.ends_with("child: 0, parent: 42\n")) << output;
}

TEST(processes, ManyCanFillOneCache) {
  const Scratch scratch;
  for (auto& output : eight_at_once([&](int) { return compute_with_cache(scratch / "cache"); })) {
    EXPECT_TRUE(output.get().starts_with("value 42,"));
  }
  EXPECT_EQ(compute_with_cache(scratch / "cache"), "value 42, compiles 0\n");
}

TEST(processes, ADamagedCacheEntryIsAMiss) {
  const Scratch scratch;
  compute_with_cache(scratch / "");
  const std::vector<std::function<void(std::string&)>> damages{
      [](std::string& bytes) { bytes.resize(bytes.size() / 2); },
      [](std::string& bytes) { bytes[bytes.size() / 2] ^= 1; },
      [](std::string& bytes) { bytes.clear(); },
  };
  for (const auto& damage : damages) {
    for (const fs::directory_entry& entry : fs::directory_iterator(scratch / "")) {
      std::string bytes = read_bytes(entry);
      damage(bytes);
      scratch.write(entry.path().filename(), bytes);
    }
    EXPECT_EQ(compute_with_cache(scratch / ""), "value 42, compiles 2\n");
  }
}

TEST(processes, ACacheThatOthersCanWriteIsNotUsed) {
  const Scratch scratch;
  compute_with_cache(scratch / "cache");
  fs::permissions(scratch / "cache", fs::perms::others_write, fs::perm_options::add);
  const std::string output = compute_with_cache(scratch / "cache");
  EXPECT_NE(output.find("is not used, since other users can write to it"), std::string::npos);
  EXPECT_TRUE(output.ends_with("value 42, compiles 2\n")) << output;
}

TEST(processes, LimitsComeFromTheEnvironment) {
  EXPECT_TRUE(run_child("compute", "CLARET_MEMORY_LIMIT=0.5KiB").starts_with("value 42"));
  EXPECT_NE(run_child("compute || true", "CLARET_MEMORY_LIMIT=100").find("of 100 in use"),
            std::string::npos);
  EXPECT_EQ(run_child("compute || true", "CLARET_CACHE_LIMIT=lots"),
            "CLARET_CACHE_LIMIT: 'lots' is not a size such as 512M or 2G\n");
}

TEST(processes, ACacheThatCannotBeWrittenIsNoError) {
  const Scratch scratch;
  EXPECT_EQ(compute_with_cache(scratch.write("file", "") / "cache"), "value 42, compiles 2\n");
  fs::create_directory(scratch / "read-only");
  fs::permissions(scratch / "read-only", fs::perms::owner_read | fs::perms::owner_exec);
  EXPECT_EQ(compute_with_cache(scratch / "read-only"), "value 42, compiles 2\n");
}

} // namespace
