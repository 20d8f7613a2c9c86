#include "transform/rules/tie.hpp"

namespace claret::transform {
namespace {

Arrays push_tie(const Tie& tie, const Site& site, const Arrays& tangents) {
  const std::size_t count = site.results.size();
  Arrays given(site.operands.begin() + Int(count).value, site.operands.end());
  for (std::size_t k = count; k < count + tie.varying; ++k)
    given.push_back(or_zeros(tangents[k], site.operands[k]));
  Arrays results = tie.push(given);
  for (std::size_t k = 0; k < count; ++k) results[k] = plus(results[k], tangents[k]);
  return results;
}

void pull_tie(const Tie& tie, const Pull& pull) {
  const std::size_t count = pull.cotangents.size();
  Arrays given(pull.operands.begin() + Int(count).value, pull.operands.end());
  for (std::size_t k = 0; k < count; ++k)
    given.push_back(or_zeros(pull.cotangents[k], pull.operands[k]));
  const Arrays cotangents = tie.pull(given);
  for (std::size_t k = 0; k < count; ++k) pull.add(k, pull.cotangents[k]);
  for (std::size_t k = 0; k < tie.varying; ++k) pull.add(count + k, cotangents[k]);
}

Arrays tie_examples(const Tie& tie, std::size_t count, const Batch& batch) {
  const auto for_each_example = [](const Tie::Derivative& derivative) {
    return [derivative](const Arrays& given) { return deriving::vmap(derivative, given, {}); };
  };
  const Arrays all = batch.all_spread();
  const auto middle = all.begin() + Int(count).value;
  return tied({all.begin(), middle}, {middle, all.end()},
              std::make_shared<Tie>(Tie{tie.level, tie.varying, for_each_example(tie.push),
                                        for_each_example(tie.pull), tie.gives_tangents}));
}

Rule tie_rule(const Arrays& arrays, const Arrays& /*sources*/,
              const std::shared_ptr<const Tie>& tie) {
  return {.is_flat = tie->varying == 0 && !tie->gives_tangents,
          .gives_tangents = tie->gives_tangents,
          .level = tie->level,
          .needs_results = false,
          .push = [&tie](const Site& site,
                         const Arrays& tangents) { return push_tie(*tie, site, tangents); },
          .pull = [&tie](const Pull& pull) { pull_tie(*tie, pull); },
          .batch = [&](const Batch& batch) { return tie_examples(*tie, arrays.size(), batch); }};
}

} // namespace

Arrays tied(const Arrays& arrays, const Arrays& sources, const std::shared_ptr<const Tie>& tie) {
  if (ops::is_logging()) return ops::logged("copy", tied, arrays, sources, tie);
  Arrays copies;
  for (const Array& array : arrays) copies.push_back(array.copy());
  return copies;
}

void add_tie_rules(Rulebook& book) {
  book.add(tied, tie_rule);
}

} // namespace claret::transform
