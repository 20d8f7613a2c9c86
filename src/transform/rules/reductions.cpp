// The rules for reductions, scans, sorts and counts.

#include "ops/elementwise/elementwise.hpp"
#include "ops/indexing/gather_scatter.hpp"
#include "ops/manipulation/padding.hpp"
#include "ops/reduction/reduction.hpp"
#include "ops/sorting/selection.hpp"
#include "ops/sparse/internals.hpp"
#include "ops/statistics/counting.hpp"
#include "transform/rules/rule.hpp"

#include <cmath>

namespace claret::transform {
namespace {

using core::Op;
using ops::along;
using ops::rank_of;
using ops::ReductionForm;
using primitives::Coverage;

bool picks_an_item(Op op) {
  return op == Op::maximum || op == Op::minimum || op == Op::fmax || op == Op::fmin;
}

/// The value that leaves the other operand of a product or of a sum of exponentials as it is.
double neutral_for(Op op) {
  return op == Op::multiply ? 1 : op == Op::hypot ? 0 : -HUGE_VAL;
}

/// One call of ops::reduce_in_form().
struct Reduction {
  const char* name;
  ReductionForm form;
  const core::Combiner& combine;
  const Axes& given_axes;
  bool keeps_axes;
  std::optional<DType> dtype;
  const std::optional<Scalar>& initial;

  Dims axes(std::size_t rank) const { return core::normalize_axes(name, given_axes, rank); }

  /// The result, or its cotangent, as it broadcasts to the items.
  Array kept(const Array& result, const Shape& items) const {
    Shape shape = items;
    for (const std::int64_t axis : axes(items.size())) shape[axis] = 1;
    return result.reshape(shape);
  }

  /// A change of each item, or of its result, times the derivative of the one by the other. This is
  /// for sums, means and extremes.
  Array shared_out(Array change, const Site& site, const Shape& shape) const {
    const Dims over = axes(shape.size());
    std::optional<Array> counts;
    if (site.operands.size() > 1) counts = broadcast_to(site.operands[1], shape);
    if (picks_an_item(combine.op)) {
      const Array& result = site.results[0];
      const Array is_picked = ops::as(site.operands[0], result.dtype()) == kept(result, shape);
      counts = counts ? *counts && is_picked : is_picked;
    }
    if (counts && (form == ReductionForm::Mean || picks_an_item(combine.op))) {
      Array count =
          sum(*counts, over, {.keepdims = true, .dtype = ops::computed_as(real(change).dtype())});
      if (initial) count = count + (kept(site.results[0], shape) == *initial);
      change = change / count;
    } else if (form == ReductionForm::Mean) {
      change = ops::as(change, ops::computed_as(change.dtype())) /
               std::max<std::int64_t>(core::permuted(core::Layout::dense(shape), over).size(), 1);
    }
    return counts ? where(*counts, change, 0) : broadcast_to(change, shape);
  }

  /// Any other reduction as a tree of its op, whose derivatives are right at zeros too.
  Array by_halving(const Arrays& operands) const {
    const Dims over = axes(rank_of(operands[0]));
    Array items = dtype ? ops::as(operands[0], *dtype) : operands[0];
    if (operands.size() > 1) items = where(operands[1], items, neutral_for(combine.op));
    for (const std::int64_t axis : over) {
      const auto own = static_cast<std::size_t>(axis);
      while (items.shape(axis) != 1) {
        const std::int64_t half = std::max<std::int64_t>((items.shape(axis) + 1) / 2, 1);
        items = ops::pad_along(items, axis, 0, 2 * half - items.shape(axis),
                               {.value = neutral_for(combine.op)});
        items = ops::elementwise(name, combine.op, along(items, own, slice(half)),
                                 along(items, own, slice(half, {})));
      }
    }
    if (initial) items = ops::elementwise(name, combine.op, items, *initial);
    return keeps_axes ? items : squeeze(items, over);
  }

