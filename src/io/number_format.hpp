// Numbers as NumPy prints them.
#pragma once

#include "core/types.hpp"

#include <claret/scalar.hpp>

#include <string>
#include <vector>

namespace claret::io {

/// The most digits after the point that NumPy shows by default.
inline constexpr int default_precision = 8;

/// The items of one array, in a common notation and padded so that they line up.
std::vector<std::string> format_items(const std::vector<Scalar>& items, Type type, int precision);

/// A number on its own, as a 0-d array is printed.
std::string format_scalar(const Scalar& value, Type type);

} // namespace claret::io
