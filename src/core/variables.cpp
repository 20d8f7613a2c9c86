#include "core/variables.hpp"

#include "core/error.hpp"
#include "core/scalar.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace claret {

void Scalar::fix_variable() const {
  core::Variables::fix(*this);
}

namespace core {
namespace {

thread_local Variables* current_variables = nullptr;

} // namespace

VariablesScope::VariablesScope(Variables* variables)
    : outer_(std::exchange(current_variables, variables)) {}

VariablesScope::~VariablesScope() {
  current_variables = outer_;
}

bool Variables::is_current(const Scalar& number) {
  return current_variables != nullptr &&
         std::ranges::binary_search(current_variables->tags_, detail::Access::variable(number));
}

std::span<const Scalar> Variables::current_values() {
  return current_variables != nullptr ? current_variables->values_ : std::span<const Scalar>();
}

Scalar Variables::add(const Scalar& value) {
  static std::atomic<std::uint32_t> last_tag = 0;
  Scalar variable = values_.emplace_back(fixed(value));
  detail::Access::variable(variable) = tags_.emplace_back(++last_tag);
  is_fixed_.push_back(false);
  return variable;
}

Scalar Variables::compute(Formula formula, const Scalar& a, const Scalar& b) {
  if (!is_variable(a) && !is_variable(b)) return formula(a, b);
  const auto operand = [](const Scalar& number) {
    return is_variable(number) ? Step::Operand(std::in_place_index<1>, index_of(number))
                               : Step::Operand(number);
  };
  Step step{0, formula, operand(a), operand(b)};
  step.result = current_variables->values_.size();
  try {
    const Scalar result = current_variables->add(formula(untagged(a), untagged(b)));
    current_variables->steps_.push_back(step);
    return result;
  } catch (const Error&) {
    // The function may catch the error, and go a way that suits only these values.
    fixed(a);
    fixed(b);
    throw;
  }
}

bool Variables::recompute(std::span<Scalar> values) const {
  const auto value = [&](const Step::Operand& operand) {
    const auto* const variable = std::get_if<std::size_t>(&operand);
    return variable != nullptr ? values[*variable] : std::get<Scalar>(operand);
  };
  try {
    for (const Step& step : steps_)
      values[step.result] = step.formula(value(step.a), value(step.b));
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool Variables::has_fixed_float() const {
  for (std::size_t k = 0; k < values_.size(); ++k) {
    if (is_fixed_[k] && values_[k].kind() >= Kind::Real) return true;
  }
  return false;
}

bool Variables::admit(std::span<const Scalar> values) const {
  for (std::size_t k = 0; k < values_.size(); ++k) {
    if (is_fixed_[k] ? !are_identical(values[k], values_[k])
                     : values[k].kind() != values_[k].kind())
      return false;
  }
  return std::ranges::all_of(answers_, [&](const Answer& answer) {
    return answer.question(values[answer.variable]) == answer.is_yes;
  });
}

std::size_t Variables::index_of(const Scalar& variable) {
  if (const Variables* const all = current_variables) {
    const std::uint32_t tag = detail::Access::variable(variable);
    const auto found = std::ranges::lower_bound(all->tags_, tag);
    if (found != all->tags_.end() && *found == tag)
      return static_cast<std::size_t>(found - all->tags_.begin());
  }
  throw ValueError("compile: this number is out of date, since it was kept from inside a compiled "
                   "function; return it instead");
}

void Variables::fix(const Scalar& variable) {
  const std::size_t index = index_of(variable);
  current_variables->is_fixed_[index] = true;
}

bool Variables::ask(const Scalar& variable, Question question) {
  const std::size_t index = index_of(variable);
  const bool is_yes = question(untagged(variable));
  current_variables->answers_.push_back({index, std::move(question), is_yes});
  return is_yes;
}

bool are_identical(const Scalar& a, const Scalar& b) {
  const auto same = [](double x, double y) {
    return std::bit_cast<std::uint64_t>(x) == std::bit_cast<std::uint64_t>(y);
  };
  // Only the nearest double of a huge integer is known.
  return a.kind() == b.kind() && a.bits() == b.bits() && same(a.real(), b.real()) &&
         same(a.imag(), b.imag()) && !is_huge(a);
}

} // namespace core
} // namespace claret
