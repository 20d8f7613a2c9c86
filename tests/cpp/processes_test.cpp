// Threads, exit, fork, and the disk cache that processes share.

#include "support.hpp"

#include <future>

namespace {

namespace fs = std::filesystem;

/// All that the child prints. It must exit with 0.
std::string run_child(const std::string& task, const std::string& environment = "") {
  // NOLINTNEXTLINE(cert-env33-c): the shell joins the two streams.
  std::FILE* const pipe = popen((environment + " '" CHILD "' " + task + " 2>&1").c_str(), "r");
  std::string output;
  for (int c = std::fgetc(pipe); c != EOF; c = std::fgetc(pipe)) output += static_cast<char>(c);
  EXPECT_EQ(pclose(pipe), 0) << output;
  return output;
}

std::string compute_with_cache(const fs::path& folder) {
  return run_child("compute", "CLARET_CACHE_DIR='" + folder.string() + "'");
}

template <class Task>
auto eight_at_once(const Task& task) {
  std::vector<std::future<decltype(task(0))>> futures;
  futures.reserve(8);
  for (int k = 0; k < 8; ++k) futures.push_back(std::async(std::launch::async, task, k));
  return futures;
}

TEST(processes, ThreadsShareAPendingArray) {
  for (int round = 0; round < 20; ++round) {
    const Array s = cr::arange(100) + 1;
    int k = 0;
    for (auto& total :
         eight_at_once([&](int own) { return cr::sum(s * own).item<std::int64_t>(); })) {
      EXPECT_EQ(total.get(), 5050 * k++);
    }
  }
}

TEST(processes, ThreadsShareAKernel) {
  const cr::Kernel add =
      cr::Program("kernel void f(global int* p, int n) { *p += n; }").kernel("f");
  const auto count_in_steps_of = [&](int step) {
    const Array total = cr::to_device({0});
    for (int round = 0; round < 200; ++round) add.task(total, step);
    return total.item<int>();
  };
  int k = 0;
  for (auto& total : eight_at_once(count_in_steps_of)) EXPECT_EQ(total.get(), 200 * k++);
}

TEST(processes, ExitWithWorkPendingIsQuiet) {
  EXPECT_EQ(run_child("exit"), "");
  EXPECT_EQ(run_child("exit", "CLARET_CACHE_DIR= POCL_KERNEL_CACHE=0"), "");
}

TEST(processes, ABuildDuringExitIsAClearError) {
  EXPECT_TRUE(run_child("late").starts_with("a kernel cannot be built while the process exits"));
}

TEST(processes, AForkedChildGetsAClearError) {
  const std::string output = run_child("fork");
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

TEST(processes, ACacheThatCannotBeWrittenIsNoError) {
  const Scratch scratch;
  EXPECT_EQ(compute_with_cache(scratch.write("file", "") / "cache"), "value 42, compiles 2\n");
  fs::create_directory(scratch / "read-only");
  fs::permissions(scratch / "read-only", fs::perms::owner_read | fs::perms::owner_exec);
  EXPECT_EQ(compute_with_cache(scratch / "read-only"), "value 42, compiles 2\n");
}

} // namespace
