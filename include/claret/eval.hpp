// Running pending work by hand, and seeing what it would run. Neither is needed for right results.
#pragma once

#include <claret/array.hpp>

#include <string>
#include <vector>

namespace claret {

/// Launches the kernels that compute these arrays, without waiting. Arrays of one shape share a
/// kernel.
CLARET_API void eval(const std::vector<Array>& arrays);

template <std::convertible_to<Array>... More>
void eval(const Array& first, const More&... more) {
  eval(std::vector<Array>{first, more...});
}

/// Describes the kernels that eval() would launch: the reason for each, its work sizes and its
/// source. It runs nothing.
CLARET_API std::string explain(const std::vector<Array>& arrays);

template <std::convertible_to<Array>... More>
std::string explain(const Array& first, const More&... more) {
  return explain(std::vector<Array>{first, more...});
}

} // namespace claret
