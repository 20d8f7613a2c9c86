// The functions of <claret/elementwise.hpp> as values, with the options of NumPy's ufuncs.
#pragma once

#include <claret/reduction.hpp>

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace claret {

/// The options of a call of a Ufunc.
struct UfuncOptions {
  /// The array that the result is broadcast to and written to. The call returns it.
  std::optional<Array> out{};
  /// Only the items of `out` where this is true are written.
  std::optional<Array> where{};
  /// The dtype to compute in.
  std::optional<DType> dtype{};
  /// Limits the casts to `dtype` and to `out`.
  Casting casting = Casting::SameKind;
};

/// An elementwise function.
class CLARET_API Ufunc {
public:
  /// Finds the function with this name, such as "add".
  explicit Ufunc(std::string_view name);

  /// Returns the function's name.
  std::string_view name() const;
  /// Returns a phrase that says what it computes from its operands a, b and c.
  std::string_view description() const;
  /// Returns the number of operands.
  std::size_t nin() const;

  /// Applies the function. It moves from the operands, so do not use them afterwards.
  Array operator()(std::span<Operand> operands, const UfuncOptions& options = {}) const;

  /// Applies the function to every item of `a` with every item of `b`.
  Array outer(const Array& a, const Array& b) const;

  // The next four take the functions that can combine items in any order: add, multiply, the
  // maxima and minima, logaddexp, and the logical and bitwise and, or and xor.

  /// Combines the items along some axes.
  /// Unlike NumPy, it needs a function that can combine items in any order.
  Array reduce(Array a, const Axes& axes = 0, const ReduceOptions& options = {}) const;
  /// Returns the running results along an axis.
  /// It runs as separate kernels.
  /// Unlike NumPy, it needs a function that can combine items in any order.
  Array accumulate(const Array& a, Int axis = 0, std::optional<DType> dtype = {}) const;
  /// Reduces from each start up to the next, and from the last to the end. A start that is not
  /// below the next gives its own slice.
  /// It waits for the device.
  /// Unlike NumPy, it needs a function that can combine items in any order.
  Array reduceat(const Array& a, const Array& starts, Int axis = 0,
                 std::optional<DType> dtype = {}) const;
  /// Performs a(indices) = f(a(indices), values), where an index that repeats counts each time.
  /// With add it is a scatter-add, and it takes subtract too.
  /// It runs as separate kernels.
  /// It waits for the device to check the indices, unless they are known to be in range.
  /// Unlike NumPy, it needs a target on the device and a function that can combine items in any
  /// order. It first casts the values to the target's dtype, which must be of the same kind. It
  /// adds floats in fixed point on a GPU, and elsewhere in blocks in a fixed order.
  void at(const Array& a, const std::vector<AnyIndex>& indices, Operand values) const;

  /// Returns whether two values stand for the same function.
  bool operator==(const Ufunc&) const = default;

private:
  std::size_t row_ = 0;
};

/// Returns all the elementwise functions.
CLARET_API std::vector<Ufunc> ufuncs();

} // namespace claret
