// A launch of a generated kernel, as the interpreter runs it: how its rows are shared out, how long
// that takes, and its numbers.
#pragma once

#include "execute/commands.hpp"
#include "execute/step_list.hpp"

namespace claret::execute {

class InterpretedStep {
public:
  /// None if the interpreter cannot run the launch, or a work-item would take too long over it.
  static std::optional<InterpretedStep> of(Kernel& kernel, const plan::Launch& launch,
                                           const plan::Traits& traits);

  const bytecode::Routine& routine() const { return *routine_; }
  const plan::Launch& launch() const { return *launch_; }

  /// These are estimates, in microseconds. The first is for a launch of its own.
  double time() const;
  double time_in_one_group(std::int64_t group_size) const;
  /// As plan/work.hpp counts it: of all the step, and of a work-item when one group does it all.
  double work() const;
  double item_work_in_one_group(std::int64_t group_size) const;

  /// How many work-groups a launch of its own should have.
  std::int64_t groups(std::int64_t group_size) const;

  /// Appends its numbers to a list, with a header that is complete but for its first two fields.
  void append_numbers(std::vector<std::int64_t>& numbers, StepList& list,
                      const Arguments& arguments, std::int64_t groups,
                      std::int64_t group_size) const;

private:
  InterpretedStep(const bytecode::Routine& routine, const plan::Launch& launch,
                  const plan::Traits& traits);

  std::int64_t steps_along(std::size_t axis) const;
  bytecode::StepHeader header(std::int64_t groups, std::int64_t group_size) const;
  std::size_t across_axis() const;
  double words() const;

  const bytecode::Routine* routine_;
  const plan::Launch* launch_;
  const plan::Traits* traits_;
  int lanes_;
  std::size_t vector_axis_;
  /// Counted with the vector axis in the interpreter's own tiles.
  std::int64_t rows_ = 1;
  /// The instructions that a work-item runs for one of those, with each chunk counted.
  double row_words_;
};

/// The size of the interpreter's table of buffers.
std::size_t interpreter_buffers(const plan::Traits& traits);

} // namespace claret::execute
