// A user's loop with a condition. Its first steps are ordinary calls, which show which of the
// state's arrays a step replaces. If each step from then on is like the last, the rest become a
// recorded loop, which keeps those arrays in storages of its own.

#include "core/error.hpp"
#include "transform/compile/replay_logger.hpp"
#include "transform/loops/recorded_loop.hpp"

#include <claret/detail/recordings.hpp>

#include <algorithm>

namespace claret::compiling {
namespace {

using Arrays = std::vector<Array>;
/// They tell storages apart, and keep none alive.
using Identities = std::vector<std::weak_ptr<graph::Storage>>;

Identities identities_of(const Arrays& arrays) {
  Identities identities;
  for (const Array& array : arrays) identities.push_back(ops::state(array).storage);
  return identities;
}

bool lies_in(const Array& array, const std::weak_ptr<graph::Storage>& storage) {
  return ops::state(array).storage == storage.lock();
}

/// Which arrays the last step has replaced. There is no answer while one of those still shares its
/// storage with the caller's arrays, as after the first step of `a, b = b, a + b`.
std::optional<std::vector<bool>> replaced_among(const Arrays& state, const Identities& last,
                                                const Identities& first) {
  if (state.size() != last.size()) return std::nullopt;
  std::vector<bool> is_replaced;
  for (std::size_t k = 0; k < state.size(); ++k) {
    is_replaced.push_back(!lies_in(state[k], last[k]));
    if (is_replaced[k] &&
        std::ranges::any_of(first, [&](auto& own) { return lies_in(state[k], own); }))
      return std::nullopt;
  }
  return is_replaced;
}

bool have_same_form(const Array& a, const Array& b) {
  const ops::ArrayState& one = ops::state(a);
  const ops::ArrayState& other = ops::state(b);
  return one.dtype == other.dtype && one.layout == other.layout && one.writable == other.writable &&
         one.is_scalar == other.is_scalar &&
         ops::whole_storage_of(a).dtype() == ops::whole_storage_of(b).dtype() &&
         ops::bytes_of_storage(a) == ops::bytes_of_storage(b);
}

bool share_storage(const Array& a, const Array& b) {
  return ops::state(a).storage == ops::state(b).storage;
}

/// The state of the recorded part of a loop.
class CarriedState {
public:
  CarriedState(Arrays state, std::vector<bool> is_replaced)
      : arrays_(std::move(state)), is_replaced_(std::move(is_replaced)) {
    is_tangled_ = is_tangled(arrays_);
    for (std::size_t k = 0; k < arrays_.size(); ++k) {
      if (!is_replaced_[k]) continue;
      const Array copy = ops::whole_storage_of(arrays_[k]).copy();
      arrays_[k] = ops::Access::make<Array>(
          transform::handle_like(ops::state(arrays_[k]), ops::state(copy)));
    }
  }

  Iteration::Changes changes() const {
    Iteration::Changes changes(arrays_.size());
    for (std::size_t k = 0; k < arrays_.size(); ++k) {
      if (is_replaced_[k]) changes[k] = arrays_[k];
    }
    return changes;
  }

  /// Writes a step's results to the storages of its arguments.
  void take(const Arrays& results) const {
    if (!suits(results)) {
      ops::cannot_replay("repeat_until", "cannot loop unless a step returns its arguments, or "
                                         "distinct arrays of their form that it has computed");
    }
    Arrays copies(results.size());
    for (std::size_t k = 0; k < results.size(); ++k) {
      if (is_replaced_[k]) copies[k] = ops::whole_storage_of(results[k]).copy();
    }
    for (std::size_t k = 0; k < results.size(); ++k) {
      if (!is_replaced_[k]) continue;
      Array whole = ops::whole_storage_of(arrays_[k]);
      whole.assign(copies[k].reshape(whole.shape()));
    }
  }

private:
  /// Whether an array that is replaced shares its storage with another.
  bool is_tangled(const Arrays& arrays) const {
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      const auto shares = [&](const Array& other) { return share_storage(arrays[k], other); };
      if (is_replaced_[k] && std::ranges::count_if(arrays, shares) > 1) return true;
    }
    return false;
  }