  Arrays of_each_example(const Batch& batch) const {
    Dims over = axes(batch.rank(0));
    for (std::int64_t& axis : over) ++axis;
    const auto mask =
        batch.operands.size() > 1 ? std::optional(batch.raised(1, batch.rank(0))) : std::nullopt;
    return {ops::reduce_in_form(name, form, combine, batch.spread(0), over, keeps_axes, dtype,
                                initial, mask)};
  }
};

Rule reduction_rule(const char* name, ReductionForm form, const core::Combiner& combine,
                    const Array& /*a*/, const Axes& axes, bool keeps_axes,
                    const std::optional<DType>& dtype, const std::optional<Scalar>& initial,
                    const std::optional<Array>& /*mask*/) {
  static const std::optional<Scalar> none;
  const bool is_sum = combine.op == Op::add;
  const Reduction own{name, form, combine, axes, keeps_axes, dtype, initial};
  Rule rule{.batch = [own](const Batch& batch) { return own.of_each_example(batch); }};
  if (is_sum || picks_an_item(combine.op)) {
    const Reduction shares{name, form, combine, axes, keeps_axes, dtype, is_sum ? none : initial};
    rule.needs = is_sum ? Needs::Indices : Needs::All;
    rule.needs_results = !is_sum;
    rule.push = [shares](const Site& site, const Arrays& tangents) {
      const Array& tangent = tangents[0];
      return Arrays{sum(shares.shared_out(tangent, site, tangent.shape()), shares.given_axes,
                        {.keepdims = shares.keeps_axes, .dtype = site.results[0].dtype()})};
    };
    rule.pull = [shares](const Pull& pull) {
      const Shape& shape = pull.shape(0);
      pull.add(0, shares.shared_out(shares.kept(pull.cotangents[0], shape), pull, shape));
    };
  } else if (!combine.snippet) {
    rule.equivalent = [own](const Arrays& operands) { return Arrays{own.by_halving(operands)}; };
  }
  return rule;
}

/// A running product, or the like, in which each item meets the one at twice the last distance.
Array by_doubling(const char* name, Op op, Array items, std::size_t axis) {
  for (std::int64_t distance = 1; distance < items.shape(axis); distance *= 2) {
    const Array later = ops::elementwise(name, op, along(items, axis, slice(-distance)),
                                         along(items, axis, slice(distance, {})));
    items = concatenate({along(items, axis, slice(distance)), later}, axis);
  }
  return items.copy();
}

Rule scan_rule(const char* name, const core::Combiner& combine, const Array& /*a*/, Int axis,
               const std::optional<DType>& dtype, Coverage coverage) {
  Rule rule;
  if (combine.op == Op::add) {
    rule = linear(Needs::None, [=](const Pull& pull) {
      const Array sums =
          ops::scan(name, Op::add, flip(pull.cotangents[0], axis.value), axis, {}, coverage);
      pull.add(0, flip(sums, axis.value));
    });
  } else if (!combine.snippet && coverage == Coverage::Inclusive) {
    rule.equivalent = [=, &combine](const Arrays& operands) {
      const Array& a = operands[0];
      return Arrays{
          by_doubling(name, combine.op, dtype ? ops::as(a, *dtype) : a, ops::axis_of(a, axis))};
    };
  }
  rule.batch = [=, &combine](const Batch& batch) {
    return Arrays{ops::scan(name, combine, batch.operands[0], axis.value + (axis.value < 0 ? 0 : 1),
                            dtype, coverage)};
  };
  return rule;
}

Array sorted_by_gather(const Array& a, std::size_t axis, bool descending) {
  return ops::gather(ops::index_along(a, ops::radix_sort(a, axis, descending, true), axis, true));
}

Rule sort_rule(const Array& /*a*/, std::size_t axis, bool descending, bool order) {
  Rule rule{.batch = [=](const Batch& batch) {
    return Arrays{ops::radix_sort(batch.operands[0], axis + 1, descending, order)};
  }};
  if (!order)
    rule.rewrite = [=](const Arrays& operands) {
      return Arrays{sorted_by_gather(operands[0], axis, descending)};
    };
  return rule;
}

Rule rank_rule() {
  const auto rewrite = [](const Arrays& operands) {
    const std::size_t last = rank_of(operands[0]) - 1;
    Shape shape = operands[0].shape();
    shape.back() = operands[1].shape(-1);
    const Array order = ops::radix_sort(operands[0], last, false, true);
    const Array places =
        ops::gather(ops::index_along(order, broadcast_to(operands[1], shape), last, true));
    return Arrays{ops::gather(ops::index_along(operands[0], places, last, true))};
  };
  return {.rewrite = rewrite, .batch = [](const Batch& batch) {
            return Arrays{ops::items_of_rank(batch.spread(0), batch.raised(1, batch.rank(0)))};
          }};
}

/// For weighted counts. A bin past the last stands for none.
Rule count_rule() {
  return linear(Needs::First, [](const Pull& pull) {
    const Array& bins = pull.operands[0];
    pull.add(1, ops::pick(pad(pull.cotangents[0], 0, 1),
                          bins.dtype() == bool_ ? bins.astype(uint8) : bins));
  });
}

Rule runs_rule(const Array& /*terms*/, const Array& /*keys*/, std::int64_t runs) {
  const auto pull_back = [](const Pull& pull) {
    pull.add(0, ops::pick(pull.cotangents[0], pull.operands[1], 1));
  };
  return linear(Needs::Indices, pull_back, [runs](const Batch& batch) {
    if (batch.is_batched[1]) return Arrays();
    const Array& terms = batch.operands[0];
    const Array lines = terms.reshape(batch.size * terms.shape(1), terms.shape(2));
    return Arrays{
        sparse::sum_runs(lines, batch.operands[1], runs).reshape(batch.size, terms.shape(1), runs)};
  });
}

} // namespace

void add_reduction_rules(Rulebook& book) {
  book.add(ops::reduce_in_form, reduction_rule);
  book.add(ops::scan, scan_rule);
  book.add(ops::radix_sort, sort_rule);
  book.add_fixed(ops::items_of_rank, rank_rule());
  book.add_fixed(ops::places_among, {.batch = [](const Batch& batch) {
                   return batch.is_batched[0] ? Arrays() : batch.operation.apply(batch.operands);
                 }});
  book.add_fixed(ops::tally, count_rule());
  book.add_fixed(ops::count_in_bins, count_rule());
  book.add(sparse::sum_runs, runs_rule);
}

} // namespace claret::transform
