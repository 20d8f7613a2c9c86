#include "transform/levels/reverse.hpp"

#include "plan/tuning.hpp"
#include "runtime/stream.hpp"
#include "transform/levels/differentiator.hpp"
#include "transform/log_writer.hpp"

namespace claret::transform {
namespace {

namespace limits = plan::tuning::derivatives;

/// Estimates the memory that the steps of a segment keep. It is the smaller of two bounds: the
/// sizes of the arrays that they need, and all that has been stored meanwhile.
class SegmentMeter {
public:
  void start_segment() { needed_ = stored_ = 0; }

  void add_needed(const Array& array) { needed_ += size_of(array); }

  /// A rehearsal stores only what it cuts, so the result of any entry that ends a kernel is added.
  void add_result(const Array& result, bool ends_kernel) {
    const ops::EnginePtr& engine = ops::state(result).engine;
    const auto lock = engine->lock();
    const auto [last, is_new] = stored_by_.try_emplace(engine.get(), engine->stored_bytes);
    stored_ += engine->stored_bytes - std::exchange(last->second, engine->stored_bytes);
    if (is_new) memory_ = engine->real().stream().pool().limit();
    if (!ends_kernel) return;
    if (engine->original()) stored_ += size_of(result);
    add_array(result);
  }

  void add_array(const Array& array) { largest_ = std::max(largest_, size_of(array)); }

  bool is_full() const { return std::min(needed_, stored_) > budget(); }

  std::int64_t budget() const {
    const std::int64_t wanted =
        std::max({limits::least_segment_bytes, limits::arrays_per_segment * largest_,
                  memory_.value_or(0) / limits::least_segment_share});
    return std::min(wanted, memory_.value_or(INT64_MAX) / limits::segment_share);
  }

private:
  /// Sums of these cannot overflow.
  static std::int64_t size_of(const Array& array) {
    constexpr std::int64_t most = std::int64_t{1} << 40;
    return std::min(ops::state(array).layout.distinct_size(), most / array.itemsize()) *
           array.itemsize();
  }

  std::int64_t needed_ = 0;
  std::int64_t stored_ = 0;
  std::int64_t largest_ = 0;
  std::optional<std::int64_t> memory_;
  std::unordered_map<const detail::Engine*, std::int64_t> stored_by_;
};

class Reverse final : public Differentiator, LogWriter {
public:
  Reverse(const char* name, History& history) : Differentiator(name), history_(history) {
    history_.level = serial();
  }

  /// Returns the array that the function gets.
  Array add_primal(const Array& primal) {
    Array own = add_argument(primal, primal);
    if (own.size() > 0) activate(own, view_of(own).value.value());
    meter_.add_array(own);
    return own;
  }

  /// It has no value unless the array has a derivative.
  View active_view_of(const Array& array) {
    return is_bound(array) && is_active(array) ? view_of(array) : View{{}, {}, bool_, false, false};
  }

  Arrays run(const ArrayMap& function, const Arrays& primals) {
    return Level::run(function, primals, assign_back);
  }

  void finish() {
    history_.is_active_value.resize(program().first_values.size());
    history_.program = take_program();
  }

  /// Where a loop collects its results, a checkpoint at every step would take quadratic time.
  void keep_checkpoint() override {
    const std::size_t entries = program().entries.size() - history_.segments.back();
    wants_checkpoint_ = history_.checkpoints.back().values.size() <= entries + limits::few_values;
  }

private:
  Array admit(const Array& array) override { return array; }

  Arrays perform(const ops::Operation& operation, Arrays operands) override {
    return transform::perform(operation, std::move(operands));
  }

  void activate(const Array& array, ValueId value) {
    follow(array);
    Flags& flags = history_.is_active_value;
    flags.resize(std::max<std::size_t>(flags.size(), value + 1));
    flags[value] = true;
    const ValueId first = program().first_values[value];
    history_.extents.resize(flags.size());
    if (history_.extents[first]) return;
    const Array whole = ops::whole_storage_of(array);
    history_.extents[first] = {whole.shape(), whole.dtype()};
  }

  bool is_input(ValueId value) const {
    return std::ranges::binary_search(program().inputs, value, {}, &Input::value);
  }

