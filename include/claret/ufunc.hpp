// The functions of <claret/elementwise.hpp> as values, with the options of NumPy's ufuncs.
#pragma once

#include <claret/reduction.hpp>

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace claret {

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
  /// The function with this name, such as "add".
  explicit Ufunc(std::string_view name);

  std::string_view name() const;
  /// What it computes from its operands a, b and c.
  std::string_view description() const;
  /// The number of operands.
  std::size_t nin() const;

  /// Consumes the operands.
  Array operator()(std::span<Operand> operands, const UfuncOptions& options = {}) const;

  /// The function of every item of `a` with every item of `b`.
  Array outer(const Array& a, const Array& b) const;

  // These four need a function that can combine items in any order: add, multiply, the extremes,
  // logaddexp, and the logical and bitwise and, or and xor.

  Array reduce(Array a, const Axes& axes = 0, const ReduceOptions& options = {}) const;
  /// The running results along an axis.
  Array accumulate(const Array& a, Int axis = 0, std::optional<DType> dtype = {}) const;
  /// Reduces from each start up to the next, and from the last to the end. A start that is not
  /// below the next gives its own slice. It waits.
  Array reduceat(const Array& a, const Array& starts, Int axis = 0,
                 std::optional<DType> dtype = {}) const;
  /// a(indices) = f(a(indices), values), where an index that repeats counts each time. With add it
  /// is a scatter-add. It takes subtract too.
  void at(const Array& a, const std::vector<AnyIndex>& indices, Operand values) const;

  bool operator==(const Ufunc&) const = default;

private:
  std::size_t row_ = 0;
};

CLARET_API std::vector<Ufunc> ufuncs();

} // namespace claret
