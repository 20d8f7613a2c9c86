// Where arrays live and kernels run.
#pragma once

#include <claret/device.hpp>
#include <claret/event.hpp>
#include <claret/shape.hpp>

#include <memory>
#include <optional>
#include <string>

namespace claret {

/// A queue's counters.
struct Stats {
  /// Kernels launched, generated and user-written. A call of BLAS or VkFFT counts as one.
  std::size_t launches = 0;
  /// Programs built from source.
  std::size_t compiles = 0;
  /// Programs loaded from the disk cache.
  std::size_t cache_loads = 0;
  /// Bytes that generated kernels and device-side copies have written.
  std::size_t bytes_written = 0;
  /// Device memory that holds values now.
  std::size_t bytes_in_use = 0;
  /// Device memory that the pool keeps for reuse.
  std::size_t bytes_cached = 0;
  /// The most that bytes_in_use has been since the last Queue::reset_peak().
  std::size_t peak_bytes = 0;
  /// Runs of generated kernels that were interpreted. Small ones share a launch.
  std::size_t interpreted = 0;
};

/// When a generated kernel is built. Until it is, an interpreter on the device runs it, with the
/// same results. Users' code, and the fixed kernels that all programs share, are built when they
/// are needed.
enum class Builds : std::uint8_t {
  Background, ///< on a thread of its own, once interpreting it has cost some time
  Wait,       ///< before its first run
  Never,      ///< only if the interpreter cannot run it
};

/// Returns the one that "background", "wait" or "never" names.
CLARET_API Builds builds_named(std::string_view name);

/// The options of a new Queue.
struct QueueOptions {
  /// Lets generated kernels contract a * b + c and round float32 division and sqrt loosely.
  /// Results then no longer match NumPy bit for bit.
  bool fast_math = false;
  /// Overrides of what the device reports, for testing, such as "schedule=gpu,doubles=0".
  /// They apply after those in the environment variable CLARET_TRAITS.
  std::string traits{};
  /// If it is not given, the environment variable CLARET_BUILDS says, or else it is Background.
  /// With fast_math, Background means Wait, since the interpreter would round otherwise.
  std::optional<Builds> builds{};
};

struct CreateOptions;

/// An OpenCL context with an in-order command queue, a memory pool and a kernel cache.
/// Copies are handles to the same queue, which threads may share.
class CLARET_API Queue {
public:
  /// Makes a new queue on a device.
  explicit Queue(const Device& device, const QueueOptions& options = {});
  // Declared so that there is no move: a Queue always refers to a queue.
  Queue(const Queue&) = default;
  Queue& operator=(const Queue&) = default;

  /// Returns the device that the queue runs on.
  const Device& device() const;
  /// Returns float64, or float32 on a device without doubles.
  DType default_float() const;

  /// Waits for all that has been launched. Pending arrays stay pending.
  void finish() const;
  /// Builds every kernel that has been interpreted so far, and waits for those builds.
  void finish_builds() const;
  /// Returns an event that completes once all that has been launched so far has finished.
  Event marker() const;

  /// Returns the queue's counts of launches, builds and memory.
  Stats stats() const;
  /// Starts the measurement of Stats::peak_bytes afresh.
  void reset_peak() const;
  /// Returns the pool's unused memory to the driver.
  void trim() const;

  /// Returns the most device memory that values and the pool's spare buffers may take together.
  /// Spare ones are given up before anything is refused with MemoryError. At first it is
  /// CLARET_MEMORY_LIMIT, or all of the device's. Values that are stored already stay, even above a
  /// new limit.
  std::size_t memory_limit() const;
  /// Sets memory_limit().
  void set_memory_limit(std::size_t bytes) const;

  /// Lets a Queue be the last argument of zeros(), to_device() and their like.
  operator CreateOptions() const;

  /// Returns whether two handles refer to the same queue.
  bool operator==(const Queue& other) const { return state_ == other.state_; }

private:
  friend detail::Access;
  explicit Queue(std::shared_ptr<detail::Engine> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::Engine> state_;
};

/// Options of the functions that make a new array.
struct CreateOptions {
  Order order = Order::C;
  /// The default queue if not given.
  std::optional<Queue> queue{};
};

inline Queue::operator CreateOptions() const {
  return {.queue = *this};
}

/// Returns the queue used where none is given. It is made on default_device() at first use.
CLARET_API Queue default_queue();

/// Returns the default queue if that is on this device, and otherwise a queue that is kept for the
/// device.
CLARET_API Queue default_queue(const Device& device);

/// Calls Queue::finish_builds() on every queue, so that a benchmark times built kernels.
CLARET_API void finish_builds();

/// Replaces the default queue. Existing arrays stay where they are.
CLARET_API void set_default_queue(const Queue& queue);

} // namespace claret
