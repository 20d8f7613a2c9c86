// Finds or makes the recording that a call of a compiled function needs, and replays it.

#include "core/error.hpp"
#include "ops/compile/recorder.hpp"

#include <algorithm>
#include <chrono>

namespace claret {
namespace {

using compiling::Body;
using compiling::Flat;
using ops::Recorder;
using ops::Recording;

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

} // namespace

/// Thread-safe. Its lock is never held while the function, or any other outside code, runs.
class detail::RecordingCache {
public:
  struct Match {
    std::shared_ptr<Recording> recording;
    std::vector<Scalar> values;
  };

  Match find_or_record(const Body& body, const Flat& arguments, const ops::Inputs& inputs) {
    for (std::shared_ptr<Recording>& candidate : candidates_for({arguments, inputs})) {
      if (!candidate->fits_aliases(inputs)) continue;
      if (std::optional<std::vector<Scalar>> values = candidate->values_for(arguments.numbers)) {
        put_first(candidate);
        return {std::move(candidate), std::move(*values)};
      }
    }
    const std::shared_ptr<Recording> recording = Recorder::record(body, arguments);
    ++count;
    put_first(recording);
    return {recording, recording->variables.values()};
  }

  std::atomic<std::size_t> count = 0;

private:
  std::vector<std::shared_ptr<Recording>> candidates_for(const ops::CallKey& key) {
    const std::lock_guard lock(mutex_);
    std::vector<std::shared_ptr<Recording>> found;
    for (const std::shared_ptr<Recording>& recording : recordings_) {
      if (recording->key == key) found.push_back(recording);
    }
    return found;
  }

  void put_first(const std::shared_ptr<Recording>& recording) {
    std::shared_ptr<Recording> oldest; // destroying it takes its engine's lock, so that comes last
    const std::lock_guard lock(mutex_);
    auto place = std::ranges::find(recordings_, recording);
    if (place == recordings_.end()) {
      if (recordings_.size() < plan::tuning::recordings_kept) recordings_.emplace_back();
      place = recordings_.end() - 1;
      oldest = std::exchange(*place, recording);
    }
    std::rotate(recordings_.begin(), place, place + 1);
  }

  std::mutex mutex_;
  /// From the one that was used last to the oldest.
  std::vector<std::shared_ptr<Recording>> recordings_;
};

namespace compiling {

Recordings::Recordings() : state_(std::make_shared<detail::RecordingCache>()) {}

Flat Recordings::call(const Body& body, const Flat& arguments) const {
  // Inside another compiled function, this one becomes part of that one's recording.
  if (is_recording()) return body(arguments);
  const ops::Inputs inputs(arguments.arrays);
  auto [recording, values] = state_->find_or_record(body, arguments, inputs);
  return recording->replay(arguments, inputs, std::move(values));
}

Flat Recordings::repeat(const Body& body, Int count, Flat state) const {
  if (count.value < 0) core::fail<ValueError>("repeat: cannot make {} calls", count.value);
  InterruptPoll poll;
  for (std::int64_t done = 0; done < count.value; ++done) {
    poll.check();
    Flat results = call(body, state);
    if (results.form.empty()) {
      state.note = results.note;
    } else {
      state = std::move(results);
    }
  }
  return state;
}

std::string Recordings::explain(const Body& body, const Flat& arguments) {
  std::string text = "// 0 kernels\n";
  Recorder::record(body, arguments, &text);
  return text;
}

std::size_t Recordings::count() const {
  return state_->count;
}

bool is_recording() {
  return Recorder::current() != nullptr;
}

Scalar recorded_value(const Scalar& number) {
  std::ignore = core::variable_of(number); // it throws if the number is out of date
  return core::untagged(number);
}

Scalar derived_number(const Scalar& value) {
  if (!is_recording()) throw ValueError("compile: no function is being recorded");
  return Recorder::current()->derive(value);
}

void set_derivation(Derivation derivation) {
  if (is_recording()) Recorder::current()->set_derivation(std::move(derivation));
}

} // namespace compiling
} // namespace claret
