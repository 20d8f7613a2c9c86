// What <claret/parts.hpp> is made of, for bindings. Nothing here is part of the API.
#pragma once

#include <claret/parts.hpp>

namespace claret::streaming {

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

} // namespace claret::streaming
