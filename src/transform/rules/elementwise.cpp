// The rules for elementwise ops, and for the writes that are made of them.

#include "ops/checks.hpp"
#include "transform/rules/slopes.hpp"

namespace claret::transform {
namespace {

using core::Op;

bool is_array(const Operand& operand) {
  return std::holds_alternative<Array>(ops::Access::value(operand));
}

/// Calls `action` with the places of each array among the op's operands and among the site's.
template <class Action>
void for_each_place(const std::vector<Operand>& operands, const Action& action) {
  for (std::size_t k = 0, place = 0; k < operands.size(); ++k) {
    if (is_array(operands[k])) action(k, place++);
  }
}

Rule op_rule(const char* /*name*/, Op op, const std::vector<Operand>& operands,
             const std::optional<DType>& /*dtype*/, Casting /*casting*/) {
  Rule rule = needs_of(op);
  if (op == Op::where && !is_array(operands[0])) rule.needs = Needs::None;
  if (op == Op::divide && !is_array(operands[1]))
    rule = {.needs = Needs::None, .needs_results = false};
  rule.push = [op, &operands](const Site& site, const Arrays& tangents) {
    const Point point{op, filled_in(operands, site.operands), site.results[0],
                      site.results[0].dtype(), false};
    Array total;
    for_each_place(operands, [&](std::size_t k, std::size_t place) {
      if (is_bound(tangents[place])) total = plus(total, times_slope(tangents[place], point, k));
    });
    return Arrays{total};
  };
  rule.pull = [op, &operands](const Pull& pull) {
    const Array& cotangent = pull.cotangents[0];
    const Point point{op, filled_in(operands, pull.operands), pull.results[0], cotangent.dtype(),
                      true};
    for_each_place(operands, [&](std::size_t k, std::size_t place) {
      if (pull.wants(place)) pull.add(place, times_slope(cotangent, point, k));
    });
  };
  rule.batch = apply_aligned;
  return rule;
}

Rule assignment_rule() {
  return {.overwrites = true,
          .needs = Needs::None,
          .push =
              [](const Site& /*site*/, const Arrays& tangents) {
                const bool has_source = tangents.size() > 1 && is_bound(tangents[1]);
                Array(tangents[0]).assign(has_source ? Operand(tangents[1]) : 0);
                return Arrays();
              },
          .pull =
              [](const Pull& pull) {
                const Array written = pull.wants(1) ? pull.cotangents[0].copy() : Array();
                pull.clear_target();
                pull.add(1, written);
              },
          .batch = apply_aligned};
}

/// `a += b` and `a -= b`, which leave the derivative of `a` where it is.
Rule increment_rule(Op op) {
  const auto signed_for = [op](const Array& a) { return op == Op::add ? a.copy() : -a; };
  return {.needs = Needs::None,
          .push =
              [=](const Site& /*site*/, const Arrays& tangents) {
                if (tangents.size() > 1 && is_bound(tangents[1]))
                  Array(tangents[0]) += signed_for(tangents[1]);
                return Arrays();
              },
          .pull =
              [=](const Pull& pull) {
                if (pull.wants(1)) pull.add(1, signed_for(pull.cotangents[0]));
              },
          .batch = apply_aligned};
}

/// The entry that `a += b` and `a -= b` are rewritten as.
void increment(const char* name, const Array& target, Op op, Operand change) {
  if (ops::is_logging())
    return ops::logged_write(name, increment, name, target, op, std::move(change));
  ops::apply_list_into(name, target, op, {target, std::move(change)}, {}, {}, Casting::SameKind);
}

bool is_same_view(const Operand& operand, const Array& array) {
  const auto* const own = std::get_if<Array>(&ops::Access::value(operand));
  return own != nullptr && ops::state(*own).storage == ops::state(array).storage &&
         own->dtype() == array.dtype() && ops::state(*own).layout == ops::state(array).layout;
}

/// copyto(), by an assignment.
void copy_by_assignment(const char* name, const Array& target, const Operand& source,
                        Casting casting, const std::optional<Array>& mask) {
  const Array items = empty_like(target);
  ops::check_writable(name, target);
  // This raises the errors that the entry would.
  ops::copy_where(
      items, is_array(source) ? empty_like(std::get<Array>(ops::Access::value(source))) : source,
      casting, mask);
  if (!mask) return ops::assign_as(name, target, source);
  Array(items).assign(source);
  ops::assign_as(name, target, where(*mask, items, target));
}

Rule op_into_rule(const char* name, const Array& target, Op op,
                  const std::vector<Operand>& operands, const std::optional<Array>& mask,
                  const std::optional<DType>& dtype, Casting casting) {
  const auto rewrite = [=, &target, &operands, &mask](const Arrays& arrays) {
    const auto [own, inputs, chosen] = filled_in(std::tuple(target, operands, mask), arrays);
    if ((op == Op::add || op == Op::subtract) && !chosen && !dtype &&
        casting == Casting::SameKind && is_same_view(inputs[0], own)) {
      increment(name, own, op, inputs[1]);
    } else {
      copy_by_assignment(name, own, ops::apply_to_list(name, op, inputs, dtype, casting), casting,
                         chosen);
    }
    return Arrays();
  };
  return {.rewrite = rewrite, .batch = apply_aligned};
}

Rule copy_into_rule(const Array& target, const Operand& source, Casting casting,
                    const std::optional<Array>& mask) {
  const auto rewrite = [&, casting](const Arrays& arrays) {
    const auto [own, items, chosen] = filled_in(std::tuple(target, source, mask), arrays);
    copy_by_assignment("copyto", own, items, casting, chosen);
    return Arrays();
  };
  return {.rewrite = rewrite, .batch = apply_aligned};
}

Rule promotion_rule(const Operand& a, const Operand& /*b*/) {
  const std::size_t first = is_array(a) ? 0 : 1;
  return {.needs = Needs::None,
          .needs_results = false,
          .push =
              [first](const Site& /*site*/, const Arrays& tangents) {
                Arrays both(2);
                std::ranges::copy(tangents, both.begin() + Int(first).value);
                return both;
              },
          .pull =
              [first](const Pull& pull) {
                for (std::size_t k = first; k < 2; ++k) pull.add(k - first, pull.cotangents[k]);
              },
          .batch =
              [](const Batch& batch) {
                Arrays both = apply_spread(batch);
                for (Array& own : both) own = own.ndim() > 0 ? own : broadcast_to(own, batch.size);
                return both;
              }};
}

Rule scaling_rule(const Operand& /*a*/, const Operand& exponents) {
  const auto pull_back = [&exponents](const Pull& pull) {
    pull.add(0,
             ldexp(pull.cotangents[0], filled_in(exponents, std::span(pull.operands).subspan(1))));
  };
  return linear(Needs::Indices, pull_back, apply_aligned);
}

} // namespace

void add_elementwise_rules(Rulebook& book) {
  book.add(ops::apply_to_list, op_rule);
  book.add(ops::apply_list_into, op_into_rule);
  book.add(ops::copy_where, copy_into_rule);
  book.add_fixed(ops::assign_as, assignment_rule());
  book.add(increment, [](const char* /*name*/, const Array& /*target*/, Op op,
                         const Operand& /*change*/) { return increment_rule(op); });
  book.add(ops::promoted, promotion_rule);
  book.add(ldexp, scaling_rule);
  book.add_fixed(ops::apply_function, {.batch = apply_aligned});
  book.add_fixed(bitwise_count, {.batch = apply_aligned});
  book.add_fixed(ops::refuse_now, {.batch = apply_aligned});
  book.add_fixed(ops::raise_faults_behind, {.batch = apply_aligned});
  Rule check = copying();
  check.batch = apply_aligned;
  book.add_fixed<Array, const Array&, const Array&, ops::Failure>(ops::refusing, check);
}

} // namespace claret::transform
