#include "execute/held_run.hpp"

#include "core/numbering.hpp"

#include <algorithm>

namespace claret::execute {
namespace {

/// Whether two launches of one kernel have the same stages.
bool is_alike(const plan::Launch& a, const plan::Launch& b) {
  const auto has_same_size = [&](const codegen::Store& store) {
    return a.walks[store.access].memory.bytes == b.walks[store.access].memory.bytes;
  };
  const auto is_shared_alike = [&](const plan::Blank& of_a, const plan::Blank& of_b) {
    return a.first_like(of_a).offset == b.first_like(of_b).offset;
  };
  return a.numbers == b.numbers && a.extents == b.extents && a.stored_shapes == b.stored_shapes &&
         std::ranges::all_of(a.spec.stores, has_same_size) &&
         std::ranges::equal(a.blanks, b.blanks, is_shared_alike);
}

} // namespace

std::span<const plan::Launch> launches_of(const Command& command) {
  if (command.kernel == nullptr || !command.kernel->can_be_stage) return {};
  const auto* const joint = std::get_if<plan::JointLaunch>(command.what);
  const std::span<const plan::Launch> launches =
      joint != nullptr ? std::span(joint->parts)
                       : std::span(&std::get<plan::Launch>(*command.what), 1);
  const auto has_shapes = [](const plan::Launch& launch) { return !launch.stored_shapes.empty(); };
  return std::ranges::all_of(launches, has_shapes) ? launches : launches.first(0);
}

bool is_same_work(const Command& a, const Command& b) {
  return a.what == b.what ||
         (a.kernel == b.kernel && std::ranges::equal(launches_of(a), launches_of(b), is_alike));
}

void HeldRun::add(const Command& command, const Arguments& arguments) {
  const std::uint64_t serial = first_ + launches_.size();
  HeldLaunch launch{command, {}, {arguments.numbers.begin(), arguments.numbers.end()}};
  launch.buffers.reserve(arguments.buffers.size());
  for (const runtime::Buffer* buffer : arguments.buffers) {
    const auto found = std::find_if(buffers_.rbegin(), buffers_.rend(), [&](const auto& known) {
      return known->address == buffer && known->is_alive();
    });
    HeldBuffer& held = found != buffers_.rend()
                           ? **found
                           : *buffers_.emplace_back(std::make_unique<HeldBuffer>(HeldBuffer{
                                 *buffer, cl::Buffer(buffer->memory, true), buffer, serial, 0}));
    held.last_use = serial;
    launch.buffers.push_back(&held);
  }
  launches_.push_back(std::move(launch));
}

void HeldRun::drop(std::size_t count) {
  launches_.erase(launches_.begin(), launches_.begin() + static_cast<std::ptrdiff_t>(count));
  first_ += count;
  std::erase_if(buffers_, [&](const std::unique_ptr<HeldBuffer>& buffer) {
    return buffer->last_use < first_ && !(buffer->detour && buffer->is_alive());
  });
}

std::size_t HeldRun::needed_until(const HeldBuffer& buffer) const {
  if (buffer.is_alive()) return SIZE_MAX;
  return buffer.last_use < first_ ? 0 : static_cast<std::size_t>(buffer.last_use - first_ + 1);
}

stages::Run HeldRun::describe(std::size_t count, std::vector<HeldBuffer*>& numbered) const {
  stages::Run run;
  numbered.clear();
  run.members.reserve(count);
  for (std::size_t k = 0; k < count; ++k) {
    stages::Member& member =
        run.members.emplace_back(stages::Member{launches_of(launches_[k].command), {}});
    member.buffers.reserve(launches_[k].buffers.size());
    for (HeldBuffer* buffer : launches_[k].buffers)
      member.buffers.push_back(static_cast<stages::Id>(core::number_in(numbered, buffer)));
  }
  run.needed_until.reserve(numbered.size());
  for (const HeldBuffer* buffer : numbered) run.needed_until.push_back(needed_until(*buffer));
  return run;
}

/// A loop must take two steps, and half of the run.
std::optional<HeldRun::Loop> HeldRun::find_loop() const {
  for (std::size_t period = 1; 2 * period <= size(); ++period) {
    std::size_t start = size() - period;
    while (start > 0 &&
           is_same_work(launches_[start - 1].command, launches_[start - 1 + period].command))
      --start;
    if (size() - start >= std::max(2 * period, size() / 2))
      return Loop{start + best_phase({start, period}), period};
  }
  return std::nullopt;
}

/// Steps are taken to begin where the fewest bytes are alive. Wherever the run has begun, a loop
/// then comes to the same pass.
std::size_t HeldRun::best_phase(const Loop& loop) const {
  std::vector<std::pair<std::int64_t, std::size_t>> cuts;
  for (std::size_t k = loop.start + loop.period; k < loop.start + 2 * loop.period; ++k) {
    std::int64_t bytes = 0;
    for (const std::unique_ptr<HeldBuffer>& buffer : buffers_) {
      if (buffer->first_use < first_ + k && needed_until(*buffer) > k)
        bytes += buffer->home.capacity;
    }
    cuts.emplace_back(bytes, codegen::KernelSpecHash()(launches_of(launches_[k].command)[0].spec));
  }
  return static_cast<std::size_t>(std::ranges::min_element(cuts) - cuts.begin());
}

} // namespace claret::execute
