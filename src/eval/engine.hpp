// Everything that belongs to one Queue.
#pragma once

#include "eval/traits.hpp"
#include "graph/storage.hpp"
#include "runtime/blocking.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>

namespace claret::runtime {
class Stream;
}

namespace claret::evaluation {
class Launcher;
}

namespace claret::detail {

/// One lock guards the stream and the whole graph, including the dropping of any NodePtr. Every
/// function in eval/ expects it to be held. Callers release it before they wait for the device.
class Engine {
public:
  using Lock = runtime::Lock;

  /// Works on `queue`, or if that is null on a new one in a context of its own.
  Engine(const Device& device, cl_command_queue queue, const QueueOptions& options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  Lock lock();

  const Device& device() const { return device_; }
  const evaluation::Traits& traits() const { return traits_; }
  runtime::Stream& stream() { return *stream_; }
  evaluation::Launcher& launcher() { return *launcher_; }

  /// A number that no earlier walk or evaluation of the graph had.
  std::uint64_t next_serial() { return ++serial_; }

  /// This queue's one T, for the caches of the layers above. It is made on first use.
  template <class T>
  T& cache() {
    std::shared_ptr<void>& entry = caches_[typeid(T)];
    if (!entry) entry = std::make_shared<T>();
    return *static_cast<T*>(entry.get());
  }

  /// Stored nodes whose arrays have gone while pending values still read them.
  std::vector<std::weak_ptr<graph::Node>> orphans;
  /// An upper bound on the bytes of those that have been added since their readers were evaluated.
  std::int64_t orphaned_bytes = 0;
  /// The one storage of each buffer that outside code has seen.
  std::map<cl_mem, std::weak_ptr<graph::Storage>> exposed;

private:
  Device device_;
  evaluation::Traits traits_;
  std::recursive_mutex mutex_;
  std::unique_ptr<runtime::Stream> stream_;
  std::unique_ptr<evaluation::Launcher> launcher_;
  std::map<std::type_index, std::shared_ptr<void>> caches_;
  std::uint64_t serial_ = 0;
};

} // namespace claret::detail

namespace claret::evaluation {

using detail::Engine;
using graph::Node;
using graph::NodeKind;
using graph::NodePtr;
using graph::Value;

} // namespace claret::evaluation
