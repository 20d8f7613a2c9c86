// The functions of <claret/elementwise.hpp> as values, with the options of NumPy's ufuncs.
#pragma once

#include <claret/array.hpp>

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

  bool operator==(const Ufunc&) const = default;

private:
  std::size_t row_ = 0;
};

CLARET_API std::vector<Ufunc> ufuncs();

} // namespace claret
