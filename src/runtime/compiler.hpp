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

/// A program that Claret has written.
struct GeneratedSource {
  Title title;
  std::string text;
  std::string options;
};

/// Not thread-safe.
class Compiler {
public:
  Compiler(cl::CommandQueue queue, const DeviceInfo& device, const Timeline& timeline);

  /// Builds the programs side by side. It uses the disk cache alone, since the caller keeps each
  /// kernel under a cheaper key than its source.
  std::vector<cl::Program> build_generated(const std::vector<GeneratedSource>& sources);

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
  DiskCache disk_;
  LruCache<std::string, Binary> user_programs_;
  std::atomic<std::size_t> compiles_ = 0;
  std::atomic<std::size_t> cache_loads_ = 0;
};

} // namespace claret::runtime
