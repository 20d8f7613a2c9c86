// The choice of a step's length. It is arithmetic on a few numbers, and needs no device.
#pragma once

#include <optional>

namespace claret::optimize {

/// A function's value and slope at some distance along a line.
struct Probe {
  double step;
  double value;
  double slope;
};

/// Looks for a step that meets Wolfe's strong conditions: it lowers the function enough, and ends
/// where the slope is flatter than at the start.
class LineSearch {
public:
  /// The slope at the start must be negative.
  LineSearch(const Probe& start, double first_step)
      : start_(start), best_(start), next_(first_step) {}

  double next_step() const { return next_; }
  /// Takes the probe of that step, and returns whether it is the best so far.
  bool note(const Probe& probe);
  /// Whether the best step is good enough, or no other is left to try.
  bool is_over() const;

private:
  Probe start_;
  Probe best_;
  /// Once there is one, a minimum lies between this and the best.
  std::optional<Probe> beyond_;
  double next_;
};

} // namespace claret::optimize
