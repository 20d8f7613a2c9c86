#include "runtime/transfer.hpp"

#include "runtime/blocking.hpp"
#include "runtime/wait.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <future>
#include <thread>

namespace claret::runtime {
namespace {

/// Up to this size, copying an upload aside is cheaper than waiting for the queue to reach it.
constexpr std::size_t parcel_bytes = std::size_t{64} << 10;
constexpr std::size_t most_parcels = 64;

/// Smaller transfers are over before two stages could overlap.
constexpr std::size_t staging_threshold = std::size_t{4} << 20;
constexpr std::size_t stage_bytes = std::size_t{32} << 20;

/// Pinning their memory takes as long as they save on this many bytes.
constexpr std::size_t bytes_worth_stages = std::size_t{256} << 20;

/// One core copies a fraction of what the bus carries. A thread pays for its start from this size.
constexpr std::size_t bytes_per_copier = std::size_t{4} << 20;

void copy_in_parallel(std::byte* target, const std::byte* source, std::size_t bytes) {
  const std::size_t cores = std::max(1U, std::thread::hardware_concurrency());
  const std::size_t copiers = std::clamp<std::size_t>(bytes / bytes_per_copier, 1, cores);
  const std::size_t share = bytes / copiers;
  std::vector<std::future<void>> others;
  for (std::size_t k = 0; k + 1 < copiers; ++k) {
    others.push_back(
        std::async([=] { std::memcpy(target + k * share, source + k * share, share); }));
  }
  const std::size_t last = (copiers - 1) * share;
  std::memcpy(target + last, source + last, bytes - last);
  for (std::future<void>& other : others) other.get();
}

/// Forgets the event, so that a command that failed is reported only once.
void await(cl::Event& event) {
  const cl::Event last = std::exchange(event, {});
  if (last() != nullptr) wait(last);
}

} // namespace

Transfers::Transfers(cl::CommandQueue queue, Backlog& backlog, const Timeline& timeline,
                     const DeviceInfo& device, bool staged)
    : queue_(std::move(queue)), backlog_(backlog), timeline_(timeline), staged_(staged),
      unstaged_bytes_(device.unified_memory ? 0 : bytes_worth_stages) {}

Transfers::~Transfers() {
  const Blocking blocking;
  for (Pinned& stage : stages_) unpin(stage);
  drop_spare();
  queue_.finish();
}

cl::Event Transfers::upload(cl_mem target, std::size_t offset, std::span<const std::byte> source) {
  if (source.size() <= parcel_bytes) {
    if (parcels_.size() == most_parcels) {
      await(parcels_.front().sent);
      parcels_.pop_front();
    }
    Parcel& parcel = parcels_.emplace_back(Parcel{{source.begin(), source.end()}, {}});
    parcel.sent = start_upload(target, offset, parcel.bytes);
    return {};
  }
  catch_up();
  if (!use_stages(source.size())) return start_upload(target, offset, source);
  for (std::size_t done = 0; done < source.size(); done += stage_bytes) {
    Pinned& stage = stages_[done / stage_bytes % 2];
    const std::size_t bytes = std::min(stage_bytes, source.size() - done);
    await(stage.busy);
    copy_in_parallel(stage.memory, source.data() + done, bytes);
    stage.busy = start_upload(target, offset + done, {stage.memory, bytes});
  }
  return {};
}

cl::Event Transfers::download(cl_mem source, std::size_t offset, std::span<std::byte> target) {
  catch_up();
  if (!use_stages(target.size())) return start_download(source, offset, target);
  const auto bytes_at = [&](std::size_t done) {
    return std::min(stage_bytes, target.size() - done);
  };
  const auto fetch = [&](std::size_t done) {
    Pinned& stage = stages_[done / stage_bytes % 2];
    stage.busy = start_download(source, offset + done, {stage.memory, bytes_at(done)});
  };
  fetch(0);
  for (std::size_t done = 0; done < target.size(); done += stage_bytes) {
    if (done + stage_bytes < target.size()) fetch(done + stage_bytes);
    Pinned& stage = stages_[done / stage_bytes % 2];
    await(stage.busy);
    copy_in_parallel(target.data() + done, stage.memory, bytes_at(done));
  }
  return {};
}

bool Transfers::comes_in_parts(std::size_t bytes) const {
  return staged_ && bytes > stage_bytes;
}

cl::Event Transfers::start_upload(cl_mem target, std::size_t offset,
                                  std::span<const std::byte> source) {
  cl::Event event;
  check_host_access(clEnqueueWriteBuffer(queue_(), target, CL_FALSE, offset, source.size(),
                                         source.data(), 0, nullptr, &event()),
                    target, "an upload");
  submit("upload", source.size(), event);
  return event;
}

cl::Event Transfers::start_download(cl_mem source, std::size_t offset,
                                    std::span<std::byte> target) {
  cl::Event event;
  check_host_access(clEnqueueReadBuffer(queue_(), source, CL_FALSE, offset, target.size(),
                                        target.data(), 0, nullptr, &event()),
                    source, "a download");
  submit("download", target.size(), event);
  return event;
}

void Transfers::submit(const char* direction, std::size_t bytes, const cl::Event& event) {
  backlog_.add(static_cast<double>(bytes));
  queue_.flush();
  timeline_.record({.kind = ProfileEntry::Kind::Transfer,
                    .name = direction,
                    .bytes = static_cast<std::int64_t>(bytes)},
                   event);
}

void Transfers::catch_up() {
  if (interruptible() && !backlog_.is_brief()) backlog_.finish(queue_);
}

bool Transfers::use_stages(std::size_t bytes) {
  if (!staged_ || bytes < staging_threshold) return false;
  unstaged_bytes_ -= std::min(bytes, unstaged_bytes_);
  if (unstaged_bytes_ > 0) return false;
  const Blocking blocking;
  return std::ranges::all_of(stages_, [&](Pinned& stage) {
    return stage.memory != nullptr || pin(stage, stage_bytes) == CL_SUCCESS;
  });
}

cl_int Transfers::pin(Pinned& pinned, std::size_t bytes) {
  cl_int status = CL_SUCCESS;
  pinned.buffer =
      cl::Buffer(query<CL_QUEUE_CONTEXT>(queue_), CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
  if (status != CL_SUCCESS) return status;
  pinned.memory = static_cast<std::byte*>(queue_.enqueueMapBuffer(
      pinned.buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, nullptr, nullptr, &status));
  pinned.bytes = bytes;
  return status;
}

void Transfers::unpin(Pinned& pinned) {
  if (pinned.memory != nullptr) queue_.enqueueUnmapMemObject(pinned.buffer, pinned.memory);
  pinned = {};
}

Pinned Transfers::take_pinned(std::size_t bytes) {
  if (spare_.memory == nullptr || spare_.bytes < bytes) {
    const Blocking blocking;
    drop_spare();
    check(pin(spare_, std::bit_ceil(std::max(bytes, parcel_bytes))), "pinning host memory");
  }
  await(spare_.busy);
  return std::exchange(spare_, {});
}

void Transfers::give_back(Pinned pinned) {
  drop_spare();
  spare_ = std::move(pinned);
}

void Transfers::drop_spare() {
  unpin(spare_);
}

} // namespace claret::runtime
