#include "execute/footprints.hpp"

#include <algorithm>

namespace claret::execute {

using Use = plan::Walk::Use;

bool Footprints::can_follow(const plan::Launch& launch) {
  const codegen::Schedule& schedule = launch.spec.schedule;
  return schedule.on_gpu() && schedule.row_axes == 1 && schedule.column_axes == 0 && !launch.check;
}

bool Footprints::add(const plan::Launch& launch, std::span<runtime::Buffer* const> buffers) {
  if (footprints_.empty()) {
    length_ = launch.extents[0];
    lanes_ = launch.spec.schedule.lanes;
  }
  if (length_ != launch.extents[0] || lanes_ != launch.spec.schedule.lanes) return false;

  for (std::size_t id = 0; id < launch.walks.size(); ++id) {
    const plan::Walk& walk = launch.walks[id];
    if (walk.use == Use::Position) continue;
    cl_mem buffer = buffers[launch.spec.accesses[id].buffer]->memory;
    const std::int64_t size = core::size_of(walk.type);
    const std::int64_t stride = walk.layout.strides[0] * size;
    const std::int64_t first = walk.layout.offset * size;
    const auto found = std::ranges::find(footprints_, buffer, &Footprint::buffer);
    Footprint& print =
        found != footprints_.end()
            ? *found
            : footprints_.emplace_back(Footprint{buffer, size, stride, first, first});

    print.is_written = print.is_written || walk.use == Use::Store;
    print.is_regular = print.is_regular && walk.use != Use::Gather && stride != 0 &&
                       stride == print.stride && size == print.item_size;
    print.is_stacked =
        print.is_stacked && print.is_regular && (first - print.lowest) % (stride * length_) == 0;
    print.lowest = std::min(print.lowest, first);
    print.highest = std::max(print.highest, first);
    const bool is_interleaved = print.is_regular && print.highest - print.lowest < std::abs(stride);
    if (print.is_written && !print.is_stacked && !is_interleaved) return false;
  }
  return true;
}

} // namespace claret::execute
