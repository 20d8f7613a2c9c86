// One small computation for each family of kernel, with the answer that the host gives.
#pragma once

#include <claret/array.hpp>

#include <span>
#include <vector>

namespace cli {

struct Outcome {
  claret::Array got;
  /// In row-major order.
  std::vector<double> wanted;
  /// The error allowed, as a share of the largest wanted item.
  double tolerance = 0;
};

struct Family {
  const char* name;
  Outcome (*run)();
  bool needs_doubles = false;
};

std::span<const Family> families();

} // namespace cli
