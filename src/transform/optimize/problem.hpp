// What the optimisers share.
#pragma once

#include "ops/compose.hpp"
#include "ops/entries.hpp"

#include <claret/optimize.hpp>

namespace claret::optimize {

/// A copy of the first guess, as floats that can be computed with.
Array as_unknowns(const char* name, const Array& x0);

/// A tolerance, or the dtype's epsilon if that is larger, since nothing finer can be seen.
double tolerance(const char* name, double asked, const Array& unknowns);

/// The values of some 0-d arrays, for one wait.
template <class... Numbers>
std::array<double, sizeof...(Numbers)> read(const Numbers&... numbers) {
  std::array<double, sizeof...(Numbers)> values;
  const Array all = stack({numbers...});
  if (all.dtype() == float64) {
    std::ranges::copy(all.get<double>(), values.begin());
  } else {
    std::ranges::copy(all.get<float>(), values.begin());
  }
  return values;
}

} // namespace claret::optimize
