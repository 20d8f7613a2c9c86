// Derivatives of plain array code, and vmap.
//
// An argument or a result may be an Array, or vectors, tuples, pairs, std::arrays and plain
// structs of those. A derivative is taken by the first argument, and is nested as that is. Numbers
// in it are constants, and a gradient has NaN in the place of each floating-point one.
#pragma once

#include <claret/detail/derivatives.hpp>

namespace claret {

/// Returns a copy that counts as a constant in every derivative.
CLARET_API Array stop_gradient(const Array& a);

/// Returns a function that gives the result of `function`, which must be one real number, and its
/// gradient by the first argument. Of a nested result, the first array is that number.
template <class Function>
auto value_and_grad(Function function) {
  return [function](const auto& x, const auto&... others) {
    const auto flat = deriving::flattened([&](auto own) { return function(own, others...); }, x);
    const auto [results, gradients] = deriving::value_and_grad(flat, deriving::primals_in(x));
    return std::pair(flat.result(results), flat.gradient(gradients));
  };
}

/// Returns a function that gives the gradient of `function` by its first argument.
template <class Function>
auto grad(Function function) {
  return [both = value_and_grad(std::move(function))](const auto&... arguments) {
    return both(arguments...).second;
  };
}

/// Returns function(x), and its derivative in the direction of the tangent.
template <class Function, class Argument>
auto jvp(Function function, const Argument& x,
         const std::type_identity_t<deriving::Kept<Argument>>& tangent) {
  const auto flat = deriving::flattened(std::move(function), x);
  const auto [results, tangents] =
      deriving::jvp(flat, deriving::arrays_in(x), deriving::arrays_of_tangent(tangent));
  return std::pair(flat.result(results), flat.tangent(tangents));
}

/// Returns function(x), and a function that takes a cotangent of that result to one of x.
template <class Function, class Argument>
auto vjp(Function function, const Argument& x) {
  const auto flat = deriving::flattened(std::move(function), x);
  auto both = deriving::vjp(flat, deriving::primals_in(x));
  auto result = flat.result(both.first);
  const auto pull = [flat, back = std::move(both.second)](const decltype(result)& cotangent) {
    return flat.gradient(back(deriving::arrays_in(cotangent)));
  };
  return std::pair(std::move(result), pull);
}

/// Returns a function that gives the derivative of each item of the result by each item of the
/// first argument, which are both Arrays. The result's axes come first.
template <class Function>
auto jacobian(Function function) {
  return [function](const Array& x, const auto&... others) {
    const auto flat = [&](const deriving::Arrays& own) {
      return deriving::Arrays{function(own[0], others...)};
    };
    return deriving::jacobian(flat, {x}).second[0];
  };
}

/// Returns a function that gives the second derivatives of `function` by its first argument.
template <class Function>
auto hessian(Function function) {
  return jacobian(jacobian(std::move(function)));
}

/// Returns a function that gives the results of `function` for each position along the first axis
/// of all its arguments, stacked. Where it cannot do them all at once, as when the function
/// branches on an item, it runs a loop, and one line on stderr says so.
template <class Function>
auto vmap(Function function) {
  return [function, on_loop = deriving::warning_of_loop()](const auto&... arguments) {
    const auto flat = deriving::flattened_all(function, arguments...);
    return flat.result(deriving::vmap(flat, compiling::flatten(arguments...).arrays, on_loop));
  };
}

/// Returns `function` with a derivative of your own. derivative(x, tangent) returns the tangent of
/// the result, and must be linear in `tangent`.
template <class Function, class Derivative>
auto custom_jvp(Function function, Derivative derivative) {
  return [function, derivative](const auto& x) {
    const auto flat = deriving::flattened(function, x);
    const deriving::ArrayMap rule = [&](const deriving::Arrays& both) {
      const auto point = flat.argument(both);
      deriving::Arrays all = deriving::call_with_jvp(flat, rule, deriving::arrays_in(point));
      const deriving::Arrays tangents =
          deriving::arrays_in(derivative(point, flat.argument(both, both.size() / 2)));
      all.insert(all.end(), tangents.begin(), tangents.end());
      return all;
    };
    return flat.result(deriving::call_with_jvp(flat, rule, deriving::arrays_in(x)));
  };
}

/// Returns `function` with a derivative of your own. backward(x, result, cotangent) returns the
/// cotangent of x.
template <class Function, class Backward>
auto custom_vjp(Function function, Backward backward) {
  return [function, backward](const auto& x) {
    const auto flat = deriving::flattened(function, x);
    const std::function<deriving::Forwarded(const deriving::Arrays&)> forward =
        [&](const auto& given) {
          deriving::Arrays results = deriving::call_with_vjp(flat, forward, given);
          deriving::Arrays residuals = given;
          residuals.insert(residuals.end(), results.begin(), results.end());
          const auto back = [flat, backward, first = given.size(),
                             last = residuals.size()](const auto& all) {
            return deriving::arrays_in(
                backward(flat.argument(all), flat.result(all, first), flat.result(all, last)));
          };
          return deriving::Forwarded{std::move(results), std::move(residuals), back};
        };
    return flat.result(deriving::call_with_vjp(flat, forward, deriving::arrays_in(x)));
  };
}

/// Returns `function`, but what a gradient needs of each call is computed again instead of kept.
/// Long programs get such checkpoints by themselves.
template <class Function>
auto checkpoint(Function function) {
  return [function](auto&&... arguments) {
    deriving::keep_checkpoint();
    return function(std::forward<decltype(arguments)>(arguments)...);
  };
}

} // namespace claret
