#include "transform/loops/recorded_loop.hpp"

#include "execute/tape_loop.hpp"
#include "ops/checks.hpp"
#include "ops/logged.hpp"
#include "transform/compile/replay_logger.hpp"

#include <claret/claret.hpp>

namespace claret::transform {
namespace {

constexpr const char* until = "repeat_until";

const ops::EnginePtr& real_engine(const ops::EnginePtr& engine) {
  return engine->original() ? engine->original() : engine;
}

/// Its operands are the step's inputs, but for the uploads.
class LoopOperation final : public ops::Operation {
public:
  LoopOperation(Program step, std::int64_t limit) : step_(std::move(step)), limit_(limit) {}

  Identity identity() const override { return ops::identity_of(try_recorded_loop); }
  bool equals(const Operation& /*other*/) const override { return false; }

  std::vector<Array> apply(std::vector<Array> operands) const override {
    const ops::EnginePtr& engine = ops::state(operands.front()).engine;
    if (engine->tape != nullptr && engine->tape->is_rehearsal()) return {};
    std::vector<graph::Storage*> storages;
    storages.reserve(operands.size());
    for (const Array& operand : operands) storages.push_back(ops::state(operand).storage.get());
    const auto lock = engine->lock();
    execute::run_loop(*engine, storages, limit_,
                      [&](const auto& forms) { return write_tape(engine, forms); });
    return {};
  }

private:
  execute::Tape write_tape(const ops::EnginePtr& engine,
                           const execute::TapeLoop::Forms& forms) const {
    StandIn stand_in(real_engine(engine), {.outer = engine->tape});
    const ops::AudienceScope audience({.engines = &stand_in});
    Rerun rerun(step_, stand_in.engine());
    auto form = forms.begin();
    for (const Input& input : step_.inputs) {
      rerun.give(input.value, input.is_upload ? stand_in.add_constant(input.whole)
                                              : stand_in.add_input(form->first, form->second));
      if (!input.is_upload) ++form;
    }
    rerun.run({});
    return stand_in.tape().finish({});
  }

  Program step_;
  std::int64_t limit_;
};

/// Rehearses one step, for as long as it lives. Its numbers stay variables of the outer recording.
class StepLogger final : public ReplayLogger {
public:
  StepLogger() : outer_(current()), audience_({.logger = this}) {}

  std::vector<Array> log(ops::Request request) override {
    return picks.add_entry(std::move(request));
  }
  void log_upload(const Array& array) override {
    if (outer_ != nullptr) outer_->log_upload(array); // or it would seem to be a captured array
    add_upload(array);
  }

  void note_obstacle(std::string problem) override {
    has_obstacle = true;
    if (outer_ != nullptr) outer_->note_obstacle(problem);
    throw ValueError(problem);
  }

  void note_generator(const std::shared_ptr<detail::RandomStream>& /*stream*/) override {}
  bool has_made(const std::shared_ptr<detail::RandomStream>& /*stream*/) const override {
    return false;
  }
  std::pair<Scalar, Scalar> draw(const std::shared_ptr<detail::RandomStream>& /*stream*/,
                                 std::uint64_t /*blocks*/) override {
    ops::cannot_replay(until, "cannot draw random numbers in a loop with a condition");
    return {0, 0};
  }

  /// The step may have caught the error.
  bool has_obstacle = false;

private:
  Array admit(const Array& array) override {
    if (stage_.has(array)) return array;
    if (outer_ != nullptr) outer_->view_of(array);
    return stage_.stand_in_for(array);
  }

  std::vector<Array> perform(const ops::Operation& operation,
                             std::vector<Array> operands) override {
    const ops::AudienceScope inside({this, true, &stage_});
    return operation.apply(std::move(operands));
  }

  ReplayLogger* outer_;
  Stage stage_{[](const ops::EnginePtr& engine) { return real_engine(engine); }};
  ops::AudienceScope audience_;
};

std::optional<ops::Request> rehearse(Array tally, const std::function<Array()>& step,
                                     std::int64_t limit) {
  StepLogger logger;
  logger.view_of(tally); // so that it is the first input
  tally.assign(next_tally(tally, step()));
  if (logger.has_obstacle) return std::nullopt;

  Program program = logger.take_program();
  std::vector<bool> is_written(program.first_values.size());
  for (const Entry& entry : program.entries) {
    for (const Entry::Write& write : entry.writes)
      is_written[program.first_values[write.after]] = true;
  }
  ops::Request request{until, nullptr, {}, {}};
  for (Input& input : program.inputs) {
    if (input.is_upload) continue;
    if (is_written[input.value]) request.targets.push_back(request.operands.size());
    request.operands.push_back(std::exchange(input.whole, {}));
  }
  request.operation = std::make_shared<LoopOperation>(std::move(program), limit);
  return request;
}

/// A picked view follows its base from one entry to the next, but not from step to step.
bool writes_under_a_pick(const ops::Request& loop) {
  const PickedViews& picks = ReplayLogger::current()->picks;
  return std::ranges::any_of(loop.operands, [&](const Array& array) { return picks.has(array); }) &&
         std::ranges::any_of(loop.targets, [&](std::size_t target) {
           return picks.is_changed_with(loop.operands[target]);
         });
}

Array as_condition(const Array& array) {
  return array.reshape(Shape{}) != 0;
}

} // namespace

bool can_log_loop() {
  return ReplayLogger::current() != nullptr;
}

Array first_tally(const Array& is_done) {
  return -as_condition(is_done).astype(int64);
}

Array next_tally(const Array& tally, const Array& is_done) {
  return where(tally < 0, tally, where(as_condition(is_done), ~(tally + 1), tally + 1));
}

bool try_recorded_loop(const Array& is_done, const std::function<Array()>& step,
                       std::int64_t limit) try {
  std::optional<ops::Request> request = rehearse(first_tally(is_done), step, limit);
  if (request && can_log_loop() && writes_under_a_pick(*request)) {
    ops::cannot_replay(until, "cannot loop on a step that writes under a view at a computed index");
  }
  if (request && can_log_loop()) {
    ops::current_logger()->log(std::move(*request));
  } else if (request) {
    request->operation->apply(std::move(request->operands));
  }
  return request.has_value();
} catch (const Interrupted&) {
  throw;
} catch (const Error&) {
  return false;
}

bool is_unexpectedly_true(const Array& condition, const char* event) {
  const Array is_true = as_condition(condition);
  if (!can_log_loop()) return is_true.item<bool>();
  // The first call of a C++ function really runs.
  if (!ops::state(is_true).engine->original()) {
    const bool holds = [&] {
      const ops::AudienceScope unlogged({});
      return is_true.item<bool>();
    }();
    if (holds) {
      ops::cannot_replay(until,
                         fmt::format("cannot be recorded by a call in which {}", event).c_str());
      return true;
    }
  }
  ops::refuse_now(is_true, graph::Failure::NotConverged);
  return false;
}

} // namespace claret::transform
