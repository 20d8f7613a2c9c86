// Everything that belongs to one Queue.
#pragma once

#include "graph/storage.hpp"
#include "plan/reason.hpp"
#include "plan/traits.hpp"
#include "plan/tuning.hpp"
#include "runtime/blocking.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

namespace claret::runtime {
class Stream;
struct Build;
} // namespace claret::runtime

namespace claret::execute {
class Batcher;
class Interpreter;
class KernelCache;
class PlanCache;
class Slicer;
class Stager;
class TapeWriter;
class Tiers;
} // namespace claret::execute

namespace claret::detail {

/// One lock guards the stream and the whole graph, including the dropping of any NodePtr. Every
/// function in execute/ expects it to be held. Callers release it before they wait for the device.
///
/// While compile() records a function, that function's arrays belong to a stand-in for the real
/// engine. A stand-in has a graph of its own, shares the real one's lock and caches, and has a tape
/// in place of a stream.
class Engine {
public:
  using Lock = runtime::Lock;

  /// Works on `queue`, or if that is null on a new one in a context of its own.
  Engine(const Device& device, cl_command_queue queue, const QueueOptions& options);
  /// Makes a stand-in.
  explicit Engine(std::shared_ptr<Engine> original);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  Lock lock();
  /// Waits for some builds without the lock, which this thread must hold just once.
  void finish_unlocked(std::span<const std::shared_ptr<runtime::Build>> builds);

  const Device& device() const { return device_; }
  const plan::Traits& traits() const { return traits_; }
  /// It throws for a stand-in.
  runtime::Stream& stream();
  execute::Batcher& batcher() { return *batcher_; }
  execute::Slicer& slicer() { return *slicer_; }
  execute::Stager& stager() { return *real().stager_; }
  execute::KernelCache& kernels() { return *real().kernels_; }
  execute::Interpreter& interpreter() { return *real().interpreter_; }
  execute::Tiers& tiers() { return *real().tiers_; }
  execute::PlanCache& plans() { return *real().plans_; }

  /// The engine that this one stands in for, or null.
  const std::shared_ptr<Engine>& original() const { return original_; }
  Engine& real() { return original_ ? *original_ : *this; }
  /// Throws for a stand-in, whose arrays have no items.
  void require_items(const char* name) const;

  /// A number that no earlier walk or evaluation of the graph had.
  std::uint64_t next_serial() { return ++serial_; }

  /// This queue's one T, for the caches of the layers above. It is made on first use.
  template <class T>
  T& cache() {
    std::shared_ptr<void>& entry = real().caches_[typeid(T)];
    if (!entry) entry = std::make_shared<T>();
    return *static_cast<T*>(entry.get());
  }

  /// Where the commands of a stand-in go, until its recording ends.
  execute::TapeWriter* tape = nullptr;
  /// Stored nodes whose arrays have gone while pending values still read them.
  std::vector<std::weak_ptr<graph::Node>> orphans;
  /// An upper bound on the bytes of those that have been added since their readers were evaluated.
  std::int64_t orphaned_bytes = 0;
  /// Set by the ops while there are uncounted selections, whose sources no walk of the graph can
  /// tell from arrays. It counts those that alone keep buffers alive, if these exceed an allowance.
  void (*release_selections)(Engine&, std::int64_t allowance) = nullptr;
  /// The bytes of all the nodes that have got a buffer of their own, whether they live or not.
  std::int64_t stored_bytes = 0;
  /// What has happened since the nodes of a graph were last counted exactly.
  struct {
    std::int64_t ops = 0;
    bool has_new_orphans = false;
  } since_census;
  /// The storages that have got a new value since eval_all() last ran.
  graph::Link changed;
  /// The one storage of each buffer that outside code has seen.
  std::map<cl_mem, std::weak_ptr<graph::Storage>> exposed;

private:
  std::shared_ptr<Engine> original_;
  Device device_;
  plan::Traits traits_;
  std::recursive_mutex mutex_;
  std::unique_ptr<runtime::Stream> stream_;
  std::unique_ptr<execute::KernelCache> kernels_;
  std::unique_ptr<execute::PlanCache> plans_;
  std::unique_ptr<execute::Interpreter> interpreter_;
  std::unique_ptr<execute::Tiers> tiers_;
  std::unique_ptr<execute::Batcher> batcher_;
  std::unique_ptr<execute::Slicer> slicer_;
  std::unique_ptr<execute::Stager> stager_;
  std::map<std::type_index, std::shared_ptr<void>> caches_;
  std::uint64_t serial_ = 0;
};

} // namespace claret::detail

namespace claret::execute {

using detail::Engine;
using graph::Node;
using graph::NodeKind;
using graph::NodePtr;
using graph::Value;
using plan::Reason;
namespace tuning = plan::tuning;

} // namespace claret::execute
