// Runs a loop whose condition only the device knows, without waiting for the device at each step.
//
// The host saves the state, enqueues several steps, and then looks at a tally that the device
// keeps. If the loop should have ended before the last of them, it goes back to the saved state and
// makes just the right number. So the result is that of a loop which looks at every step.
#pragma once

#include "execute/engine.hpp"

namespace claret::execute {

/// A tally is one int64. Until the condition holds it is the number of steps, and from then on the
/// bitwise complement of the number that it has taken.
class Stepper {
public:
  Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  virtual ~Stepper() = default;

  /// Enqueues a step, which brings the tally up to date.
  virtual void step() = 0;
  /// Waits for the steps so far.
  virtual std::int64_t tally() = 0;
  /// The tally is a part of the state.
  virtual void save() = 0;
  virtual void restore() = 0;
};

/// How many steps with so many launches, and bytes of state, take as long as a look at the tally.
double steps_per_look(std::size_t launches, std::int64_t bytes, const plan::Traits& traits);

/// Steps until the condition holds, and at most `limit` times. If a look costs no steps at all, it
/// looks every time.
void step_until_done(Stepper& stepper, std::int64_t limit, double look_cost);

} // namespace claret::execute
