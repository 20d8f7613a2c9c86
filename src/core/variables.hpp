// Variables are the numbers that a compiled function gets afresh at each call. While it is
// recorded, each is a Scalar with a tag, which an op passes on to its kernel as an argument.
//
// Code that looks at such a number's value instead could do anything with it. So Scalar's accessors
// fix the variable: the recording then serves only the calls in which it has the same value.
#pragma once

#include "core/access.hpp"

#include <claret/scalar.hpp>

#include <functional>
#include <optional>
#include <span>
#include <variant>
#include <vector>

namespace claret::core {

class Variables {
public:
  using Question = std::function<bool(const Scalar&)>;
  using Formula = Scalar (*)(const Scalar&, const Scalar&);

  /// Whether the number is a variable of the function that this thread is recording.
  static bool is_current(const Scalar& number);

  /// The values of those variables. There are none if it is recording no function.
  static std::span<const Scalar> current_values();

  /// Returns `value` as a new variable. They are numbered from 0.
  Scalar add(const Scalar& value);
  /// The values that they had in the recording.
  const std::vector<Scalar>& values() const { return values_; }
  /// Brings those that compute() has made up to date with the others. Returns false if that fails.
  bool recompute(std::span<Scalar> values) const;
  /// Whether the recording is right for these values too.
  bool admit(std::span<const Scalar> values) const;
  bool has_fixed_float() const;

  /// The formula's result, which is a variable if either operand is one.
  static Scalar compute(Formula formula, const Scalar& a, const Scalar& b);

  // These three are about the current variables, and throw if `variable` is not one of them.
  static std::size_t index_of(const Scalar& variable);
  static void fix(const Scalar& variable);
  static bool ask(const Scalar& variable, Question question);

private:
  struct Answer {
    std::size_t variable;
    Question question;
    bool is_yes;
  };

  struct Step {
    using Operand = std::variant<Scalar, std::size_t>;

    std::size_t result;
    Formula formula;
    Operand a;
    Operand b;
  };

  /// They rise, and no other recording has any of them.
  std::vector<std::uint32_t> tags_;
  std::vector<Scalar> values_;
  std::vector<bool> is_fixed_;
  std::vector<Answer> answers_;
  std::vector<Step> steps_;
};

/// Makes some variables those of this thread, for as long as it lives.
class VariablesScope {
public:
  explicit VariablesScope(Variables* variables);
  VariablesScope(const VariablesScope&) = delete;
  VariablesScope& operator=(const VariablesScope&) = delete;
  ~VariablesScope();

private:
  Variables* outer_;
};

constexpr bool is_variable(const Scalar& number) {
  return detail::Access::variable(number) != 0;
}

inline std::optional<std::size_t> variable_of(const Scalar& number) {
  return is_variable(number) ? std::optional(Variables::index_of(number)) : std::nullopt;
}

/// The number's present value. The caller must see to it that a variable's later values are used.
constexpr Scalar untagged(Scalar number) {
  detail::Access::variable(number) = 0;
  return number;
}

/// The number as a constant, which fixes it if it is a variable.
inline Scalar fixed(const Scalar& number) {
  if (is_variable(number)) Variables::fix(number);
  return untagged(number);
}

/// Answers a question about a number. For a variable it fixes only the answer, and not the value.
template <class Question>
bool ask(const Scalar& number, const Question& question) {
  return is_variable(number) ? Variables::ask(number, question) : question(number);
}

/// Whether two constants are sure to be the same number, in kind and in every bit.
bool are_identical(const Scalar& a, const Scalar& b);

/// Whether two numbers are the same variable, or identical constants.
inline bool are_interchangeable(const Scalar& a, const Scalar& b) {
  return detail::Access::variable(a) == detail::Access::variable(b) &&
         (is_variable(a) || are_identical(a, b));
}

} // namespace claret::core
