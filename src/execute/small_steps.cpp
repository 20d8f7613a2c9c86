#include "execute/small_steps.hpp"

#include "execute/evaluation.hpp"
#include "execute/executor.hpp"
#include "plan/small_step.hpp"

namespace claret::execute {
namespace {

struct SharedPlan {
  /// It is null if the form has no plan.
  std::shared_ptr<Executable> executable{};
  std::vector<codegen::Number> fields{};
};

struct SmallPlans {
  runtime::LruCache<plan::SmallStep::Form, SharedPlan, plan::SmallStep::FormHash> by_form{
      tuning::plans_kept};
  /// Those that are not in use. A signal's handler may call Claret while this thread waits.
  std::vector<std::unique_ptr<plan::SmallStep>> spare;
};

plan::Launch& launch_of(Executable& executable) {
  return std::get<plan::Launch>(executable.plan.front().commands.front());
}

bool has_builds(const std::vector<runtime::BuildPtr>* awaited) {
  return awaited != nullptr && !awaited->empty();
}

bool run_step(Engine& engine, SmallPlans& plans, const plan::SmallStep& step,
              std::vector<runtime::BuildPtr>* awaited) {
  SharedPlan& shared = plans.by_form.get(step.form(), [&] {
    std::optional<plan::Plan> plan = step.make_plan(engine.traits());
    if (!plan) return SharedPlan();
    const auto executable =
        std::make_shared<Executable>(with_kernels(engine, std::move(*plan), step.nodes()));
    return SharedPlan{executable, codegen::numbers_of(launch_of(*executable).spec)};
  });
  if (!shared.executable) return false;
  // A tape keeps the numbers that it was given.
  if (shared.executable.use_count() > 1)
    shared.executable = std::make_shared<Executable>(*shared.executable);
  const std::shared_ptr<Executable> executable = shared.executable;
  step.adapt(launch_of(*executable), shared.fields);
  if (engine.tiers().prepare(*executable, engine.tape != nullptr, awaited)) return false;
  if (!has_builds(awaited)) run(engine, executable, step.nodes(), false);
  return true;
}

} // namespace

bool try_small_steps(Engine& engine, Node& root, Reason reason, const Node* writable,
                     std::vector<runtime::BuildPtr>* awaited) {
  if (root.size > tuning::small::max_items && writable == nullptr) return false;
  SmallPlans& plans = engine.cache<SmallPlans>();
  if (plans.spare.empty()) plans.spare.push_back(std::make_unique<plan::SmallStep>());
  std::unique_ptr<plan::SmallStep> step = std::move(plans.spare.back());
  plans.spare.pop_back();

  bool is_taken = step->take(root, reason, writable);
  while (is_taken && !step->reductions().empty() && !has_builds(awaited)) {
    const NodePtr reduction = step->reductions().front()->shared_from_this();
    if (!try_small_steps(engine, *reduction, Reason::OtherRows, nullptr, awaited))
      evaluate(engine, reduction, Reason::OtherRows);
    is_taken = step->take(root, reason, writable);
  }
  is_taken = has_builds(awaited) || (is_taken && run_step(engine, plans, *step, awaited));
  plans.spare.push_back(std::move(step));
  return is_taken;
}

} // namespace claret::execute
