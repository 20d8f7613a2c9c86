#include "runtime/pool.hpp"

#include "core/error.hpp"
#include "core/shape.hpp"
#include "os/process.hpp"
#include "runtime/blocking.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <bit>

namespace claret::runtime {
namespace {

/// Drivers align buffers to about this much anyway.
constexpr std::int64_t smallest_class = 256;
/// Size classes between one power of two and the next; rounding up wastes at most 1 part in this.
constexpr std::int64_t classes_per_octave = 16;
/// The cache may hold as much as has been in use at once, or this if that is less.
constexpr std::int64_t least_cache_allowance = std::int64_t{64} << 20;

std::int64_t size_class(std::int64_t bytes) {
  const auto octave = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(bytes)));
  const std::int64_t step = std::max(smallest_class, octave / classes_per_octave);
  return core::ceil_div(bytes, step) * step;
}

/// Asks for huge pages under a large buffer in host memory, as NumPy does. They spare the misses of
/// the TLB that would dominate strided and random accesses. It fails only if the buffer is left
/// mapped.
cl_int advise_huge_pages(const cl::CommandQueue& queue, const cl::Buffer& buffer,
                         std::size_t bytes) {
  const std::size_t huge_page = os::huge_page_bytes();
  if (huge_page == 0 || bytes < 2 * huge_page) return CL_SUCCESS;
  void* const mapped =
      queue.enqueueMapBuffer(buffer, CL_FALSE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes);
  if (mapped == nullptr) return CL_SUCCESS;
  void* start = mapped;
  std::align(huge_page, huge_page, start, bytes);
  os::advise_huge_pages(start, bytes / huge_page * huge_page);
  if (queue.enqueueUnmapMemObject(buffer, mapped) == CL_SUCCESS) return CL_SUCCESS;
  // Rusticl 22 knows a mapping only once its command has run.
  const Blocking blocking;
  queue.finish();
  return queue.enqueueUnmapMemObject(buffer, mapped);
}

} // namespace

Pool::Pool(cl::CommandQueue queue, const DeviceInfo& device, std::int64_t limit)
    : queue_(std::move(queue)), context_(query<CL_QUEUE_CONTEXT>(queue_)),
      host_memory_(device.type == DeviceType::Cpu), max_buffer_(Int(largest_buffer(device)).value),
      memory_(Int(device.memory_bytes).value), limit_(limit) {}

BufferPtr Pool::allocate(std::int64_t bytes) {
  if (bytes > max_buffer_) {
    core::fail<MemoryError>("{} bytes are more than the {} that the device's driver allows in one "
                            "buffer; work on the array in parts",
                            bytes, max_buffer_);
  }
  std::int64_t capacity = std::min(size_class(std::max<std::int64_t>(bytes, 1)), max_buffer_);
  // Rounding up must not be what keeps an array from fitting.
  if (capacity > room())
    capacity = std::min(capacity, (bytes / smallest_class + 1) * smallest_class);
  cl::Buffer buffer = take_cached(capacity);
  if (buffer() == nullptr) buffer = make(capacity);
  return lend(std::move(buffer), capacity);
}

void Pool::renew(BufferPtr& buffer) {
  if (buffer.use_count() > 1 || buffer->escaped) return;
  cl::Buffer memory(buffer->memory, true);
  const std::int64_t capacity = buffer->capacity;
  buffer->escaped = true; // which keeps it out of the cache
  buffer.reset();
  buffer = lend(std::move(memory), capacity);
}

BufferPtr Pool::lend(cl::Buffer memory, std::int64_t capacity) {
  in_use_ += capacity;
  peak_ = std::max(peak_, in_use_);
  BufferPtr made(new Buffer{std::exchange(memory(), nullptr), capacity},
                 [this](const Buffer* freed) {
                   recycle(*freed);
                   delete freed;
                 });
  made->self = made;
  return made;
}

