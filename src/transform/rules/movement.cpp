// The rules for the entries that only move items: copies, joins, gathers and scatters.

#include "ops/indexing/gather_scatter.hpp"
#include "transform/rules/rule.hpp"

namespace claret::transform {
namespace {

using core::Op;
using ops::AdvancedIndex;
using ops::rank_of;

Rule filling_rule(const char* /*name*/, const Shape& shape, const auto&... /*others*/) {
  Rule rule = copying();
  rule.batch = [&shape](const Batch& batch) {
    // The caller sees to the dtype and the order.
    const Array& value = batch.operands[0];
    const Shape own = core::part(
        value.shape(), rank_of(value) - std::min(batch.rank(0), shape.size()), rank_of(value));
    const Shape raised = core::joined(core::filled(shape.size() - own.size(), 1), own);
    return Arrays{value.reshape(core::joined(batch.size, raised))};
  };
  return rule;
}

Rule join_rule(const char* name, const Arrays& /*arrays*/, Int axis, ops::Along kind) {
  const auto pull_back = [axis, kind](const Pull& pull) {
    const Array& whole = pull.cotangents[0];
    const std::size_t along = ops::axis_of(whole, axis);
    std::int64_t first = 0;
    for (std::size_t k = 0; k < pull.operands.size(); ++k) {
      const std::int64_t count = kind == ops::Along::NewAxis ? 1 : pull.shape(k)[along];
      if (pull.wants(k))
        pull.add(k, ops::along(whole, along, slice(first, first + count)).reshape(pull.shape(k)));
      first += count;
    }
  };
  return linear(Needs::None, pull_back, [=](const Batch& batch) {
    return Arrays{ops::join(name, batch.all_spread(), axis.value + (axis.value < 0 ? 0 : 1), kind)};
  });
}

Rule frame_rule(const Array& /*border*/, const core::Layout& region, const Array& /*a*/) {
  const auto pull_back = [&region](const Pull& pull) {
    const Array whole = pull.cotangents[0].copy();
    const Array inside = ops::view_of(whole, region);
    pull.add(1, inside);
    if (pull.wants(0)) pull.add(0, ops::framed(whole, region, zeros_like(inside)));
  };
  return linear(Needs::None, pull_back, [&region](const Batch& batch) {
    const Array border = batch.spread(0).copy();
    const core::Layout regions{core::joined(batch.size, region.shape),
                               core::joined(border.size() / batch.size, region.strides),
                               region.offset};
    return Arrays{ops::framed(border, regions, batch.spread(1))};
  });
}

Rule roll_rule(const Array& /*a*/, const Dims& shifts) {
  const auto pull_back = [&shifts](const Pull& pull) {
    Dims back = shifts;
    for (std::size_t axis = 0; axis < back.size(); ++axis)
      back[axis] = shifts[axis] == 0 ? 0 : pull.shape(0)[axis] - shifts[axis];
    pull.add(0, ops::rolled(pull.cotangents[0], back));
  };
  return linear(Needs::None, pull_back, [&shifts](const Batch& batch) {
    return Arrays{ops::rolled(batch.operands[0], core::joined(0, shifts))};
  });
}

/// The same picks from another array of the same shape.
AdvancedIndex picks_from(const Array& view, const AdvancedIndex& picks, const Site& site) {
  AdvancedIndex own = filled_in(picks, site.operands);
  own.view = view;
  return own;
}

/// The picks of all the examples at once.
struct BatchedPicks {
  BatchedPicks(const AdvancedIndex& own, const Batch& batch)
      : picks(filled_in(own, batch.operands)) {
    std::size_t index_rank = 0;
    bool has_own_indices = false;
    for (std::size_t k = 1; k <= picks.list.size(); ++k) {
      index_rank = std::max(index_rank, batch.rank(k));
      has_own_indices = has_own_indices || batch.is_batched[k];
    }
    example_rank = batch.rank(0) - picks.list.size() + index_rank;
    for (std::size_t k = 0; k < picks.list.size(); ++k) {
      picks.list[k].indices = batch.raised(k + 1, index_rank);
      picks.list[k].axis += batch.is_batched[0] ? 1 : 0;
    }
    if (!has_own_indices) {
      ++picks.position;
      return;
    }
    axis = Int(picks.position).value;
    if (batch.is_batched[0])
      picks.list.push_back(
          {0, ops::positions(picks.view.queue(), batch.size, index_rank + 1), true});
  }

