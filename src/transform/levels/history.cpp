#include "transform/levels/history.hpp"

#include "transform/levels/differentiator.hpp"
#include "transform/levels/waists.hpp"

#include <map>

namespace claret::transform {
namespace {

/// Runs the entries of some segments again.
class Replay {
public:
  Replay(const History& history, const std::vector<std::size_t>& last_uses, const Checkpoint& start)
      : history_(history), last_uses_(last_uses), position_(history.segments[start.segment]) {
    for (const auto& [value, items] : start.values) {
      if (last_uses_[value] >= position_) values_.emplace(value, items.recall());
    }
  }

  /// Goes on to the start of a segment, and notes the steps on the way if `steps` is given.
  void run_to(std::size_t segment, std::vector<Step>* steps) {
    for (; position_ < history_.segments[segment]; ++position_) {
      const bool is_step = steps != nullptr && history_.is_active_entry[position_];
      perform_entry(history_.program.entries[position_], is_step ? steps : nullptr);
    }
  }

  Checkpoint checkpoint(std::size_t segment) const {
    Checkpoint own{segment, {}};
    for (const auto& [value, array] : values_)
      own.values.emplace_back(value, Residual(ops::whole_storage_of(array)));
    return own;
  }

private:
  Array array_for(const View& view, const Queue& queue) {
    if (!view.value) return empty(view.layout.shape, view.dtype, queue);
    auto found = values_.find(*view.value);
    if (found == values_.end()) {
      const auto kept = history_.inputs.find(*view.value);
      const auto& inputs = history_.program.inputs;
      found = values_
                  .emplace(
                      *view.value,
                      kept != history_.inputs.end()
                          ? kept->second.recall()
                          : std::ranges::lower_bound(inputs, *view.value, {}, &Input::value)->whole)
                  .first;
    }
    return ops::view_into(found->second, view.layout, view.dtype);
  }

  void keep(ValueId value, Array array) {
    values_.erase(value);
    if (last_uses_[value] > position_) values_.emplace(value, std::move(array));
  }

  void perform_entry(const Entry& entry, std::vector<Step>* steps) {
    const core::Caller caller(entry.name);
    Arrays operands;
    Flags is_active;
    for (const View& view : entry.operands) {
      operands.push_back(array_for(view, history_.program.inputs.front().whole.queue()));
      is_active.push_back(view.value && history_.is_active_value[*view.value]);
    }
    for (const auto& [before, after] : entry.writes)
      keep(after, std::move(values_.extract(before).mapped()));
    for (const View& view : entry.operands) {
      if (view.value && last_uses_[*view.value] == position_) values_.erase(*view.value);
    }
    const Rule rule = steps != nullptr ? derivative_rule(*entry.operation, history_.level) : Rule();
    if (steps != nullptr) steps->emplace_back(position_, operands, std::move(is_active), rule);
    Arrays results = perform(*entry.operation, std::move(operands));
    if (steps != nullptr) steps->back().keep_results(entry, results, rule);
    for (std::size_t k = 0; k < results.size(); ++k) {
      if (entry.results[k]) keep(*entry.results[k], std::move(results[k]));
    }
  }

  const History& history_;
  const std::vector<std::size_t>& last_uses_;
  std::size_t position_;
  /// Ordered, so that a checkpoint's ops are the same in every run.
  std::map<ValueId, Array> values_;
};

class BackwardPass {
public:
  BackwardPass(History& history, Adjoints& adjoints)
      : history_(history), adjoints_(adjoints), last_uses_(last_uses(history.program, {})),
        is_waist_(find_waists(history, last_uses_)) {}

