// Turns OpenCL C into programs, through the caches.
#pragma once

#include "runtime/cl.hpp"
#include "runtime/disk_cache.hpp"
#include "runtime/lru.hpp"
#include "runtime/signature.hpp"
#include "runtime/timeline.hpp"

#include <atomic>
#include <string>
#include <string_view>
#include <vector>

namespace claret::runtime {

/// Whether a program may depend on files. No key covers those, so it is not cached.
bool may_include(const std::string& source, const std::string& options);

struct Binary {
  cl::Program program;
  std::string log;
  /// Empty for generated programs.
  Signatures signatures;
};

/// What a program is called in a profile, and in a BuildError.
struct Title {
  std::string name;
  std::string what;
};

/// How a kernel is going to be launched.
struct KernelCall {
  std::string name;
  std::int64_t group_size;
  std::vector<std::size_t> parameter_bytes{};

  void add_buffers(std::size_t count) {
    parameter_bytes.insert(parameter_bytes.end(), count, sizeof(cl_mem));
  }
};

/// A program that Claret has written.
struct GeneratedSource {
  Title title;
  std::string text;
  std::string options;
  std::vector<KernelCall> kernels{};
};

/// Only build_user() needs the queue's lock.
class Compiler {
public:
  Compiler(cl::CommandQueue queue, const DeviceInfo& device, const Timeline& timeline);

  /// It uses the disk cache alone, since the caller keeps each kernel under a cheaper key than its
  /// source. The caller must also have put up a SignalShield.
  cl::Program build_generated(GeneratedSource source);
  bool is_cached(GeneratedSource source) const;
  std::int64_t group_limit(const cl::Program& program, const std::string& kernel) const;

  /// Oclgrind's builds and launches share one LLVM context, so it crashes if two run at once.
  bool is_thread_safe() const { return is_thread_safe_; }

  /// Counts that `what` was missing once more, and returns how often it has been on this device, as
  /// far as the disk cache remembers.
  std::int64_t count_miss(std::string_view what);

  /// Of all queues.
  static std::int64_t programs_in_process();

  Binary build_user(const Title& title, const std::string& source, const std::string& options);

  void report(Stats& stats) const;

private:
  template <class Compile>
  Binary load_or(const Title& title, const std::string& source, const std::string& options,
                 const Compile& compile);
  Binary compile(std::string_view what, const std::string& source, const std::string& options);
  /// Builds without warnings, and returns a null program if the source has an error.
  cl::Program try_compile(const char* doing, const std::string& source,
                          const std::string& options) const;
  Binary compile_generated(const GeneratedSource& source);
  void adapt(GeneratedSource& source) const;
  void make_machine_code(const cl::Program& program, const KernelCall& call) const;
  std::string key_of(const std::string& source, const std::string& options) const;
  cl::Program load(const std::string& binary, const std::string& options) const;
  std::string binary_of(const cl::Program& program) const;

  cl::CommandQueue queue_;
  cl::Context context_;
  cl::Device device_;
  const Timeline& timeline_;
  /// Everything but source and options that a binary depends on.
  std::string identity_;
  /// Whether generated programs do without the driver's header, as prototypes.hpp explains.
  bool declares_builtins_;
  /// Whether they check their loops, as loop_guard.hpp explains.
  bool guards_loops_;
  /// Whether they hide their conversions to 64 bits, as quirks.hpp explains.
  bool hides_widenings_;
  /// Whether machine code is made at the first launch, and kept by the driver, as quirks.hpp
  /// explains.
  bool compiles_at_launch_;
  bool is_thread_safe_;
  DiskCache disk_;
  std::atomic<std::int64_t> misses_ = 0;
  LruCache<std::string, Binary> user_programs_;
  std::atomic<std::size_t> compiles_ = 0;
  std::atomic<std::size_t> cache_loads_ = 0;
};

} // namespace claret::runtime
