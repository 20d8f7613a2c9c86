#include "execute/lookahead.hpp"

#include <claret/error.hpp>

#include <algorithm>
#include <cmath>

namespace claret::execute {
namespace {

/// Returns the tally after some steps, or nothing if one of them has failed. That may be a step
/// which the loop would never have made, such as one whose index is past the end.
std::optional<std::int64_t> try_steps(Stepper& stepper, std::int64_t count) try {
  for (std::int64_t k = 0; k < count; ++k) stepper.step();
  return stepper.tally();
} catch (const Interrupted&) {
  throw;
} catch (const Error&) {
  return std::nullopt;
}

} // namespace

double steps_per_look(std::size_t launches, std::int64_t bytes, const plan::Traits& traits) {
  if (bytes > traits.memory_bytes / tuning::lookahead::memory_share) return 0;
  const std::int64_t launch_bytes =
      traits.target.cpu ? tuning::cpu::launch_bytes : tuning::gpu::launch_bytes;
  const std::int64_t weight = Int(launches).value + bytes / launch_bytes;
  return tuning::lookahead::launches_per_look / static_cast<double>(weight);
}

void step_until_done(Stepper& stepper, std::int64_t limit, double look_cost) {
  // Before this step, the host looks every time.
  std::int64_t careful_until = 0;
  for (std::int64_t steps = stepper.tally(); steps >= 0 && steps < limit;) {
    // With such strides, the looks take about as long as the steps that are made in vain.
    const double best =
        std::sqrt(look_cost * static_cast<double>(steps + tuning::lookahead::expected_steps));
    const std::int64_t stride = std::min(
        {1 + static_cast<std::int64_t>(best), tuning::lookahead::most_steps, limit - steps});
    if (stride == 1 || steps < careful_until) {
      stepper.step();
      steps = stepper.tally();
      continue;
    }
    stepper.save();
    const std::optional<std::int64_t> tally = try_steps(stepper, stride);
    if (!tally) {
      stepper.restore();
      careful_until = steps + stride;
    } else if (*tally < 0 && ~*tally < steps + stride) {
      stepper.restore();
      for (; steps < ~*tally; ++steps) stepper.step();
      return;
    } else {
      steps = *tally;
    }
  }
}

} // namespace claret::execute