BufferPtr Pool::adopt(cl_mem memory, std::shared_ptr<void> owner) {
  const cl::Buffer retained(memory, true);
  const auto capacity = static_cast<std::int64_t>(query<CL_MEM_SIZE>(retained));
  const auto host = reinterpret_cast<std::uintptr_t>(query<CL_MEM_HOST_PTR>(retained));
  return {new Buffer{memory, capacity, true, host % sizeof(cl_long16) == 0},
          [retained, kept = std::move(owner)](const Buffer* freed) { delete freed; }};
}

void Pool::set_limit(std::int64_t bytes) {
  limit_ = bytes;
  shrink_cache_to(std::max<std::int64_t>(limit_ - in_use_, 0));
}

void Pool::report(Stats& stats) const {
  stats.bytes_in_use = static_cast<std::size_t>(in_use_);
  stats.bytes_cached = static_cast<std::size_t>(cached_);
  stats.peak_bytes = static_cast<std::size_t>(peak_);
}

cl::Buffer Pool::take_cached(std::int64_t capacity) {
  const auto found = cache_.find(capacity);
  if (found == cache_.end() || found->second.empty()) return {};
  cl::Buffer buffer = std::move(found->second.back().buffer);
  found->second.pop_back();
  cached_ -= capacity;
  return buffer;
}

cl::Buffer Pool::make(std::int64_t capacity) {
  const std::int64_t room = limit_ - in_use_ - capacity;
  cl::Buffer buffer;
  cl_int status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (room >= 0) {
    shrink_cache_to(std::min(room, std::max(peak_, least_cache_allowance)));
    status = try_make(capacity, buffer);
    if (status != CL_SUCCESS) {
      // The driver frees a released buffer only when the commands that use it have finished.
      trim();
      const Blocking blocking;
      queue_.finish();
      status = try_make(capacity, buffer);
    }
  }
  if (status == CL_SUCCESS) return buffer;
  const std::string cause =
      room >= 0 ? fmt::format("the driver refused with {}, so other programs may hold the rest",
                              status_name(status))
      : limit_ < memory_
          ? "that limit was set for the queue, as CLARET_MEMORY_LIMIT does, and can be raised"
          : "that is all of the device's memory";
  core::fail<MemoryError>(
      "no device memory for {} bytes, with {} of {} in use; {}. Drop arrays that "
      "you no longer need, update them in place, or work in parts",
      capacity, in_use_, limit_, cause);
}

cl_int Pool::try_make(std::int64_t capacity, cl::Buffer& buffer) {
  // Drivers put off allocating until first use, when PoCL would abort for lack of memory. The
  // host-memory flag, or else a migration, makes them fail here.
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (host_memory_ ? CL_MEM_ALLOC_HOST_PTR : 0);
  cl_int status = CL_SUCCESS;
  buffer = cl::Buffer(context_, flags, static_cast<std::size_t>(capacity), nullptr, &status);
  if (status != CL_SUCCESS) return status;
  if (!host_memory_)
    return queue_.enqueueMigrateMemObjects({buffer}, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED);
  return advise_huge_pages(queue_, buffer, static_cast<std::size_t>(capacity));
}

void Pool::recycle(const Buffer& buffer) {
  cl::Buffer owner(buffer.memory);
  in_use_ -= buffer.capacity;
  if (buffer.escaped || in_use_ + cached_ + buffer.capacity > limit_) return;
  cache_[buffer.capacity].push_back({std::move(owner), ++clock_});
  cached_ += buffer.capacity;
}

void Pool::shrink_cache_to(std::int64_t bytes) {
  const auto age = [](const auto& entry) {
    return entry.second.empty() ? UINT64_MAX : entry.second.front().freed_at;
  };
  while (cached_ > bytes) {
    auto& [capacity, list] = *std::ranges::min_element(cache_, {}, age);
    const std::int64_t count =
        std::min<std::int64_t>(std::ssize(list), core::ceil_div(cached_ - bytes, capacity));
    list.erase(list.begin(), list.begin() + count);
    cached_ -= count * capacity;
  }
}

} // namespace claret::runtime
