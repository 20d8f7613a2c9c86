// An in-order command queue with the memory, programs and counters that go with it.
#pragma once

#include "runtime/backlog.hpp"
#include "runtime/builder.hpp"
#include "runtime/loop_guard.hpp"
#include "runtime/pool.hpp"
#include "runtime/process.hpp"
#include "runtime/side_queue.hpp"
#include "runtime/timeline.hpp"
#include "runtime/transfer.hpp"
#include "runtime/zeroing.hpp"

#include <claret/event.hpp>

#include <array>
#include <bit>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>

namespace claret::runtime {

/// A new context on the device, and a profiling queue in it.
QueueInContext make_command_queue(const Device& device);

struct WorkSize {
  cl::NDRange global;
  cl::NDRange local;
  cl::NDRange offset;
  double work = Backlog::unknown;
};

/// Launches that have been put off, so that they can be made together.
class HeldLaunches {
public:
  /// Enqueues them. If it throws, they are still held.
  virtual void release() = 0;

protected:
  ~HeldLaunches() = default;
};

/// Not thread-safe, except for finish(): its owner locks around it.
class Stream {
public:
  Stream(QueueInContext queue, const DeviceInfo& device, std::int64_t memory_limit, bool staged);

  /// Whoever enqueues on it must tell the backlog, which lend_queue() does.
  const cl::CommandQueue& queue();
  const cl::CommandQueue& lend_queue();
  Backlog& backlog() { return backlog_; }
  const cl::Context& context() const { return context_; }
  Pool& pool() { return pool_; }
  Compiler& compiler() { return compiler_; }
  Builder& builder() { return builder_; }
  Transfers& transfers();
  /// For a caller that starts no transfer, and so need not release the held launches.
  Transfers& idle_transfers() { return transfers_; }
  /// It is made on first use.
  SideQueue& side_queue();

  const Timeline& timeline() const { return timeline_; }

  /// The most work-items that a one-dimensional work-group of this kernel may have.
  std::int64_t work_group_limit(const cl::Kernel& kernel) const;

  /// Launches a kernel whose arguments are set. `name` is for errors. `describe()` gives its
  /// Activity, and is called only for a profile.
  template <class Describe>
  void launch(std::string_view name, const cl::Kernel& kernel, const WorkSize& size,
              const Describe& describe, cl::Event* done = nullptr) {
    if (!profiling()) return enqueue(name, kernel, size, done);
    const Activity activity = describe();
    cl::Event event;
    enqueue(name, kernel, size, &event);
    timeline_.record(activity, event);
    if (done != nullptr) *done = std::move(event);
  }

  /// The same for a kernel of Compiler::build_generated().
  template <class Describe>
  void launch_generated(std::string_view name, const cl::Kernel& kernel, const WorkSize& size,
                        const Describe& describe) {
    if (loop_guard_) loop_guard_->attach(kernel);
    launch(name, kernel, size, describe);
    if (loop_guard_) loop_guard_->check(name);
  }

  /// Around a call of another library, which counts as one launch.
  cl::Event begin_foreign() { return profiling() ? marker() : cl::Event(); }
  void end_foreign(const cl::Event& before, const Activity& activity) {
    ++launches_;
    if (before() != nullptr) timeline_.record(activity, marker(), before);
  }

  /// From now on, whatever else goes on the queue first releases these.
  void hold(HeldLaunches* launches) { held_ = launches; }
  void release_held();
  /// The same for a holder at an earlier point on the way to the queue, whose launches may pass to
  /// the other. These are the later launches, but have to be released first.
  void hold_earlier(HeldLaunches* launches) { held_earlier_ = launches; }
  void release_earlier() {
    if (held_earlier_ != nullptr) held_earlier_->release();
  }

  /// Waits now, if the host would be too far ahead of the device within this many commands.
  void make_room_for(std::size_t commands);

  /// How many small launches have followed each other, held or not. Any other command ends the run,
  /// so whoever makes a small launch has to say that it has not.
  int small_run() const { return small_run_; }
  void continue_small_run(int length) { small_run_ = longer_run(length); }
  /// It goes round, but never back to 0.
  static int longer_run(int length) { return length % INT16_MAX + 1; }

  /// Makes sure that the device starts on all launches so far. Small ones may otherwise be held
  /// back until a few more have followed, or until something waits.
  void flush();

  void copy(cl_mem source, cl_mem target, std::int64_t bytes);
  void zero(cl_mem target, std::int64_t bytes);
  /// Ends a mapping. If the driver refuses, whatever goes on the queue next tries again first,
  /// since the device does not see what the host wrote until then.
  void unmap(const cl::Buffer& buffer, void* memory);

  /// It lives as long as the stream, since PoCL reads a sampler only when its kernel starts.
  cl_sampler sampler(bool normalized, cl_addressing_mode address, cl_filter_mode filter);

  /// Holds later commands back until these events complete.
  void wait_for(const std::vector<Event>& events);
  cl::Event marker();
  /// For a call that has changed an array, and so must not fail: null if it had to wait instead.
  cl::Event marker_or_wait();
  /// Waits for all that has been enqueued, which leaves out any held launches.
  void finish();
  /// The same for a destructor: it neither throws nor can be interrupted.
  void finish_quietly() const { queue_.finish(); }

  void count_written(std::int64_t bytes) { bytes_written_ += static_cast<std::size_t>(bytes); }
  void count_interpreted() { ++interpreted_; }
  Stats stats();

private:
  void enqueue(std::string_view name, const cl::Kernel& kernel, const WorkSize& size,
               cl::Event* done);
  void limit_work_in_flight();

  cl::Context context_;
  std::map<std::tuple<bool, cl_addressing_mode, cl_filter_mode>, cl::Sampler> samplers_;
  cl::CommandQueue queue_;
  Backlog backlog_;
  Timeline timeline_;
  Pool pool_;
  Compiler compiler_;
  Builder builder_;
  Transfers transfers_;
  std::function<std::unique_ptr<SideQueue>()> make_side_queue_;
  std::unique_ptr<SideQueue> side_queue_;
  Zeroing zeroing_;
  std::optional<LoopGuard> loop_guard_;
  HeldLaunches* held_ = nullptr;
  HeldLaunches* held_earlier_ = nullptr;
  std::vector<std::pair<cl::Buffer, void*>> refused_unmaps_;
  double unflushed_work_ = 0;
  int small_run_ = 0;
  std::size_t launches_ = 0;
  std::size_t interpreted_ = 0;
  std::size_t bytes_written_ = 0;
  std::size_t commands_since_milestone_ = 0;
  cl::Event milestone_;
  DrainAtExit drain_;
};

} // namespace claret::runtime
