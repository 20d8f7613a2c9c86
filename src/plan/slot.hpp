// How a plan names buffers.
#pragma once

#include <cstdint>
#include <vector>

namespace claret::plan {

/// A slot below the number of nodes is the buffer of the node with that id. The slots from there on
/// are the scratch buffers of the step that uses them.
using Slot = std::uint32_t;

/// A slot, and what the planner knows of its buffer.
struct Memory {
  Slot slot = 0;
  std::int64_t bytes = 0;
  /// Whether it starts where any vector may.
  bool aligned = true;
};

/// The buffers that live for one step only.
struct Scratch {
  Slot first;
  std::vector<std::int64_t> bytes{};

  Memory add(std::int64_t size) {
    bytes.push_back(size);
    return {static_cast<Slot>(first + bytes.size() - 1), size};
  }
};

} // namespace claret::plan
