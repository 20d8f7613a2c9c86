#include "transform/rules/rule.hpp"

#include "ops/linalg/stacks.hpp"

namespace claret::transform {

std::size_t Batch::rank(std::size_t operand) const {
  return ops::rank_of(operands[operand]) - (is_batched[operand] ? 1 : 0);
}

Array Batch::spread(std::size_t operand) const {
  const Array& a = operands[operand];
  return is_batched[operand] ? a : broadcast_to(a, core::joined(size, a.shape()));
}

Arrays Batch::all_spread() const {
  Arrays arrays;
  for (std::size_t k = 0; k < operands.size(); ++k) arrays.push_back(spread(k));
  return arrays;
}

Array Batch::raised(std::size_t operand, std::size_t example_rank) const {
  Array a = operands[operand];
  while (is_batched[operand] && ops::rank_of(a) <= example_rank) a = expand_dims(a, 1);
  return a;
}

Arrays Batch::aligned() const {
  std::size_t highest = 0;
  for (std::size_t k = 0; k < operands.size(); ++k) highest = std::max(highest, rank(k));
  Arrays arrays;
  for (std::size_t k = 0; k < operands.size(); ++k) arrays.push_back(raised(k, highest));
  return arrays;
}

Arrays apply_aligned(const Batch& batch) {
  return batch.operation.apply(batch.aligned());
}

Arrays apply_spread(const Batch& batch) {
  return batch.operation.apply(batch.all_spread());
}

bool Rule::keeps(std::size_t operand, const Array& array, const Flags& is_active) const {
  switch (needs) {
    case Needs::None: return false;
    case Needs::Indices: return !is_inexact(array);
    case Needs::First: return operand == 0;
    case Needs::Others: return std::ranges::count(is_active, true) > (is_active[operand] ? 1 : 0);
    default: return true;
  }
}

Rule linear(Needs needs, std::function<void(const Pull&)> pull,
            std::function<Arrays(const Batch&)> batch) {
  const auto push = [needs](const Site& site, const Arrays& tangents) {
    Arrays operands = site.operands;
    for (std::size_t k = 0; k < operands.size(); ++k) {
      if (!Rule{.needs = needs}.keeps(k, operands[k], {}))
        operands[k] = or_zeros(tangents[k], operands[k]);
    }
    return site.operation.apply(std::move(operands));
  };
  return {.needs = needs,
          .needs_results = false,
          .push = push,
          .pull = std::move(pull),
          .batch = std::move(batch)};
}

Rule bilinear(std::function<void(const Pull&)> pull, std::function<Arrays(const Batch&)> batch) {
  const auto push = [](const Site& site, const Arrays& tangents) {
    Array total;
    for (std::size_t k = 0; k < 2; ++k) {
      if (!is_bound(tangents[k])) continue;
      Arrays operands = site.operands;
      operands[k] = tangents[k];
      total = plus(total, site.operation.apply(std::move(operands))[0]);
    }
    return Arrays{total};
  };
  return {.needs = Needs::Others,
          .needs_results = false,
          .push = push,
          .pull = std::move(pull),
          .batch = std::move(batch)};
}

Rule copying() {
  return {.needs = Needs::None,
          .needs_results = false,
          .push =
              [](const Site& site, Arrays tangents) {
                tangents.resize(site.results.size());
                return tangents;
              },
          .pull =
              [](const Pull& pull) {
                for (std::size_t k = 0; k < pull.cotangents.size(); ++k)
                  pull.add(k, pull.cotangents[k]);
              },
          .batch = apply_spread};
}

Array plus(const Array& a, const Array& b) {
  return !is_bound(a) ? b : !is_bound(b) ? a : a + b;
}

Array or_zeros(const Array& a, const Array& like) {
  return is_bound(a) ? a : zeros_like(like);
}

Array no_change(const Array& a) {
  return zeros(a.shape(), ops::inexact_dtype(a), a.queue());
}

Arrays conjugates(Arrays arrays) {
  for (Array& array : arrays) array = is_bound(array) ? ops::conjugated(array) : array;
  return arrays;
}

Rulebook::Rulebook() {
  add_elementwise_rules(*this);
  add_movement_rules(*this);
  add_reduction_rules(*this);
  add_product_rules(*this);
  add_decomposition_rules(*this);
  add_tie_rules(*this);
}

Rule Rulebook::rule_for(const ops::Operation& operation) {
  static const auto* const book = new Rulebook; // usable while statics are destroyed
  const auto found = book->makers_.find(operation.identity());
  return found != book->makers_.end() ? found->second(operation) : Rule();
}

} // namespace claret::transform
