// Calls of a compiled C++ function. Its first call really runs while it is logged, since what a
// lambda does on the host could not be undone.

#include "core/error.hpp"
#include "core/variables.hpp"
#include "runtime/blocking.hpp"

#include <claret/detail/recordings.hpp>

#include <algorithm>
#include <chrono>

namespace claret::compiling {
namespace {

/// Lets Ctrl-C end a loop that may never wait for the device. Asking the interpreter costs more
/// than a small replay, so it is asked only now and then.
class InterruptPoll {
public:
  void check() {
    if (!runtime::interruptible() || Clock::now() < next_) return;
    runtime::handle_signals();
    if (runtime::interrupted()) throw Interrupted("repeat: interrupted");
    next_ = Clock::now() + period;
  }

private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds period{10};

  Clock::time_point next_ = Clock::now() + period;
};

Flat call_with(Recorder& recorder, const Body& body, const Flat& arguments) {
  Flat given{.form = arguments.form, .note = arguments.note};
  for (const Array& array : arguments.arrays) given.arrays.push_back(recorder.add_argument(array));
  for (const Scalar& number : arguments.numbers)
    given.numbers.push_back(recorder.add_argument(number));
  return body(given);
}

class FlatIteration final : public Iteration {
public:
  FlatIteration(const CompiledBody& step, const Condition& condition, Flat& present)
      : state(present), step_(step), condition_(condition) {}

  std::vector<Array> arrays() override { return state.arrays; }
  void replace(const Changes& changes) override { state = changed(changes); }
  std::variant<bool, Array> is_done() override { return condition_(state); }

  void advance() override {
    poll_.check();
    step(state);
  }

  bool can_be_rehearsed() override { return !step_.recordings.has_plain_calls(); }

  std::vector<Array> rehearse_step(const Changes& changes) override {
    Flat next = changed(changes);
    step(next);
    if (next.form != state.form ||
        !std::ranges::equal(next.numbers, state.numbers, core::are_interchangeable))
      cannot_replay("repeat_until", "cannot loop on a step that changes anything but arrays");
    return std::move(next.arrays);
  }

  Array rehearse_condition(const Changes& changes) override {
    return std::get<Array>(condition_(changed(changes)));
  }

  Flat& state;

private:
  Flat changed(const Changes& changes) const {
    Flat other = state;
    for (std::size_t k = 0; k < changes.size(); ++k)
      other.arrays[k] = changes[k].value_or(state.arrays[k]);
    return other;
  }

  void step(Flat& given) const {
    Flat results = step_.call(given);
    if (!results.form.empty()) given = std::move(results);
  }

  const CompiledBody& step_;
  const Condition& condition_;
  InterruptPoll poll_;
};

} // namespace

bool is_bound(const Array& array) {
  return detail::Access::state(array) != nullptr;
}

bool are_same(const Flat& a, const Flat& b) {
  const auto handle = [](const Array& array) { return detail::Access::state(array).get(); };
  return a.form == b.form && std::ranges::equal(a.arrays, b.arrays, {}, handle, handle) &&
         std::ranges::equal(a.numbers, b.numbers, core::are_interchangeable);
}

std::string CompiledBody::describe(const std::string& problem) const {
  return fmt::format("compile: {}, line {}: {}", file, line, problem);
}

void CompiledBody::complain(const std::string& problem, const char* outcome) const {
  if (is_strict) throw ValueError(describe(problem));
  if (recordings.should_warn()) fmt::print(stderr, "claret: {}. {}.\n", describe(problem), outcome);
}

Flat CompiledBody::record(const Flat& arguments) const {
  // A strict function is rehearsed, so that one which is refused has changed no array.
  Recorder recorder(is_strict ? Recorder::Mode::Rehearse : Recorder::Mode::Run);
  Flat results = call_with(recorder, body, arguments);
  if (!recorder.obstacle() && recorder.has_kept_arrays(results)) {
    throw ValueError(describe("the function keeps an array that it has computed, which a replay "
                              "would not do; return it, or write to an array with assign()"));
  }
  try {
    if (!is_strict || !recorder.obstacle()) recorder.keep(recordings, arguments.form, results);
  } catch (const Error&) {
    // The call has been made, and what the device cannot do now stays pending, as in plain code.
    if (is_strict) throw;
  }
  if (recorder.obstacle()) {
    if (is_strict) recordings.forget(arguments.form);
    complain(*recorder.obstacle(), "It runs as plain code");
  } else if (recordings.is_restless()) {
    complain("it keeps being recorded again, for new shapes or numbers",
             "That is slow; a number that changes should be a Scalar");
  } else if (recordings.follows_a_number() && recordings.should_warn()) {
    fmt::print(
        stderr, "claret: {}.\n",
        describe("it is recorded again for each value of a Scalar, since real() or a function "
                 "such as arange() reads that value; compute with the Scalar itself"));
  }
  for (Scalar& number : results.numbers) number = recorded_value(number);
  return results;
}

Flat CompiledBody::call(const Flat& arguments) const {
  // Inside another compiled function, this one becomes part of that one's recording.
  if (is_recording()) return body(arguments);
  Flat results;
  Replay outcome = recordings.replay(arguments, results);
  if (outcome == Replay::Unrecorded && recordings.wants_recording()) {
    if (!is_strict) return record(arguments);
    record(arguments);
    outcome = recordings.replay(arguments, results);
  }
  return outcome == Replay::Done ? results : body(arguments);
}

void CompiledBody::repeat(Int count, Flat& state) const {
  if (count.value < 0) core::fail<ValueError>("repeat: cannot make {} calls", count.value);
  InterruptPoll poll;
  for (std::int64_t done = 0; done < count.value; ++done) {
    poll.check();
    Flat results = call(state);
    if (!results.form.empty()) state = std::move(results);
  }
}

void CompiledBody::repeat_until(const Condition& is_done, Int limit, Flat& state) const {
  FlatIteration iteration(*this, is_done, state);
  compiling::repeat_until(iteration, limit);
}

std::string CompiledBody::explain(const Flat& arguments) const {
  Recorder recorder(Recorder::Mode::Rehearse);
  return recorder.explain(call_with(recorder, body, arguments));
}

} // namespace claret::compiling
