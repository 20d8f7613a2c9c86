// Facts about dtypes, as the Array API standard asks for them.
#pragma once

#include <claret/array.hpp>

#include <string_view>
#include <vector>

namespace claret {

/// The limits of a floating dtype, as finfo() returns them.
struct FloatInfo {
  int bits;
  /// The gap above 1.
  double eps;
  double max;
  /// The most negative finite value.
  double min;
  double smallest_normal;
  DType dtype;
};

/// The limits of an integer dtype, as iinfo() returns them.
struct IntegerInfo {
  int bits;
  std::uint64_t max;
  std::int64_t min;
  DType dtype;
};

/// Returns the limits of a floating dtype, or of the parts of a complex one.
CLARET_API FloatInfo finfo(DType dtype);
/// Returns the limits of an integer dtype.
CLARET_API IntegerInfo iinfo(DType dtype);

/// Returns whether a dtype is of a kind: "bool", "signed integer", "unsigned integer", "integral",
/// "real floating", "complex floating" or "numeric".
CLARET_API bool isdtype(DType dtype, std::string_view kind);

/// Returns the dtype that these promote to, with the numbers as weak scalars.
CLARET_API DType result_type(const std::vector<DType>& dtypes,
                             const std::vector<Scalar>& numbers = {});

} // namespace claret
