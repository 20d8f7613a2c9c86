#include "transform/levels/differentiator.hpp"

#include "transform/levels/forward.hpp"
#include "transform/levels/reverse.hpp"

namespace claret::transform {
namespace {

/// For the arrays that an entry without a rule makes or writes.
void require_constants(const Arrays& arrays) {
  if (std::ranges::none_of(arrays, [](const Array& a) { return is_inexact(a) && a.size() > 0; }))
    return;
  core::fail<TypeError>(
      "this: has no derivative; pass it a stop_gradient() of its operands, or give "
      "it one with custom_jvp() or custom_vjp()");
}

/// Pulls the cotangents back through a function of the wanted operands, at the point `at`.
void pull_through(const Pull& pull, const Arrays& at, const ArrayMap& function) {
  Linearization linearization("grad", function, at, pull.is_wanted);
  const Arrays cotangents = std::move(linearization).pull(pull.cotangents);
  for (std::size_t k = 0; k < cotangents.size(); ++k) pull.add(k, cotangents[k]);
}

/// `push` is linear in the tangents, so its derivative anywhere is its transpose.
void transpose(const decltype(Rule::push)& push, const Pull& pull) {
  const Queue queue = std::ranges::find_if(pull.cotangents, is_bound)->queue();
  Arrays tangents(pull.operands.size());
  for (std::size_t k = 0; k < tangents.size(); ++k) {
    if (pull.wants(k)) tangents[k] = zeros(pull.shape(k), pull.dtype(k), queue);
  }
  pull_through(pull, tangents, [&](const Arrays& own) { return push(pull, own); });
}

} // namespace

Rule derivative_rule(const ops::Operation& operation, std::uint64_t level) {
  Rule rule = Rulebook::rule_for(operation);
  if (rule.level && *rule.level != level) return copying();
  if (rule.equivalent) {
    rule.needs_results = false;
    rule.push = [same = rule.equivalent](const Site& site, const Arrays& tangents) {
      return push_forward("jvp", same, site.operands, tangents).second;
    };
    rule.pull = [same = rule.equivalent](const Pull& pull) {
      pull_through(pull, pull.operands, same);
    };
  } else if (rule.push && !rule.pull) {
    rule.pull = [push = rule.push](const Pull& pull) { transpose(push, pull); };
  }
  return rule;
}

bool Differentiator::is_active(const Array& array) const {
  const Mark* const own = mark_of(array);
  if (own == nullptr || array.size() == 0) return false;
  if (array.dtype().lanes() > 1)
    core::fail<TypeError>("{}: {} has no derivative; use its lanes()", name(), array.dtype());
  if (core::real_part(array.dtype().scalar_type()) != own->type) {
    core::fail<TypeError>(
        "{}: a view of {} items as {} has no derivative; view their stop_gradient()", name(),
        own->type, array.dtype());
  }
  return true;
}

void Differentiator::note_read(const char* name, const Array& array, const char* problem) {
  if (is_active(array)) {
    core::fail<TypeError>("{}: the array has a gradient, which cannot follow its items out of "
                          "Claret; use stop_gradient() of it, or compute with the array itself",
                          name);
  }
  Level::note_read(name, array, problem);
}

bool Differentiator::ends_activity(const ops::Request& request, const Flags& is_active,
                                   const Rule& rule) {
  return rule.overwrites && std::count(is_active.begin() + 1, is_active.end(), true) == 0 &&
         covers_storage(request.operands[0]);
}

Arrays Differentiator::transform(ops::Request request, const Flags& is_active) {
  Arrays targets;
  for (const std::size_t target : request.targets) {
    const Array& array = request.operands[target];
    if (is_inexact(array) && array.size() > 0) targets.push_back(array);
  }
  if (std::ranges::count(is_active, true) == 0 || (targets.empty() && !request.targets.empty()))
    return perform_constant(std::move(request));
  const std::shared_ptr<const ops::Operation> operation =
      request.operation; // the rule refers to it
  const Rule rule = derivative_rule(*operation, serial());
  if (rule.rewrite) return reenter([&] { return rule.rewrite(request.operands); });
  if (rule.is_flat) return perform_constant(std::move(request));
  if (rule.push) return differentiate(std::move(request), is_active, rule);
  require_constants(targets);
  Arrays results = perform_constant(std::move(request));
  require_constants(results);
  return results;
}

} // namespace claret::transform
