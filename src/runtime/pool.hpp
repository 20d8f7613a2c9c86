// Recycles device buffers, since drivers take up to milliseconds to make or free one.
#pragma once

#include "runtime/buffer.hpp"
#include "runtime/cl.hpp"

#include <claret/queue.hpp>

#include <algorithm>
#include <map>
#include <vector>

namespace claret::runtime {

/// A freed buffer is handed out again at once: the queue is in order, so its new user runs after
/// its old one. The pool must outlive its buffers, and is not thread-safe.
class Pool {
public:
  /// `limit` bounds the bytes in use and cached together.
  Pool(cl::CommandQueue queue, const DeviceInfo& device, std::int64_t limit);

  /// Throws MemoryError if there is no room even with the cache emptied.
  BufferPtr allocate(std::int64_t bytes);

  /// Puts a new Buffer with the same memory in the place of one that nothing else holds, in Claret
  /// or outside. Whoever watches the old one then sees that its items are no longer needed.
  void renew(BufferPtr& buffer);

  /// A Buffer that keeps somebody else's memory alive, and its `owner` too.
  static BufferPtr adopt(cl_mem memory, std::shared_ptr<void> owner);

  void trim() { shrink_cache_to(0); }
  /// The bytes that can still be allocated under the limit.
  std::int64_t room() const { return limit_ - in_use_; }
  std::int64_t largest() const { return std::min(room(), max_buffer_); }
  std::int64_t limit() const { return limit_; }
  void set_limit(std::int64_t bytes);
  void reset_peak() { peak_ = in_use_; }
  void report(Stats& stats) const;

private:
  struct Cached {
    cl::Buffer buffer;
    std::uint64_t freed_at;
  };

  BufferPtr lend(cl::Buffer memory, std::int64_t capacity);
  cl::Buffer take_cached(std::int64_t capacity);
  cl::Buffer make(std::int64_t capacity);
  cl_int try_make(std::int64_t capacity, cl::Buffer& buffer);
  void recycle(const Buffer& buffer);
  void shrink_cache_to(std::int64_t bytes);

  cl::CommandQueue queue_;
  cl::Context context_;
  bool host_memory_;
  std::int64_t max_buffer_;
  std::int64_t memory_;
  std::int64_t limit_;

  /// By capacity; each list runs from the oldest to the newest.
  std::map<std::int64_t, std::vector<Cached>> cache_;
  std::uint64_t clock_ = 0;
  std::int64_t in_use_ = 0;
  std::int64_t cached_ = 0;
  std::int64_t peak_ = 0;
};

} // namespace claret::runtime
