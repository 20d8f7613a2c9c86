// What <claret/derivatives.hpp> is made of, for its templates and for bindings. Nothing here is
// part of the API.
#pragma once

#include <claret/detail/flat.hpp>

#include <functional>
#include <limits>

namespace claret::deriving {

using Arrays = std::vector<Array>;
using ArrayMap = std::function<Arrays(const Arrays&)>;

/// The array, or a copy without its gradient if it may have one.
CLARET_API Array without_gradient(const Array& a);

/// It changes when a transformation passes a write on to its argument.
CLARET_API const void* version_of(const Array& a);

/// The results, and their tangents.
CLARET_API std::pair<Arrays, Arrays> jvp(const ArrayMap& function, const Arrays& primals,
                                         const Arrays& tangents);

/// The results, and a function from the cotangents of the first few to those of the primals.
CLARET_API std::pair<Arrays, ArrayMap> vjp(const ArrayMap& function, const Arrays& primals);

/// The results, and the gradient of the first by each primal.
CLARET_API std::pair<Arrays, Arrays> value_and_grad(const ArrayMap& function, const Arrays& primals,
                                                    bool is_holomorphic = false);

/// The results, and the derivative of each of the first `count()` by each primal in turn.
CLARET_API std::pair<Arrays, Arrays> jacobian(const ArrayMap& function, const Arrays& primals,
                                              const std::function<std::size_t()>& count = {},
                                              bool is_holomorphic = false);

/// The examples lie along the first axis of the arguments and of the results. If it has to loop
/// over them, it first calls `on_loop` with the reason.
CLARET_API Arrays vmap(const ArrayMap& function, const Arrays& arguments,
                       const std::function<void(const std::string&)>& on_loop);
/// Prints one line the first time that it is called.
CLARET_API std::function<void(const std::string&)> warning_of_loop();

/// `rule` takes the arguments followed by their tangents, and returns the results followed by
/// theirs.
CLARET_API Arrays call_with_jvp(const ArrayMap& function, const ArrayMap& rule,
                                const Arrays& arguments);

/// What the forward half of a derivative of your own gives.
struct Forwarded {
  Arrays results;
  Arrays residuals;
  /// It takes the residuals followed by the results' cotangents, and returns the arguments'.
  ArrayMap backward;
  /// Whether that may keep other arrays of the call, which vmap could not batch.
  bool hides_residuals = false;
};

CLARET_API Arrays call_with_vjp(const ArrayMap& function,
                                const std::function<Forwarded(const Arrays&)>& forward,
                                const Arrays& arguments);

/// Makes every backward pass that is being prepared keep a checkpoint here, and nothing before it.
CLARET_API void keep_checkpoint();

/// The arrays in a value, in order.
template <class T>
Arrays arrays_in(const T& value) {
  return compiling::flatten(value).arrays;
}

/// A value like `form`, with the arrays from `first` on in the places of its own.
template <class T>
T with_arrays(compiling::Flat form, const Arrays& arrays, std::size_t first,
              std::optional<double> reals = {}) {
  form.arrays.assign(arrays.begin() + static_cast<std::ptrdiff_t>(first), arrays.end());
  return compiling::unflatten<T>(form, reals);
}

/// The arrays in the argument that a derivative is taken by.
template <class T>
Arrays primals_in(const T& value) {
  Arrays arrays = arrays_in(value);
  if (arrays.empty())
    throw TypeError("grad: a number has no derivative; make it an Array, with full({}, number)");
  return arrays;
}

/// The arrays in a tangent. No derivative is taken by a host number, so its tangent must be 0.
template <class T>
Arrays arrays_of_tangent(const T& tangent) {
  const compiling::Flat flat = compiling::flatten(tangent);
  if (!are_same(flat, compiling::flatten(compiling::unflatten<T>(flat, 0.0))))
    throw ValueError("jvp: a number has no derivative; make it an Array, or give it the tangent 0");
  return flat.arrays;
}

/// The type that a result is kept as.
template <class T>
using Kept = std::conditional_t<std::derived_from<std::decay_t<T>, Array>, Array, std::decay_t<T>>;

/// A function of one nested value, as a function of its arrays. Copies share the results' form.
template <class Argument, class Result>
class Flattened {
public:
  Flattened(std::function<Result(Argument)> function, const Argument& like)
      : function_(std::move(function)), argument_(without_arrays(compiling::flatten(like))) {}

  Arrays operator()(const Arrays& arrays) const {
    compiling::Flat flat = compiling::flatten(function_(argument(arrays)));
    Arrays results = std::move(flat.arrays);
    *result_ = without_arrays(std::move(flat));
    return results;
  }

  Argument argument(const Arrays& arrays, std::size_t first = 0) const {
    return with_arrays<Argument>(argument_, arrays, first);
  }
  Result result(const Arrays& arrays, std::size_t first = 0) const {
    return with_arrays<Result>(*result_, arrays, first);
  }
  /// The derivative by a host number is not known, whereas a host number among the results is a
  /// constant.
  Argument gradient(const Arrays& arrays) const {
    return with_arrays<Argument>(argument_, arrays, 0, std::numeric_limits<double>::quiet_NaN());
  }
  Result tangent(const Arrays& arrays) const {
    return with_arrays<Result>(*result_, arrays, 0, 0.0);
  }

private:
  static compiling::Flat without_arrays(compiling::Flat flat) {
    flat.arrays.clear();
    return flat;
  }

  std::function<Result(Argument)> function_;
  compiling::Flat argument_;
  std::shared_ptr<compiling::Flat> result_ = std::make_shared<compiling::Flat>();
};

template <class Function, class Argument>
auto flattened(Function function, const Argument& like) {
  using Result = Kept<std::invoke_result_t<Function&, Kept<Argument>>>;
  return Flattened<Kept<Argument>, Result>(std::move(function), like);
}

/// The same for a function of several values.
template <class Function, class... Arguments>
auto flattened_all(Function function, const Arguments&... like) {
  using All = std::tuple<Kept<Arguments>...>;
  return flattened([function](All all) { return std::apply(function, std::move(all)); },
                   All(like...));
}

} // namespace claret::deriving
