// Decides whether a kernel is interpreted or built, and when its build starts.
//
// Both ways give the same bits, so nothing here changes a result. Each run that is interpreted
// loses some time, which is estimated from its shapes. A kernel is built in the background once its
// losses are a fair share of what a build costs, and a call waits for it if one run alone would
// lose more.
#pragma once

#include "execute/interpreter.hpp"

namespace claret::execute {

/// A plan with the kernels of its commands, which are null for those that are not launches.
struct Executable {
  struct StepKernels {
    std::vector<KernelPtr> own;
    /// Those of the step's plain form.
    std::vector<KernelPtr> plain;
  };

  plan::Plan plan;
  std::vector<StepKernels> kernels{};
  /// Whether it has been found to need neither the interpreter nor a plain form.
  bool is_built = false;
};

/// Whether a step is run in its plain form, once its plan has been prepared.
bool runs_plain(const plan::Step& step, const Executable::StepKernels& kernels);

class Tiers {
public:
  Tiers(runtime::Stream& stream, Interpreter& interpreter, const plan::Traits& traits)
      : stream_(stream), interpreter_(interpreter), traits_(traits) {}

  /// Waits for whatever builds one run of the plan needs, and starts those that it makes hot. With
  /// `waits`, it interprets nothing that can be built. If some kernel can run in no way with the
  /// work-groups that the plan asks for, it returns the limit of those.
  ///
  /// If `awaited` is given, it lists the builds there instead of waiting, and the caller must try
  /// again.
  std::optional<std::int64_t> prepare(Executable& executable, bool waits,
                                      std::vector<runtime::BuildPtr>* awaited = nullptr);

  /// For explain(): how one of a step's commands would run now, unless that is as a built kernel.
  std::string_view forecast(const plan::Step& step, const Executable::StepKernels& kernels,
                            std::size_t command) const;

  /// Whether kernels that are only an optimisation may be built.
  bool may_build() const;

  /// Notes that a build would have saved this many microseconds, and starts it if it is hot.
  void add_loss(const runtime::BuildPtr& build, double loss);

  /// Whether a build that takes as long as this many kernels has lost so much that it is waited
  /// for.
  bool is_overdue(const runtime::Build& build, double kernels) const;

  /// The builds that have had a loss and have not ended, as far as there is room for them.
  std::vector<runtime::BuildPtr> unfinished();

private:
  class Preparation;

  runtime::Stream& stream_;
  Interpreter& interpreter_;
  const plan::Traits& traits_;
  double total_loss_ = 0;
  std::vector<std::weak_ptr<runtime::Build>> wanted_;
  /// The length of that list at which those that have gone are taken out.
  std::size_t crowded_ = tuning::kernels_kept;
};

} // namespace claret::execute