  void start_segment() {
    const std::size_t segment = history_.segments.size();
    history_.segments.push_back(program().entries.size());
    history_.steps.clear();
    meter_.start_segment();
    wants_checkpoint_ = false;
    Checkpoint newest{segment, {}};
    std::int64_t bytes = 1;
    for (const auto& [value, whole] : living_values()) {
      if (is_input(value)) continue;
      newest.values.emplace_back(value, Residual(whole));
      bytes += std::min(whole.nbytes(), meter_.budget());
    }
    history_.most_checkpoints = std::max(limits::least_checkpoints, meter_.budget() / bytes);
    std::vector<Checkpoint>& kept = history_.checkpoints;
    const auto is_between = [&](const Checkpoint& own) { return own.segment % stride_ != 0; };
    if (is_between(kept.back())) kept.pop_back();
    if (std::ssize(kept) > history_.most_checkpoints) {
      stride_ *= 2;
      std::erase_if(kept, is_between);
    }
    kept.push_back(std::move(newest));
  }

  /// What comes before any entry.
  void prepare(const ops::Request& request) {
    if (!history_.steps.empty() && (wants_checkpoint_ || meter_.is_full())) start_segment();
    for (const std::size_t target : request.targets) {
      const Array& array = request.operands[target];
      const std::optional<ValueId> value = view_of(array).value;
      if (value && is_input(*value))
        history_.inputs.try_emplace(*value, ops::whole_storage_of(array));
    }
  }

  Arrays add(ops::Request request, bool is_step) {
    const bool is_map = request.operation->identity() == ops::identity_of(ops::apply_to_list);
    Arrays results = add_entry(std::move(request));
    history_.is_active_entry.push_back(is_step);
    for (const Array& result : results) meter_.add_result(result, !is_map);
    return results;
  }

  Arrays perform_constant(ops::Request request) override {
    prepare(request);
    return add(std::move(request), false);
  }

  Arrays differentiate(ops::Request request, const Flags& is_active, const Rule& rule) override {
    prepare(request);
    const bool writes = !request.targets.empty();
    const bool ends = writes && ends_activity(request, is_active, rule);
    const Array target = writes ? request.operands[0] : Array();
    Step step(program().entries.size(), request.operands, is_active, rule);
    for (std::size_t k = 0; k < is_active.size(); ++k) {
      if (rule.keeps(k, request.operands[k], is_active)) meter_.add_needed(request.operands[k]);
    }

    Arrays results = add(std::move(request), true);
    const Entry& entry = program().entries.back();
    if (ends) unmark(target);
    if (writes && !ends) activate(target, entry.writes[0].after);
    if (!writes && std::ranges::none_of(results, is_inexact)) {
      history_.is_active_entry.back() = false;
      return results;
    }
    for (std::size_t k = 0; k < results.size(); ++k) {
      if (entry.results[k] && is_inexact(results[k])) activate(results[k], *entry.results[k]);
      if (rule.needs_results) meter_.add_needed(results[k]);
    }
    step.keep_results(entry, results, rule);
    history_.steps.push_back(std::move(step));
    return results;
  }

  History& history_;
  SegmentMeter meter_;
  bool wants_checkpoint_ = false;
  /// The segments from one checkpoint to the next.
  std::size_t stride_ = 1;
};

} // namespace

Linearization::Linearization(const char* name, const ArrayMap& function, Arrays primals,
                             const Flags& varies) {
  Reverse level(name, history_);
  for (std::size_t k = 0; k < primals.size(); ++k) {
    if (varies[k]) primals[k] = level.add_primal(primals[k]);
    primal_views_.push_back(level.active_view_of(primals[k]));
  }
  results_ = level.run(function, primals);
  for (const Array& result : results_) result_views_.push_back(level.active_view_of(result));
  level.finish();
}

void Linearization::freeze() {
  if (history_.segments.size() == 1) return history_.program.inputs.clear();
  for (const Input& input : history_.program.inputs)
    history_.inputs.try_emplace(input.value, input.whole);
}

Arrays Linearization::pull(const Arrays& cotangents, bool consumes) {
  Adjoints adjoints(history_.program, history_.extents);
  for (std::size_t k = 0; k < cotangents.size(); ++k) adjoints.add(result_views_[k], cotangents[k]);
  if (consumes) results_.clear();
  run_backward(history_, adjoints, consumes);
  Arrays found;
  for (const View& primal : primal_views_) found.push_back(adjoints.find(primal));
  return found;
}

} // namespace claret::transform
