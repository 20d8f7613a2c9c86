// Keeps the recordings of one function, and finds the one that a call needs.

#include "transform/compile/recorder.hpp"

#include <algorithm>

namespace claret {

using transform::Recording;
namespace tuning = plan::tuning;

/// Thread-safe. Its lock is never held while the function, or any other outside code, runs.
class detail::RecordingCache {
public:
  using List = std::vector<std::shared_ptr<Recording>>;

  template <class Predicate>
  List those_that(const Predicate& suits) {
    const std::lock_guard lock(mutex_);
    List found;
    for (const std::shared_ptr<Recording>& recording : recordings_) {
      if (suits(*recording)) found.push_back(recording);
    }
    return found;
  }

  void put_first(const std::shared_ptr<Recording>& recording) {
    std::shared_ptr<Recording> oldest; // destroying it takes its engine's lock, so that comes last
    const std::lock_guard lock(mutex_);
    auto place = std::ranges::find(recordings_, recording);
    if (place == recordings_.end()) {
      if (recordings_.size() < tuning::recordings_kept) recordings_.emplace_back();
      place = recordings_.end() - 1;
      oldest = std::exchange(*place, recording);
    }
    std::rotate(recordings_.begin(), place, place + 1);
  }

  void erase(const List& unwanted) {
    const std::lock_guard lock(mutex_);
    for (const std::shared_ptr<Recording>& recording : unwanted) std::erase(recordings_, recording);
  }

  /// Threads that race here may lose a change, which does no harm.
  void add_debt(int change) {
    const int old = debt.load(std::memory_order_relaxed);
    debt.store(std::clamp(old + change, 0, tuning::greatest_recording_debt),
               std::memory_order_relaxed);
  }

  std::atomic<std::size_t> count = 0;
  /// How many replays it would take to pay for the recordings that have been made.
  std::atomic<int> debt = 0;
  std::atomic<unsigned> calls_in_debt = 0;
  std::atomic<bool> has_warned = false;

private:
  std::mutex mutex_;
  /// From the one that was used last to the oldest.
  List recordings_;
};

namespace compiling {

Recordings::Recordings() : state_(std::make_shared<detail::RecordingCache>()) {}

Replay Recordings::replay(const Flat& arguments, Flat& results, const NoteFilter& accepts) const {
  const transform::Inputs inputs(arguments.arrays);
  const transform::CallKey key(arguments.arrays, arguments.numbers.size(), arguments.form, inputs);
  for (const auto& recording : state_->those_that([&](auto& each) { return each.key == key; })) {
    if (!recording->fits_captures(inputs)) continue;
    std::optional<std::vector<Scalar>> values = recording->values_for(arguments.numbers);
    if (!values) continue;
    if (!recording->is_plain && accepts && !accepts(recording->note)) return Replay::Unrecorded;
    state_->put_first(recording);
    state_->add_debt(-1);
    std::optional<Flat> replayed =
        recording->is_plain ? std::nullopt
                            : recording->replay(arguments.arrays, inputs, std::move(*values));
    if (!replayed) return Replay::Plain;
    results = std::move(*replayed);
    return Replay::Done;
  }
  return Replay::Unrecorded;
}

bool Recordings::wants_recording() const {
  return state_->debt < tuning::greatest_recording_debt - tuning::replays_worth_a_recording ||
         ++state_->calls_in_debt % tuning::calls_between_recordings == 0;
}

bool Recordings::is_restless() const {
  return state_->debt >= tuning::recording_debt_to_report;
}

bool Recordings::follows_a_number() const {
  const auto tied = state_->those_that([](auto& each) { return each.variables.has_fixed_float(); });
  const auto is_like_newest = [&](const auto& each) { return each->key == tied.front()->key; };
  return std::ranges::count_if(tied, is_like_newest) >= tuning::values_of_a_number_to_report;
}

bool Recordings::has_plain_calls() const {
  return !state_->those_that([](const Recording& recording) { return recording.is_plain; }).empty();
}

bool Recordings::should_warn() const {
  return !state_->has_warned.exchange(true);
}

std::size_t Recordings::count() const {
  return state_->count;
}

std::vector<std::pair<std::string, std::int64_t>> Recordings::forms_and_notes() const {
  std::vector<std::pair<std::string, std::int64_t>> list;
  for (const auto& recording : state_->those_that([](auto& /*any*/) { return true; }))
    list.emplace_back(recording->key.form, recording->note);
  return list;
}

void Recordings::forget(const std::string& form) const {
  state_->erase(state_->those_that([&](auto& recording) { return recording.key.form == form; }));
}

Recorder::Recorder(Mode mode) : state_(std::make_unique<detail::RecorderState>(mode)) {}

Recorder::~Recorder() = default;

Array Recorder::add_argument(const Array& array) {
  return state_->add_argument(array);
}

Scalar Recorder::add_argument(const Scalar& number) {
  return state_->add_argument(number);
}

Scalar Recorder::derive(const Scalar& value) {
  return state_->derive(value);
}

const std::optional<std::string>& Recorder::obstacle() const {
  return state_->obstacle;
}

void Recorder::give_up() {
  if (!state_->obstacle) state_->obstacle.emplace();
}

bool Recorder::has_kept_arrays(const Flat& results) const {
  return state_->has_kept_arrays(results.arrays);
}

void Recorder::keep(const Recordings& recordings, std::string form, const Flat& results,
                    Derivation derivation) {
  detail::RecordingCache& cache = *recordings.state_;
  cache.put_first(state_->finish(std::move(form), results, std::move(derivation)));
  ++cache.count;
  // The replay that follows a rehearsal pays nothing off.
  cache.add_debt(tuning::replays_worth_a_recording + (state_->mode == Mode::Run ? 0 : 1));
}

std::string Recorder::explain(const Flat& results) {
  return state_->explain(results);
}

bool is_recording() {
  return ops::current_logger() != nullptr;
}

void without_recording(const std::function<void()>& action) {
  const ops::AudienceScope unlogged({});
  action();
}

void cannot_replay(const char* name, const char* problem) {
  ops::cannot_replay(name, problem);
}

std::optional<Array> picked_view(const Array& base, std::vector<AnyIndex> key, const Array& like) {
  transform::ReplayLogger* const logger = transform::ReplayLogger::current();
  return logger != nullptr ? logger->picks.add(base, std::move(key), like) : std::nullopt;
}

bool is_picked(const Array& array) {
  const transform::ReplayLogger* const logger = transform::ReplayLogger::current();
  return logger != nullptr && logger->picks.has(array);
}

Scalar as_current(const Scalar& number) {
  return core::Variables::is_current(number) ? number : core::untagged(number);
}

Scalar recorded_value(const Scalar& number) {
  return core::untagged(number);
}

} // namespace compiling
} // namespace claret
