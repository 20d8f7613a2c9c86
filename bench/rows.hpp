// The workloads: plain array code, each with the same arithmetic in doubles on the host.
#pragma once

#include <claret/claret.hpp>

#include <functional>
#include <string>
#include <vector>

namespace bench {

struct Row {
  std::string name;
  /// Bytes that must cross the memory bus: each input and output once.
  std::int64_t bytes;
  std::function<claret::Array()> run;
  /// The right items, in row-major order.
  std::function<std::vector<double>()> reference;
};

/// The first row is a copy. Inputs are float32, uniform in [0.5, 1.5), and already evaluated.
std::vector<Row> make_rows(std::int64_t matrix_rows, std::int64_t matrix_columns);

} // namespace bench
