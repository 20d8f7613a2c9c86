// Memory on the stack for the short lists that one call makes, so that it need not ask malloc.
#pragma once

#include <array>
#include <memory_resource>

namespace claret::core {

/// Lists that outgrow it go to the heap.
class Arena {
public:
  std::pmr::memory_resource* memory() { return &resource_; }

private:
  std::array<std::byte, 1024> room_;
  std::pmr::monotonic_buffer_resource resource_{room_.data(), room_.size()};
};

} // namespace claret::core
