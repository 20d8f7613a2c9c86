// What a batch kernel and the interpreter both need beside their steps: a table of the buffers that
// those use, and a buffer that takes the steps to the device.
#pragma once

#include "execute/kernel_cache.hpp"

namespace claret::execute {

class StepList {
public:
  StepList(runtime::Stream& stream, std::size_t table_size)
      : stream_(stream), table_size_(table_size) {}

  std::size_t table_size() const { return table_size_; }
  bool has_room_for(std::span<runtime::Buffer* const> buffers) const;
  /// Adds it to the table if it is not there.
  std::size_t place_of(const runtime::Buffer& buffer);
  /// Those of the table.
  const std::vector<cl::Buffer>& buffers() const { return table_; }

  /// Uploads the steps, and gives them and the table to a kernel as its next arguments.
  void send(std::span<const std::byte> steps, ArgumentSetter& setter);
  void clear() { table_.clear(); }

private:
  std::size_t find(const runtime::Buffer& buffer) const;

  runtime::Stream& stream_;
  std::size_t table_size_;
  /// These are retained, since the pool may give them up while they are in the list.
  std::vector<cl::Buffer> table_;
  cl::Buffer on_device_;
  std::size_t capacity_ = 0;
};

} // namespace claret::execute
