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

} // namespace claret
