#include "ops/array/parts.hpp"

#include "core/error.hpp"
#include "ops/logger.hpp"
#include "os/process.hpp"
#include "runtime/stream.hpp"

namespace claret::ops {
namespace {

/// Larger parts are no quicker, and a file's writer holds one on the host.
constexpr std::int64_t most_part_bytes = std::int64_t{256} << 20;
/// A part leaves room for the values that computing it has to store.
constexpr std::int64_t parts_in_room = 8;
/// With less room than this, parts would only put off the error.
constexpr std::int64_t least_part_bytes = 4096;

std::int64_t room_on(const Queue& queue) {
  detail::Engine& engine = engine_of(queue)->real();
  const auto lock = engine.lock();
  return engine.stream().pool().largest();
}

/// `limit` falls if a part turns out to need more room.
void visit_parts(const Array& array, std::int64_t& limit,
                 const std::function<void(const Array&)>& visit) {
  if (array.nbytes() <= limit || array.ndim() == 0) {
    try {
      return visit(array);
    } catch (const MemoryError&) {
      if (array.nbytes() <= least_part_bytes || array.ndim() == 0) throw;
      limit = array.nbytes() / 2;
    }
  }
  const std::int64_t row_bytes = array.nbytes() / array.shape(0);
  for (std::int64_t first = 0; first < array.shape(0);) {
    const std::int64_t rows = limit / row_bytes;
    visit_parts(rows == 0 ? array(first) : array(slice(first, first + rows)), limit, visit);
    first += std::max<std::int64_t>(rows, 1);
  }
}

} // namespace

std::int64_t largest_part(const Queue& queue) {
  return std::clamp(room_on(queue) / parts_in_room, least_part_bytes, most_part_bytes);
}

bool needs_parts(const Array& array) {
  if (array.nbytes() <= least_part_bytes || is_for_replay()) return false;
  const ArrayState& view = state(array);
  const auto lock = view.engine->lock();
  const bool is_ready =
      view.storage->value->kind == graph::NodeKind::Stored && array.is_contiguous();
  return !is_ready && array.nbytes() > room_on(array.queue());
}

void for_each_part(const Array& array, const std::function<void(const Array&)>& visit) {
  std::int64_t limit = needs_parts(array) ? largest_part(array.queue()) : most_part_bytes;
  visit_parts(array, limit, visit);
}

void check_host_can_hold(const char* name, const Array& array) {
  static const std::uint64_t limit = os::host_memory_bytes();
  if (std::cmp_less_equal(array.nbytes(), limit)) return;
  core::fail<MemoryError>(
      "{}: {} {} takes {} bytes, and the host's memory has {}; take slices of it, "
      "or save() it",
      name, array.dtype(), array.shape(), array.nbytes(), limit);
}

} // namespace claret::ops
