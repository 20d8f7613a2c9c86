// Moves bytes between host memory and buffers.
#pragma once

#include "runtime/backlog.hpp"
#include "runtime/timeline.hpp"

#include <claret/device.hpp>

#include <array>
#include <cstddef>
#include <deque>
#include <span>
#include <vector>

namespace claret::runtime {

/// Host memory that a device can reach directly, and the last transfer that used it.
struct Pinned {
  cl::Buffer buffer;
  std::byte* memory = nullptr;
  std::size_t bytes = 0;
  cl::Event busy;
};

/// Not thread-safe. Each transfer returns an event, or null if it has already finished with the
/// host memory. The caller waits for it, so it can do that without holding a lock.
class Transfers {
public:
  /// `staged` sends large transfers through pinned memory, for a device with memory of its own.
  Transfers(cl::CommandQueue queue, Backlog& backlog, const Timeline& timeline,
            const DeviceInfo& device, bool staged);
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers();

  /// The quickest way for a caller that is going to wait.
  cl::Event upload(cl_mem target, std::size_t offset, std::span<const std::byte> source);
  cl::Event download(cl_mem source, std::size_t offset, std::span<std::byte> target);

  /// Whether upload() would take several commands for this many bytes, and so could fail halfway.
  bool comes_in_parts(std::size_t bytes) const;

  /// These never wait.
  cl::Event start_upload(cl_mem target, std::size_t offset, std::span<const std::byte> source);
  cl::Event start_download(cl_mem source, std::size_t offset, std::span<std::byte> target);

  /// At least this much pinned memory, which no transfer is using. Pinning is slow, so one that is
  /// given back is kept for the next caller, until drop_spare().
  Pinned take_pinned(std::size_t bytes);
  void give_back(Pinned pinned);
  void drop_spare();

private:
  /// A copy of a small upload's bytes, kept until the device has read them.
  struct Parcel {
    std::vector<std::byte> bytes;
    cl::Event sent;
  };

  cl_int pin(Pinned& pinned, std::size_t bytes);
  void unpin(Pinned& pinned);

  void submit(const char* direction, std::size_t bytes, const cl::Event& event);

  /// Whether a transfer of this size goes through the stages, which are made on first use.
  bool use_stages(std::size_t bytes);

  /// A transfer cannot be left halfway, but a long wait for the kernels before it can.
  void catch_up();

  cl::CommandQueue queue_;
  Backlog& backlog_;
  const Timeline& timeline_;
  bool staged_;
  /// How many more bytes may go without the stages, before those are worth making.
  std::size_t unstaged_bytes_;
  /// The host copies through one while the device works on the other.
  std::array<Pinned, 2> stages_;
  Pinned spare_;
  std::deque<Parcel> parcels_;
};

} // namespace claret::runtime