  void run(bool consumes) {
    std::vector<Checkpoint> checkpoints =
        consumes ? std::move(history_.checkpoints) : history_.checkpoints;
    const std::size_t last = checkpoints.back().segment;
    checkpoints.pop_back();
    pull(consumes ? std::move(history_.steps) : history_.steps, history_.segments[last],
         history_.program.entries.size());
    reverse(std::move(checkpoints), last);
  }

private:
  /// Goes back through the segments from the first checkpoint's up to `end`.
  void reverse(std::vector<Checkpoint> checkpoints, std::size_t end) {
    while (!checkpoints.empty() && !adjoints_.are_all_zero()) {
      const std::size_t first = checkpoints.back().segment;
      auto replay = std::make_unique<Replay>(history_, last_uses_, checkpoints.back());
      if (end - first > 1) {
        const auto stride = static_cast<std::size_t>(
            core::ceil_div(Int(end - first).value, history_.most_checkpoints));
        for (std::size_t next = first + stride; next < end; next += stride) {
          replay->run_to(next, nullptr);
          checkpoints.push_back(replay->checkpoint(next));
        }
        continue;
      }
      checkpoints.pop_back();
      std::vector<Step> steps;
      replay->run_to(end, &steps);
      replay.reset();
      pull(std::move(steps), history_.segments[first], history_.segments[end]);
      end = first;
    }
  }

  /// Goes back through the entries at the positions from `first` up to `end`.
  void pull(std::vector<Step> steps, std::size_t first, std::size_t end) {
    for (std::size_t position = end; position-- > first;) {
      const Entry& entry = history_.program.entries[position];
      if (!steps.empty() && steps.back().position == position) {
        Step step = std::move(steps.back());
        steps.pop_back();
        pull(entry, std::move(step));
      }
      for (const std::optional<ValueId> result : entry.results) {
        if (result) adjoints_.drop(*result);
      }
      if (is_waist_[position]) adjoints_.end_step();
    }
  }

  void pull(const Entry& entry, Step step) {
    Arrays cotangents;
    if (!entry.writes.empty()) cotangents.push_back(adjoints_.find(entry.operands[0]));
    for (const View& result : step.result_views) cotangents.push_back(adjoints_.find(result));
    if (std::ranges::none_of(cotangents, is_bound)) return;
    const auto recall = [](std::vector<Residual>& kept) {
      Arrays arrays;
      for (const Residual& residual : std::exchange(kept, {})) arrays.push_back(residual.recall());
      return arrays;
    };
    const core::Caller caller(entry.name);
    derivative_rule(*entry.operation, history_.level)
        .pull({{*entry.operation, recall(step.operands), recall(step.results)},
               std::move(cotangents),
               entry,
               step.is_active,
               adjoints_});
  }

  History& history_;
  Adjoints& adjoints_;
  std::vector<std::size_t> last_uses_;
  Flags is_waist_;
};

} // namespace

Residual::Residual(const Array& array) {
  const core::Layout& layout = ops::state(array).layout;
  if (layout.is_contiguous()) {
    items_ = ops::retained(array);
    return;
  }
  const core::Layout distinct = core::without_repeats(layout);
  const Dims order = core::memory_order(distinct);
  items_ = ops::retained(ops::view_into(array, core::permuted(distinct, order), array.dtype()));
  axes_ = order;
  for (std::size_t k = 0; k < order.size(); ++k) axes_[order[k]] = Int(k).value;
  shape_ = layout.shape;
}

Array Residual::recall() const {
  if (!is_bound(items_)) return {};
  const Array items = ops::recalled(items_);
  return axes_.empty() ? items : broadcast_to(items.transpose(axes_), shape_);
}

Step::Step(std::size_t place, const Arrays& arrays, Flags flags, const Rule& rule)
    : position(place), is_active(std::move(flags)), operands(arrays.size()) {
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    if (rule.keeps(k, arrays[k], is_active)) operands[k] = Residual(arrays[k]);
  }
}

void Step::keep_results(const Entry& entry, const Arrays& arrays, const Rule& rule) {
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    results.push_back(rule.needs_results ? Residual(arrays[k]) : Residual());
    result_views.push_back(
        {entry.results[k], ops::state(arrays[k]).layout, arrays[k].dtype(), true, false});
  }
}

void run_backward(History& history, Adjoints& adjoints, bool consumes) {
  BackwardPass(history, adjoints).run(consumes);
}

} // namespace claret::transform
