#include "transform/loops/iterate.hpp"

#include "execute/lookahead.hpp"
#include "transform/loops/recorded_loop.hpp"

namespace claret::sparse {
namespace {

std::vector<Array> values_of(const std::vector<Array*>& variables) {
  std::vector<Array> values;
  values.reserve(variables.size());
  for (const Array* variable : variables) values.push_back(*variable);
  return values;
}

void give(const std::vector<Array*>& variables, std::vector<Array> values) {
  for (std::size_t k = 0; k < variables.size(); ++k) *variables[k] = std::move(values[k]);
}

/// No array is ever written, so saving the state costs nothing.
class MethodStepper final : public execute::Stepper {
public:
  explicit MethodStepper(const Method& method)
      : method_(method), tally_(transform::first_tally(method.is_done())), state_(method.state) {
    state_.push_back(&tally_);
    eval(values_of(state_));
  }

  void step() override {
    method_.step();
    tally_ = transform::next_tally(tally_, method_.is_done());
    eval(values_of(state_));
  }
  std::int64_t tally() override { return tally_.item<std::int64_t>(); }
  void save() override { saved_ = values_of(state_); }
  void restore() override { give(state_, std::exchange(saved_, {})); }

private:
  const Method& method_;
  Array tally_;
  std::vector<Array*> state_;
  std::vector<Array> saved_;
};

bool try_recording(const Method& method, std::int64_t limit) {
  for (Array* variable : method.state) *variable = variable->copy();
  std::vector<Array> carried = values_of(method.state);
  const auto step = [&] {
    method.step();
    // One variable may now be what another was.
    for (Array* variable : method.state) *variable = variable->copy();
    for (std::size_t k = 0; k < carried.size(); ++k) carried[k].assign(*method.state[k]);
    return method.is_done();
  };
  const bool has_run = transform::try_recorded_loop(method.is_done(), step, limit);
  give(method.state, std::move(carried));
  return has_run;
}

} // namespace

void iterate(const Method& method, std::int64_t limit) {
  if (transform::can_log_loop() && try_recording(method, limit)) return;
  std::int64_t bytes = 0;
  for (const Array* variable : method.state) bytes += ops::bytes_of_storage(*variable);
  const plan::Traits& traits = ops::state(*method.state.front()).engine->traits();
  MethodStepper stepper(method);
  const double look_cost =
      execute::steps_per_look(plan::tuning::lookahead::launches_of_a_solver, bytes, traits);
  execute::step_until_done(stepper, limit, method.is_brief ? look_cost : 0);
}

} // namespace claret::sparse
