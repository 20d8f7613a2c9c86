#include "execute/tiers.hpp"

#include <claret/error.hpp>

#include <algorithm>

namespace claret::execute {
namespace {

using runtime::Build;
using runtime::BuildPtr;

const tuning::BuildTimes& times_for(const plan::Traits& traits) {
  return traits.target.cpu ? tuning::cpu::build_times : tuning::gpu::build_times;
}

bool all_can_launch(const plan::Step& step, std::span<const KernelPtr> kernels) {
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    if (kernels[k] && !can_launch(*kernels[k], step.commands[k])) return false;
  }
  return true;
}

} // namespace

bool runs_plain(const plan::Step& step, const Executable::StepKernels& kernels) {
  return step.plain && !all_can_launch(step, kernels.own);
}

/// One look at a plan's kernels. If it finds builds to wait for, another look must follow those.
class Tiers::Preparation {
public:
  Preparation(Tiers& tiers, bool waits) : tiers_(tiers), traits_(tiers.traits_), waits_(waits) {}

  void add(const plan::Step& step, const Executable::StepKernels& kernels) {
    for (const KernelPtr& kernel : kernels.own) {
      if (kernel) adopt(*kernel);
    }
    if (all_can_launch(step, kernels.own)) return;
    is_built = false;
    if (!step.plain || !try_plain_form(step, kernels)) add_commands(step, kernels.own, true);
  }

  std::vector<BuildPtr> awaited;
  std::vector<std::pair<BuildPtr, double>> losses;
  std::optional<std::int64_t> group_limit;
  std::exception_ptr failure;
  bool is_built = true;

private:
  /// `is_fused` is false for a plain form, whose own maps are not worth a build.
  void add_commands(const plan::Step& step, std::span<const KernelPtr> kernels, bool is_fused) {
    for (std::size_t k = 0; k < kernels.size(); ++k) {
      Kernel* const kernel = kernels[k].get();
      if (kernel == nullptr || (adopt(*kernel) && can_launch(*kernel, step.commands[k]))) continue;
      const auto* const launch = std::get_if<plan::Launch>(&step.commands[k]);
      if (launch == nullptr || !try_interpreter(*kernel, *launch, is_fused)) require(*kernel);
    }
  }

  /// Returns false if the launch needs its own kernel.
  bool try_interpreter(Kernel& kernel, const plan::Launch& launch, bool is_fused) {
    if (is_fused && waits_ && can_be_built(kernel)) return false;
    const std::optional<InterpretedStep> step = InterpretedStep::of(kernel, launch, traits_);
    if (!step || (is_fused && is_worth_waiting_for(kernel, step->time()))) return false;
    for (Kernel& variant : tiers_.interpreter_.variants_for(*step)) adopt(variant);
    if (tiers_.interpreter_.built_variant_for(*step) == nullptr)
      return try_awaiting_interpreter(kernel, *step);
    if (is_fused) losses.emplace_back(kernel.build, step->time());
    return true;
  }

  /// Returns false if the step needs its own kernels.
  bool try_plain_form(const plan::Step& step, const Executable::StepKernels& kernels) {
    std::vector<Kernel*> missing;
    for (std::size_t k = 0; k < kernels.own.size(); ++k) {
      if (kernels.own[k] && !can_launch(*kernels.own[k], step.commands[k]))
        missing.push_back(kernels.own[k].get());
    }
    double loss = step.plain_work * tuning::interpreter::work_time /
                  static_cast<double>(traits_.compute_units);
    for (std::size_t k = 0; k < kernels.plain.size(); ++k) {
      const auto* const launch = std::get_if<plan::Launch>(&step.plain->commands[k]);
      if (launch == nullptr) continue;
      const std::optional<InterpretedStep> map =
          InterpretedStep::of(*kernels.plain[k], *launch, traits_);
      if (!map) return false;
      loss += map->time() + tuning::interpreter::launch_time;
    }
    if (std::ranges::all_of(missing,
                            [&](Kernel* kernel) { return is_worth_waiting_for(*kernel, loss); }))
      return false;
    for (const Kernel* kernel : missing) losses.emplace_back(kernel->build, loss);
    add_commands(*step.plain, kernels.plain, false);
    return true;
  }

  /// Returns false if no interpreter will run the step, or its own kernel is the better one to wait
  /// for.
  bool try_awaiting_interpreter(Kernel& kernel, const InterpretedStep& step) {
    const Kernel& least = tiers_.interpreter_.variants_for(step).front();
    if (std::ranges::count(awaited, least.build) > 0) return true;
    if (least.is_built()) return false; // its groups are too small for the teams
    if (least.build->has_failed()) {
      if (traits_.builds == Builds::Never || kernel.build->has_failed()) {
        take_failure(*kernel.build);
        take_failure(*least.build);
      }
      return false;
    }
    if (can_be_built(kernel) && !count_miss(least, step.routine().needs, kernel)) return false;
    await(least.build);
    return true;
  }

