// A block of device memory, as the layers above the runtime see it.
#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <memory>

namespace claret::runtime {

struct Buffer {
  cl_mem memory = nullptr;
  /// Its size in bytes, which may exceed what was asked for.
  std::int64_t capacity = 0;
  /// Outside code may hold it for good, so it is never reused for another value.
  bool escaped = false;
  /// Whether it starts where any vector may. Only one over the user's own memory may not.
  bool aligned = true;
  /// Whether outside code has made it so. Only error messages use this.
  bool is_read_only = false;
  /// That of a pool's buffer expires when the buffer is dropped, which a copy of this can then
  /// tell.
  std::weak_ptr<const Buffer> self{};
};

/// Dropping the last pointer gives the memory back to its pool.
using BufferPtr = std::shared_ptr<Buffer>;

} // namespace claret::runtime