  bool suits(const Arrays& results) const {
    if (is_tangled_ || results.size() != arrays_.size() || is_tangled(results)) return false;
    const transform::ReplayLogger& log = *transform::ReplayLogger::current();
    for (std::size_t k = 0; k < results.size(); ++k) {
      const auto is_source = [&](const Array& own) { return share_storage(own, results[k]); };
      const bool is_own =
          is_replaced_[k] ? log.has_computed(results[k]) || std::ranges::any_of(arrays_, is_source)
                          : is_source(arrays_[k]);
      if ((!is_own && results[k].size() > 0) || log.picks.has(results[k])) return false;
      if (!have_same_form(results[k], arrays_[k])) return false;
    }
    return true;
  }

  Arrays arrays_;
  std::vector<bool> is_replaced_;
  bool is_tangled_;
};

/// Whether the entries from one on write to any storage that they have not made. That is so for a
/// program's inputs, and for its first `values`.
bool has_effects(const transform::Program& log, std::size_t first_entry, std::size_t values) {
  for (const transform::Entry& entry : std::span(log.entries).subspan(first_entry)) {
    for (const transform::Entry::Write& write : entry.writes) {
      const transform::ValueId first = log.first_values[write.after];
      if (first < values || std::ranges::count(log.inputs, first, &transform::Input::value) > 0)
        return true;
    }
  }
  return false;
}

bool try_the_rest(Iteration& iteration, const Array& is_done, const CarriedState& state,
                  std::int64_t limit) {
  const auto step = [&] {
    state.take(iteration.rehearse_step(state.changes()));
    const transform::Program& log = transform::ReplayLogger::current()->program();
    const std::size_t entries = log.entries.size();
    const std::size_t values = log.first_values.size();
    Array condition = iteration.rehearse_condition(state.changes());
    // A recorded loop also asks after the last step that its limit allows.
    if (has_effects(log, entries, values))
      ops::cannot_replay("repeat_until", "cannot loop on a condition that writes to arrays");
    return condition;
  };
  if (!transform::try_recorded_loop(is_done, step, limit)) return false;
  iteration.replace(state.changes());
  return true;
}

} // namespace

Iteration::~Iteration() = default;

void repeat_until(Iteration& iteration, Int limit) {
  if (limit.value < 0) core::fail<ValueError>("repeat_until: cannot make {} calls", limit.value);
  const Identities first = identities_of(iteration.arrays());
  Identities last;
  bool may_record = !ops::is_logging() || transform::can_log_loop();
  for (std::int64_t steps = 0; steps < limit.value; ++steps) {
    const std::variant<bool, Array> condition = iteration.is_done();
    const Array* const is_done = std::get_if<Array>(&condition);
    if (is_done == nullptr) {
      ops::cannot_replay("repeat_until", "cannot loop on a condition that is no array");
      if (std::get<bool>(condition)) return;
      may_record = false;
    } else if (is_done->size() != 1) {
      core::fail<ValueError>("repeat_until: the condition must have one item, not shape {}",
                             is_done->shape());
    }
    // After as many steps as there are arrays, each has had its chance to leave the state.
    if (may_record && std::cmp_greater(steps, first.size() + 1)) {
      ops::cannot_replay(
          "repeat_until",
          "cannot loop on a step that swaps its arguments, or returns views of them");
      may_record = false;
    }
    may_record = may_record && (steps == 0 || iteration.can_be_rehearsed());
    if (may_record && steps > 0) {
      if (auto is_replaced = replaced_among(iteration.arrays(), last, first)) {
        const CarriedState state(iteration.arrays(), std::move(*is_replaced));
        if (try_the_rest(iteration, *is_done, state, limit.value - steps)) return;
        may_record = false;
      }
    }
    if (is_done != nullptr &&
        (may_record ? transform::is_unexpectedly_true(*is_done, "a loop ends at once")
                    : (*is_done != 0).item<bool>()))
      return;
    if (may_record) last = identities_of(iteration.arrays());
    iteration.advance();
  }
}

} // namespace claret::compiling
