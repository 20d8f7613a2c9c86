// Running a function over host arrays that need not fit on the device.
#pragma once

#include <claret/array.hpp>

#include <functional>
#include <vector>

namespace claret {

/// Options of map_parts().
struct PartOptions {
  /// The rows in each part but the last. By default they follow from the device's free memory.
  std::optional<std::int64_t> rows{};
  /// The default queue if not given.
  std::optional<Queue> queue{};
};

/// Uploads successive rows of the inputs, and fills `out` with what `f` returns for each such part.
/// The device computes one part while its neighbours are on their way. `out` may be one of the
/// inputs. An error leaves it partly written.
CLARET_API void map_parts(const std::function<Array(const std::vector<Array>&)>& f,
                          const std::vector<HostSource>& inputs, const HostTarget& out,
                          const PartOptions& options = {});
/// Does the same for a function of one array.
inline void map_parts(const std::function<Array(const Array&)>& f, const HostSource& input,
                      const HostTarget& out, const PartOptions& options = {}) {
  map_parts([&](const std::vector<Array>& parts) { return f(parts[0]); },
            std::vector<HostSource>(1, input), out, options);
}

namespace detail {

/// An input of map_parts() whose rows need not lie in memory until they are asked for.
struct HostRows {
  Shape shape;
  DType dtype;
  /// The rows from `first` up to `last`, which must stay until the next call.
  std::function<HostSource(std::int64_t first, std::int64_t last)> read;
};

/// The memory for a result, which was computed from rows before `last`.
using PlaceResult = std::function<HostTarget(const Shape&, DType, std::int64_t last)>;

CLARET_API void map_parts(const std::function<Array(const std::vector<Array>&)>& f,
                          const std::vector<HostRows>& inputs, const PlaceResult& place,
                          const PartOptions& options);

} // namespace detail

} // namespace claret
