// Builds Claret's own programs, either while a call waits or on a thread in the background.
#pragma once

#include "runtime/compiler.hpp"
#include "runtime/process.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <span>

namespace claret::runtime {

/// One program, from the first wish for it until it is built.
struct Build {
  enum class State : std::uint8_t { Cold, Queued, Running, Ready, Failed };

  // Its owner sets these before it asks for the build.

  Title title;
  std::string options;
  /// Writes the source for work-groups of a size. It may be called on any thread.
  std::function<std::string(std::int64_t)> write;
  /// A kernel's own limit is known only once it is built. If the kernels can do with smaller
  /// groups, this is halved until the first of them allows it.
  std::atomic<std::int64_t> group_size = 1;
  bool can_shrink = false;
  /// Those that are known to be wanted.
  std::vector<KernelCall> kernels{};

  std::atomic<State> state = State::Cold;
  /// These are valid once it is Ready, or has Failed.
  cl::Program program{};
  std::exception_ptr error{};

  /// The microseconds that it would have saved so far, and in how many runs. Only the owner looks.
  double loss = 0;
  std::size_t runs = 0;
  /// Whether another thread may have been asked to build it. Only the owner looks at this too.
  bool is_sealed = false;

  bool is_ready() const { return state == State::Ready; }
  bool has_failed() const { return state == State::Failed; }
  /// Its error, or null unless it has failed. It can then be tried again.
  std::exception_ptr take_failure();
};

using BuildPtr = std::shared_ptr<Build>;

/// Thread-safe. A build that fails keeps its error, and no call here throws that.
class Builder {
public:
  explicit Builder(Compiler& compiler);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder();

  /// Has it built in the background, if it is Cold.
  void request(const BuildPtr& build);

  /// Builds them side by side, and waits for any that the background has begun.
  void finish(std::span<const BuildPtr> builds);

  /// Builds one program, and throws its error.
  cl::Program build_now(GeneratedSource source);

  /// Is finish() for a list of any length. An interrupt ends it between two builds, with
  /// Interrupted.
  void finish_unless_interrupted(std::span<const BuildPtr> builds);

  /// Whether it can be had from the disk cache, and so much sooner than from its source.
  bool is_cached(const Build& build) const;

  /// The programs that all queues have made, or are waiting to have made in the background.
  static std::int64_t programs_promised();

private:
  std::size_t threads() const;
  void work_in_background();
  /// Drops the builds that have not begun, and waits for the one that has.
  void stop();
  bool claim(Build& build);
  void run(Build& build);

  Compiler& compiler_;
  /// It guards the rest, and the start and end of every build.
  std::mutex mutex_;
  std::condition_variable has_ended_one_;
  std::deque<BuildPtr> queued_;
  /// The thread lives only while there is work.
  std::future<void> thread_;
  bool is_working_ = false;
  DrainAtExit drain_;
};

} // namespace claret::runtime