  AdvancedIndex picks;
  /// That of the picked items along which the examples lie.
  std::int64_t axis = 0;
  /// That of the items that one example picks.
  std::size_t example_rank = 0;
};

Rule gather_rule(const AdvancedIndex& picks) {
  const auto pull_back = [&picks](const Pull& pull) {
    pull.add_by(0, [&](const Array& total) {
      ops::scatter(picks_from(total, picks, pull), pull.cotangents[0], Op::add);
    });
  };
  return linear(Needs::Indices, pull_back, [&picks](const Batch& batch) {
    const BatchedPicks all(picks, batch);
    return Arrays{moveaxis(ops::gather(all.picks), all.axis, 0)};
  });
}

/// Of the values that go to one place, only the last counts.
Array without_overwritten(const Array& written, const AdvancedIndex& picks, const Site& site) {
  if (picks.distinct) return written;
  const Array numbers = arange(written.size(), int64, written.queue()).reshape(written.shape());
  const AdvancedIndex last =
      picks_from(empty(picks.view.shape(), int64, written.queue()), picks, site);
  ops::scatter(last, numbers);
  return where(ops::gather(last) == numbers, written, 0);
}

/// A scatter that keeps the largest or the smallest item, as a sum of the items that it keeps.
Rule extreme_scatter_rule(const AdvancedIndex& picks, const Operand& values, Op combine) {
  return {.rewrite = [&, combine](const Arrays& arrays) {
    const auto [own, given] = filled_in(std::tuple(picks, values), arrays);
    const Array old = own.view.copy();
    const auto on = [list = own](const Array& view) {
      return AdvancedIndex{view, list.list, list.position, list.distinct};
    };
    const Array offered = empty_like(ops::gather(on(stop_gradient(old))));
    Array(offered).assign(given);
    const Array best = stop_gradient(old);
    ops::scatter(on(best), stop_gradient(offered), combine);
    const Array wins = offered == ops::gather(on(best));
    const Array total = where(old == best, old, 0);
    const Array count = (old == best).astype(old.dtype());
    ops::scatter(on(total), where(wins, offered, 0), Op::add);
    ops::scatter(on(count), wins, Op::add);
    // The mean of the ties may round, so only its derivative is used.
    const Array mean = total / count;
    Array(own.view).assign(where(isfinite(mean), best + (mean - stop_gradient(mean)), best));
    return Arrays();
  }};
}

Rule scatter_rule(const AdvancedIndex& picks, const Operand& values, Op combine) {
  const std::size_t source = picks.list.size() + 1;
  Rule rule;
  if (combine == Op::maximum || combine == Op::minimum || combine == Op::fmax ||
      combine == Op::fmin)
    rule = extreme_scatter_rule(picks, values, combine);
  rule.batch = [&, source, combine](const Batch& batch) {
    const BatchedPicks all(picks, batch);
    Operand items = values;
    if (source < batch.operands.size()) {
      Array each = batch.spread(source);
      while (rank_of(each) > all.example_rank + 1) each = squeeze(each, 1);
      while (rank_of(each) < all.example_rank + 1) each = expand_dims(each, 1);
      items = moveaxis(each, 0, all.axis);
    }
    ops::scatter(all.picks, std::move(items), combine);
    return Arrays();
  };
  if (combine != Op::second && combine != Op::add) return rule;
  rule.needs = Needs::Indices;
  rule.push = [&picks, source, combine](const Site& site, const Arrays& tangents) {
    const bool has_source = source < tangents.size() && is_bound(tangents[source]);
    if (has_source || combine == Op::second)
      ops::scatter(picks_from(tangents[0], picks, site), has_source ? Operand(tangents[source]) : 0,
                   combine);
    return Arrays();
  };
  rule.pull = [&picks, source, combine](const Pull& pull) {
    const AdvancedIndex own = picks_from(pull.cotangents[0], picks, pull);
    Array written = pull.wants(source) ? ops::gather(own) : Array();
    if (combine == Op::second) {
      if (is_bound(written)) written = without_overwritten(written, own, pull);
      ops::scatter(own, 0);
    }
    pull.add(source, written);
  };
  return rule;
}

} // namespace

void add_movement_rules(Rulebook& book) {
  book.add(ops::filled_array, [](const auto&... arguments) { return filling_rule(arguments...); });
  book.add_fixed(ops::copy_of, copying());
  book.add_fixed(ops::cast_of, copying());
  book.add_fixed(ops::retained, copying());
  book.add_fixed(ops::recalled, copying());
  book.add_fixed(stop_gradient, {.is_flat = true, .batch = apply_spread});
  const Rule evaluation{
      .batch = [](const Batch& batch) { return batch.operation.apply(batch.operands); }};
  book.add_fixed<void, const Arrays&>(eval, evaluation);
  book.add_fixed(ops::end_step, evaluation);
  book.add(ops::join, join_rule);
  book.add(ops::framed, frame_rule);
  book.add(ops::rolled, roll_rule);
  book.add(ops::gather, gather_rule);
  book.add(ops::scatter, scatter_rule);
}

} // namespace claret::transform
