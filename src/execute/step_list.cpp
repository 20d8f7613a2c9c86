#include "execute/step_list.hpp"

#include "plan/tuning.hpp"
#include "runtime/wait.hpp"

#include <algorithm>

namespace claret::execute {

std::size_t StepList::find(const runtime::Buffer& buffer) const {
  const auto is_it = [&](const cl::Buffer& entry) { return entry() == buffer.memory; };
  return static_cast<std::size_t>(std::ranges::find_if(table_, is_it) - table_.begin());
}

bool StepList::has_room_for(std::span<runtime::Buffer* const> buffers) const {
  if (table_.size() + buffers.size() <= table_size_) return true;
  const auto is_new = [&](const runtime::Buffer* buffer) { return find(*buffer) == table_.size(); };
  return std::cmp_less_equal(std::ranges::count_if(buffers, is_new), table_size_ - table_.size());
}

std::size_t StepList::place_of(const runtime::Buffer& buffer) {
  const std::size_t place = find(buffer);
  if (place == table_.size()) table_.emplace_back(buffer.memory, true);
  return place;
}

void StepList::send(std::span<const std::byte> steps, ArgumentSetter& setter) {
  if (steps.size() > capacity_) {
    const std::size_t bytes = std::max(steps.size(), plan::tuning::batches::max_bytes);
    on_device_ = runtime::create<cl::Buffer>("making a list of steps", stream_.context(),
                                             cl_mem_flags{CL_MEM_READ_ONLY}, bytes, nullptr);
    capacity_ = bytes;
  }
  // The queue is in order, so the last launch has finished with the buffer when these arrive.
  if (const cl::Event sent = stream_.transfers().upload(on_device_(), 0, steps); sent() != nullptr)
    runtime::wait(sent);
  setter.add(on_device_());
  for (std::size_t k = 0; k < table_size_; ++k)
    setter.add(k < table_.size() ? table_[k]() : nullptr);
}

} // namespace claret::execute
