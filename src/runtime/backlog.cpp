#include "runtime/backlog.hpp"

#include "runtime/blocking.hpp"
#include "runtime/wait.hpp"

#include <algorithm>

namespace claret::runtime {
namespace {

/// About a tenth of a second on the slowest of compute units.
constexpr std::uint64_t brief_per_unit = std::uint64_t{1} << 27;

} // namespace

Backlog::Backlog(std::size_t compute_units) : brief_(compute_units * brief_per_unit) {}

void Backlog::add(double work) {
  added_ += static_cast<std::uint64_t>(std::min(work, static_cast<double>(brief_)));
}

void Backlog::finish(const cl::CommandQueue& queue) {
  const Blocking blocking;
  const std::uint64_t covered = added_;
  if (!interruptible() || is_brief()) {
    check(queue.finish(), "waiting for the device");
  } else {
    cl::Event marker;
    check(queue.enqueueMarkerWithWaitList(nullptr, &marker), "waiting for the device");
    if (!wait_unless_interrupted(marker)) throw_interrupted();
  }
  done_ = covered;
}

} // namespace claret::runtime