  /// An interpreter takes as long to build as many kernels. So until that many have been built
  /// for want of it, in this process or in others, a call waits for its own kernel instead. This
  /// counts one more, and returns whether the interpreter is now the one to build.
  bool count_miss(const Kernel& variant, bytecode::Repertoire repertoire, const Kernel& kernel) {
    const std::int64_t price =
        times_for(traits_).interpreter_prices[static_cast<std::size_t>(repertoire)];
    runtime::Builder& builder = tiers_.stream_.builder();
    if (price == 0 || builder.is_cached(*variant.build)) return true;
    if (std::ranges::count(awaited, kernel.build) > 0 || builder.is_cached(*kernel.build))
      return false;
    return tiers_.stream_.compiler().count_miss(
               fmt::format("interpreter {}", static_cast<int>(repertoire))) > price;
  }

  bool can_be_built(const Kernel& kernel) const {
    return tiers_.may_build() && !kernel.is_built() && !kernel.build->has_failed();
  }

  bool is_worth_waiting_for(const Kernel& kernel, double loss) const {
    const tuning::BuildTimes& times = times_for(traits_);
    return can_be_built(kernel) &&
           (waits_ || loss >= times.build ||
            (loss >= times.load && kernel.build->state == Build::State::Cold &&
             tiers_.stream_.builder().is_cached(*kernel.build)));
  }

  void require(Kernel& kernel) {
    take_failure(*kernel.build);
    if (kernel.is_built()) {
      group_limit = kernel.group_limit;
    } else {
      await(kernel.build);
    }
  }

  // The look goes on after an error, and takes every failure that it meets, so that the next call
  // tries them all again.

  bool adopt(Kernel& kernel) try {
    return kernel.adopt_build(tiers_.stream_);
  } catch (const Error&) {
    if (!failure) failure = std::current_exception();
    return false;
  }

  void take_failure(Build& build) {
    if (const std::exception_ptr own = build.take_failure(); !failure) failure = own;
  }

  void await(const BuildPtr& build) {
    if (std::ranges::count(awaited, build) == 0) awaited.push_back(build);
  }

  Tiers& tiers_;
  const plan::Traits& traits_;
  bool waits_;
};

std::optional<std::int64_t> Tiers::prepare(Executable& executable, bool waits,
                                           std::vector<BuildPtr>* awaited) {
  while (!executable.is_built) {
    Preparation preparation(*this, waits || traits_.builds == Builds::Wait);
    for (std::size_t k = 0; k < executable.plan.size(); ++k)
      preparation.add(executable.plan[k], executable.kernels[k]);
    if (preparation.failure) std::rethrow_exception(preparation.failure);
    if (preparation.group_limit) return preparation.group_limit;
    executable.is_built = preparation.is_built;
    if (preparation.awaited.empty()) {
      for (const auto& [build, loss] : preparation.losses) add_loss(build, loss);
      break;
    }
    if (awaited != nullptr) {
      *awaited = std::move(preparation.awaited);
      break;
    }
    stream_.builder().finish(preparation.awaited);
  }
  return std::nullopt;
}

std::string_view Tiers::forecast(const plan::Step& step, const Executable::StepKernels& kernels,
                                 std::size_t command) const {
  Kernel* const kernel = kernels.own[command].get();
  if (kernel == nullptr || kernel->build->is_ready()) return "";
  const bool is_for_good = !may_build() || kernel->build->has_failed();
  if (traits_.builds == Builds::Wait && !is_for_good) return "";
  if (const auto* const launch = std::get_if<plan::Launch>(&step.commands[command])) {
    if (!InterpretedStep::of(*kernel, *launch, traits_)) return "";
    return is_for_good ? "interpreted" : "interpreted, until it is worth building";
  }
  if (!step.plain) return "";
  return is_for_good ? "as a plain kernel, with its maps interpreted"
                     : "as a plain kernel, with its maps interpreted, until it is worth building";
}

bool Tiers::may_build() const {
  return traits_.builds != Builds::Never &&
         runtime::Builder::programs_promised() < traits_.max_kernels;
}

void Tiers::add_loss(const BuildPtr& build, double loss) {
  build->loss += loss;
  if (build->state != Build::State::Cold || !may_build()) return;
  if (build->runs++ == 0) wanted_.push_back(build);
  total_loss_ += loss;
  const tuning::BuildTimes& times = times_for(traits_);
  if (traits_.all_hot ||
      (build->runs > 1 && build->loss >= times.hot && total_loss_ >= times.patience))
    stream_.builder().request(build);
  if (wanted_.size() < crowded_) return;
  std::erase_if(wanted_, [](const auto& entry) { return entry.expired(); });
  crowded_ = std::max(crowded_, 2 * wanted_.size());
}

bool Tiers::is_overdue(const Build& build, double kernels) const {
  const tuning::BuildTimes& times = times_for(traits_);
  if (build.has_failed() || !may_build()) return false;
  if (traits_.builds == Builds::Wait) return build.loss >= times.hot;
  return build.loss >= kernels * times.build;
}

std::vector<BuildPtr> Tiers::unfinished() {
  const std::int64_t room = traits_.max_kernels - runtime::Compiler::programs_in_process();
  std::vector<BuildPtr> builds;
  for (const std::weak_ptr<Build>& entry : wanted_) {
    BuildPtr build = entry.lock();
    if (build && build->state < Build::State::Ready && std::ssize(builds) < room)
      builds.push_back(std::move(build));
  }
  return builds;
}

} // namespace claret::execute
