// Snippets of OpenCL C as ordinary ops, which broadcast, take any view, and fuse.
//
// A snippet is built when it is first called with new dtypes. That call throws BuildError, with the
// snippet's own line numbers, if it does not build.
#pragma once

#include <claret/reduction.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace claret {

/// The options of a Function.
struct FunctionOptions {
  /// An identifier for errors, explain() and profiles.
  std::string name = "function";
  /// Functions, types, constants and macros for the body to use.
  std::string preamble{};
};

/// An elementwise function:
///
///     Function blend("T x, T y, float weight", "T z", "z = x + weight * (y - x)");
///
/// A type is an OpenCL C scalar type, cfloat_t, cdouble_t, the name of a dtype, or a capital
/// letter. A letter stands for the promoted dtype of the inputs that have it, and T_real for the
/// real type that goes with T. The body sets the outputs, which start at zero. If there is only
/// one, it may also return it, or be just an expression. It may run any number of times for an
/// item.
class CLARET_API Function {
public:
  /// Defines a function from lists of its inputs and outputs, each with a type, and its body.
  Function(const std::string& inputs, const std::string& outputs, const std::string& body,
           const FunctionOptions& options = {});

  /// Applies a function that has one output, and returns that.
  template <std::convertible_to<Operand>... Inputs>
  Array operator()(Inputs... inputs) const {
    return std::move(outputs<1>(std::move(inputs)...)[0]);
  }

  /// Applies the function, and returns all N outputs: `auto [low, high] = f.outputs<2>(a, b)`.
  template <std::size_t N, std::convertible_to<Operand>... Inputs>
  std::array<Array, N> outputs(Inputs... inputs) const {
    check_outputs(N);
    std::vector<Operand> list;
    (list.emplace_back(std::move(inputs)), ...);
    std::array<Array, N> results;
    std::ranges::move(apply(std::move(list)), results.begin());
    return results;
  }

  /// Applies the function to a list of inputs that is made at run time, and returns all outputs.
  std::vector<Array> apply(std::vector<Operand> inputs) const;

private:
  void check_outputs(std::size_t wanted) const;

  std::shared_ptr<const detail::SnippetState> state_;
};

/// The value that leaves another as it is when the two are combined: a number, or an expression in
/// OpenCL C, such as "T_LOWEST" or "T_HIGHEST".
class Neutral {
public:
  /// Converts implicitly from a number, or from the text of an expression.
  template <std::convertible_to<Scalar> T>
  Neutral(const T& number) : value_(Scalar(number)) {}
  Neutral(std::string expression) : value_(std::move(expression)) {}
  Neutral(const char* expression) : value_(std::string(expression)) {}

private:
  friend detail::Access;

  std::variant<Scalar, std::string> value_;
};

/// The options of a Reduction or a Scan.
struct CombineOptions {
  /// As in FunctionOptions. The name defaults to "reduction" or "scan".
  std::string name{};
  std::string preamble{};
  /// The dtype that items are cast to, unless a call gives another. By default they keep theirs.
  std::optional<DType> dtype{};
};

/// A reduction by an expression in `a` and `b` of type T, or by statements that return one.
/// Items are combined in any order, so it must be associative and commutative.
///
///     Reduction norm("hypot(a, b)", 0);
class CLARET_API Reduction {
public:
  /// Defines a reduction from the snippet that combines `a` and `b`, and its neutral value.
  Reduction(const std::string& combine, const Neutral& neutral, const CombineOptions& options = {});

  /// Reduces an array along some axes, with the arguments of sum(). An empty axis gives the neutral
  /// value.
  Array operator()(Array a, const Axes& axes = Axes::all(),
                   const ReduceOptions& options = {}) const;
  template <class = void>
  Array operator()(Array a, const ReduceOptions& options) const {
    return (*this)(std::move(a), Axes::all(), options);
  }

private:
  std::shared_ptr<const detail::SnippetState> state_;
};

/// Running results along an axis, from the same kind of snippet. `a` always comes from earlier
/// items than `b`, so it need only be associative. Without an axis, the array is flattened.
///
///     Scan last_nonzero("b != 0 ? b : a", 0);
class CLARET_API Scan {
public:
  /// Defines a scan from the snippet that combines `a` and `b`, and its neutral value.
  Scan(const std::string& combine, const Neutral& neutral, const CombineOptions& options = {});

  /// Returns running results, each of which covers the items up to and including its own.
  /// It runs as separate kernels.
  Array inclusive(const Array& a, OptionalInt axis = {}, std::optional<DType> dtype = {}) const;
  /// Returns running results, each of which covers the items before its own. The first is therefore
  /// the neutral value.
  /// It runs as separate kernels.
  Array exclusive(const Array& a, OptionalInt axis = {}, std::optional<DType> dtype = {}) const;

private:
  std::shared_ptr<const detail::SnippetState> state_;
};

} // namespace claret
