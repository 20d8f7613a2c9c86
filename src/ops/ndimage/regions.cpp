// Connected regions of an image.

#include "ops/indexing/gather_scatter.hpp"
#include "ops/ndimage/windows.hpp"

namespace claret::ndimage {

using namespace ops;

namespace {

/// How far back in memory each of the structure's earlier neighbours lies.
std::vector<std::int32_t> distances_back(const Footprint& structure, const Shape& shape) {
  const std::int64_t count = core::product(structure.shape);
  const std::vector<bool> mask =
      structure.mask.empty() ? std::vector(static_cast<std::size_t>(count), true) : structure.mask;
  if (structure.shape != core::filled(shape.size(), 3) || std::ssize(mask) != count ||
      !std::equal(mask.begin(), mask.end(), mask.rbegin()))
    fail<ValueError>("label: the structure must be symmetric, with {} axes of extent 3",
                     shape.size());
  const Strides strides = core::Layout::dense(shape).strides;
  std::vector<std::int32_t> distances{0};
  for (std::int64_t k = 0; k < count / 2; ++k) {
    const Dims place = core::unravel(k, structure.shape);
    std::int64_t distance = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      distance += (1 - place[axis]) * strides[axis];
    if (mask[static_cast<std::size_t>(k)])
      distances.push_back(static_cast<std::int32_t>(std::min<std::int64_t>(distance, INT32_MAX)));
  }
  return distances;
}

/// For each true item, the position of the first one of its region.
Array roots_of(const Array& items, const Array& distances) {
  if (is_logging()) return logged("label", roots_of, items, distances);
  Call call("label", items);
  return call.result(
      primitives::find_roots(site_of(call), call.capture(items), call.capture(distances)));
}

} // namespace

Labels label(const Array& a, const std::optional<Footprint>& structure) {
  const Caller caller("label");
  require_real(a);
  require_scalars(a);
  const Queue queue = a.queue();
  if (a.size() == 0 || a.ndim() == 0)
    return {(a != 0).astype(int32), count_nonzero(a).astype(int32)};
  // A line of background after each axis but the first keeps neighbours from wrapping round.
  Dims spare = core::filled(rank_of(a), 1);
  spare[0] = 0;
  const Array padded = pad(a != 0, 0, spare);
  if (padded.size() >= INT32_MAX)
    fail<ValueError>("label: shape {} is too large; the limit is about 2^31 items", a.shape());
  const Array distances = to_device(
      distances_back(structure.value_or(generate_binary_structure(a.ndim())), padded.shape()),
      queue);
  const Array roots = roots_of(padded, distances);
  const Array numbers =
      cumsum(roots == positions(queue, roots.size()).reshape(roots.shape()), {}, {.dtype = int32});
  std::vector<Index> inside;
  for (const std::int64_t extent : a.shape()) inside.emplace_back(slice(extent));
  const Array own = roots.index(inside);
  return {where(own < 0, 0, pick(numbers, maximum(own, 0))), numbers(-1).copy()};
}

} // namespace claret::ndimage
