// Makes an entry of the log from a function and its arguments.
#pragma once

#include "core/error.hpp"
#include "core/variables.hpp"
#include "ops/logger.hpp"

#include <claret/program.hpp>

#include <algorithm>
#include <tuple>

namespace claret::ops {

/// Calls `visit` for each Array in an argument or a result. A struct that holds arrays lists the
/// fields that do in `arrays()`, as a tuple of references.
template <class T, class Visit>
void for_each_array(T& value, const Visit& visit) {
  if constexpr (std::same_as<T, Array>) {
    visit(value);
  } else if constexpr (std::same_as<T, Operand> || std::same_as<T, KernelArgument>) {
    if (Array* const array = std::get_if<Array>(&Access::value(value))) visit(*array);
  } else if constexpr (requires { value.arrays(); }) {
    auto fields = value.arrays();
    for_each_array(fields, visit);
  } else if constexpr (requires { value.has_value(); }) {
    if (value) for_each_array(*value, visit);
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    std::apply([&](auto&... parts) { (for_each_array(parts, visit), ...); }, value);
  } else if constexpr (std::ranges::range<T>) {
    for (auto& element : value) for_each_array(element, visit);
  }
}

/// Whether two arguments, whose arrays have been taken out, are sure to be the same.
template <class T>
bool are_same_arguments(const T& a, const T& b) {
  if constexpr (std::same_as<T, Array>) {
    return true;
  } else if constexpr (std::same_as<T, Scalar>) {
    return core::are_interchangeable(a, b);
  } else if constexpr (std::same_as<T, Item>) {
    return a.dtype() == b.dtype() && a.bytes() == b.bytes();
  } else if constexpr (std::same_as<T, Operand>) {
    const auto same = []<class A, class B>(const A& x, const B& y) {
      if constexpr (std::same_as<A, B>) return are_same_arguments(x, y);
      return false;
    };
    return std::visit(same, Access::value(a), Access::value(b));
  } else if constexpr (requires { a.has_value(); }) {
    return a && b ? are_same_arguments(*a, *b) : !a && !b;
  } else if constexpr (std::ranges::range<T>) {
    return std::ranges::equal(a, b, [](auto& x, auto& y) { return are_same_arguments(x, y); });
  } else if constexpr (std::equality_comparable<T>) {
    return a == b;
  } else {
    return false;
  }
}

template <class T>
std::vector<Array> take_arrays(T& value) {
  std::vector<Array> arrays;
  for_each_array(value, [&](Array& array) { arrays.push_back(std::exchange(array, {})); });
  return arrays;
}

template <class Result, class... Parameters>
Operation::Identity identity_of(Result (*function)(Parameters...)) {
  return reinterpret_cast<Operation::Identity>(function);
}

template <class Result, class... Parameters>
class Invocation final : public Operation {
public:
  using Function = Result (*)(Parameters...);
  using Arguments = std::tuple<std::decay_t<Parameters>...>;

  Invocation(Function function, Arguments arguments)
      : function_(function), arguments_(std::move(arguments)) {}

  Identity identity() const override { return identity_of(function_); }
  /// Their arrays are bound to nothing.
  const Arguments& arguments() const { return arguments_; }

  std::vector<Array> apply(std::vector<Array> operands) const override {
    Arguments arguments = arguments_;
    auto next = operands.begin();
    for_each_array(arguments, [&](Array& array) { array = std::move(*next++); });
    if constexpr (std::is_void_v<Result>) {
      std::apply(function_, std::move(arguments));
      return {};
    } else {
      Result result = std::apply(function_, std::move(arguments));
      return take_arrays(result);
    }
  }

  bool equals(const Operation& other) const override {
    const auto* const twin = dynamic_cast<const Invocation*>(&other);
    const auto all_same = [&]<std::size_t... K>(std::index_sequence<K...>) {
      return (are_same_arguments(std::get<K>(arguments_), std::get<K>(twin->arguments_)) && ...);
    };
    return twin != nullptr && twin->function_ == function_ &&
           all_same(std::index_sequence_for<Parameters...>());
  }

private:
  Function function_;
  Arguments arguments_;
};

/// Logs and performs `function(arguments...)`, which writes to the arrays at `targets` among them.
template <class Result, class... Parameters>
std::vector<Array> log_call(const char* name, std::vector<std::size_t> targets,
                            Result (*function)(Parameters...),
                            std::tuple<std::decay_t<Parameters>...> arguments) {
  std::vector<Array> operands = take_arrays(arguments);
  return current_logger()->log(
      {core::Caller::name_or(name),
       std::make_shared<Invocation<Result, Parameters...>>(function, std::move(arguments)),
       std::move(operands), std::move(targets)});
}

/// For a function that changes no array.
template <class Result, class... Parameters>
Result logged(const char* name, Result (*function)(Parameters...),
              std::decay_t<Parameters>... arguments) {
  [[maybe_unused]] std::vector<Array> results =
      log_call(name, {}, function, {std::move(arguments)...});
  if constexpr (std::same_as<Result, Array>) {
    return std::move(results[0]);
  } else if constexpr (std::same_as<Result, std::pair<Array, Array>>) {
    return {std::move(results[0]), std::move(results[1])};
  } else if constexpr (!std::is_void_v<Result>) {
    return results;
  }
}

/// For a function that writes to the first array among its arguments.
template <class... Parameters>
void logged_write(const char* name, void (*function)(Parameters...),
                  std::decay_t<Parameters>... arguments) {
  log_call(name, {0}, function, {std::move(arguments)...});
}

} // namespace claret::ops
