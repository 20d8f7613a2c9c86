// Runs generated kernels that have not been built, through the interpreter kernel of bytecode/.
//
// Small ones are held in a list until anything else goes on the queue, and one work-group then runs
// them all in one launch.
#pragma once

#include "execute/interpreted_step.hpp"

namespace claret::execute {

class Interpreter final : runtime::HeldLaunches {
public:
  Interpreter(runtime::Stream& stream, const KernelCache& kernels, const plan::Traits& traits);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter() { stream_.hold(nullptr); }

  /// The interpreters that have the operations of a step, from the smallest up.
  std::span<Kernel> variants_for(const InterpretedStep& step);
  /// One of them that is built and allows the step's teams, or null.
  Kernel* built_variant_for(const InterpretedStep& step);

  /// Whether one work-group would do a step within this many microseconds, and it can be put off.
  bool can_hold(const InterpretedStep& step, const Kernel& variant, const Arguments& arguments,
                double most_time) const;
  bool is_holding() const { return !steps_.empty(); }
  void hold(const InterpretedStep& step, Kernel& variant, const Command& command,
            const Arguments& arguments);

  /// Sets the variant's arguments for a launch of the step alone, and returns its work-groups.
  std::int64_t prepare_launch(const InterpretedStep& step, Kernel& variant,
                              const Arguments& arguments);

private:
  using Variants = std::array<Kernel, bytecode::repertoires>;

  Variants make_variants(bool wide) const;
  std::int64_t place_routine(const bytecode::Routine& routine);
  void append(const InterpretedStep& step, const Arguments& arguments, std::int64_t groups);
  void send();
  void clear();
  void release() override;

  runtime::Stream& stream_;
  const KernelCache& kernels_;
  const plan::Traits& traits_;
  /// For narrow indices, and for wide ones.
  std::array<Variants, 2> variants_;

  StepList list_;
  /// The one that the list is for.
  Kernel* variant_ = nullptr;
  std::vector<std::int64_t> numbers_;
  /// Where the steps start among those.
  std::vector<std::size_t> steps_;
  /// The routines that are among them too, by their serial numbers.
  std::vector<std::pair<std::uint64_t, std::int64_t>> routines_;
  double item_work_ = 0;
  double work_ = 0;
};

} // namespace claret::execute
