// map_parts(): cuts host arrays into parts, and joins the results.

#include "core/error.hpp"
#include "core/shape.hpp"
#include "ops/array/overlap.hpp"
#include "ops/array/parts.hpp"
#include "ops/logger.hpp"

#include <claret/detail/parts.hpp>

#include <algorithm>

namespace claret {
namespace {

using streaming::HostRows;

/// Nothing overlaps with the first upload or the last download, so each should be a small share.
constexpr std::int64_t parts_in_stream = 32;
/// Smaller transfers do not reach the speed of the bus.
constexpr std::int64_t least_streamed_bytes = std::int64_t{64} << 20;

std::int64_t common_rows(const std::vector<HostRows>& inputs) {
  if (inputs.empty()) core::fail<ValueError>("map_parts: needs at least one array");
  const Shape& first = inputs[0].shape;
  for (const HostRows& input : inputs) {
    if (input.shape.empty())
      core::fail<ValueError>("map_parts: a 0-d array has no rows; let the function capture it");
    if (input.shape[0] != first[0]) {
      core::fail<ValueError>("map_parts: shapes {} and {} differ in their number of rows", first,
                             input.shape);
    }
  }
  return first[0];
}

std::int64_t default_part_rows(const std::vector<HostRows>& inputs, const Queue& queue) {
  std::int64_t bytes = 0;
  for (const HostRows& input : inputs) bytes += core::product(input.shape) * input.dtype.itemsize();
  if (bytes == 0) return INT64_MAX;
  const std::int64_t wanted = std::max(bytes / parts_in_stream, least_streamed_bytes);
  return std::max<std::int64_t>(1, std::min(wanted, ops::largest_part(queue)) /
                                       (bytes / inputs[0].shape[0]));
}

template <class Void>
std::span<const std::byte> bytes_of(const HostSpan<Void>& host) {
  if (!host.is_contiguous())
    core::fail<ValueError>("map_parts: the host items must be contiguous, in row-major order");
  return {static_cast<const std::byte*>(host.data),
          host.size * static_cast<std::size_t>(host.dtype.itemsize())};
}

HostRows rows_of(const HostSource& items) {
  const std::byte* const start = bytes_of(items).data();
  const Shape shape = items.shape.empty() ? Shape(items.size) : items.shape;
  const std::int64_t row = items.size > 0 ? Int(items.size).value / shape[0] : 0;
  return {shape, items.dtype, [=, dtype = items.dtype](std::int64_t first, std::int64_t last) {
            return HostSource(start + first * row * dtype.itemsize(),
                              static_cast<std::size_t>((last - first) * row), dtype);
          }};
}

bool have_common_bytes(std::span<const std::byte> a, std::span<const std::byte> b) {
  const std::less<> before;
  return !a.empty() && before(a.data(), b.data() + b.size()) &&
         before(b.data(), a.data() + a.size());
}

} // namespace

void streaming::map_parts(const std::function<Array(const std::vector<Array>&)>& f,
                          const std::vector<HostRows>& inputs, const PlaceResult& place,
                          const PartOptions& options) {
  ops::cannot_replay("map_parts", "cannot write host memory; compile the function that it maps");
  const std::int64_t total = common_rows(inputs);
  if (options.rows && *options.rows < 1)
    core::fail<ValueError>("map_parts: rows must be at least 1, not {}", *options.rows);
  const Queue queue = options.queue ? *options.queue : default_queue();
  const std::int64_t rows = options.rows ? *options.rows : default_part_rows(inputs, queue);

  ops::Overlap overlap("map_parts", queue);
  std::int64_t uploaded = 0;
  const auto upload_next = [&] {
    const std::int64_t first = uploaded;
    uploaded += std::min(rows, total - first);
    std::vector<Array> parts;
    for (const HostRows& input : inputs) {
      Shape shape = input.shape;
      shape[0] = uploaded - first;
      parts.push_back(overlap.upload(shape, input.dtype, [&input, first, last = uploaded] {
        return input.read(first, last);
      }));
    }
    return parts;
  };

  std::vector<Array> next = upload_next();
  overlap.finish();
  while (!next.empty()) {
    const std::int64_t last = uploaded;
    const auto parts = std::exchange(next, last < total ? upload_next() : std::vector<Array>());
    overlap.during([&] {
      Array result = f(parts);
      const auto target = [&place, shape = result.shape(), dtype = result.dtype(), last] {
        return place(shape, dtype, last);
      };
      overlap.download(std::move(result), target);
    });
  }
  overlap.finish();
}

void map_parts(const std::function<Array(const std::vector<Array>&)>& f,
               const std::vector<HostSource>& inputs, const HostTarget& out,
               const PartOptions& options) {
  std::vector<HostRows> rows;
  rows.reserve(inputs.size());
  for (const HostSource& input : inputs) rows.push_back(rows_of(input));
  const std::span<const std::byte> room = bytes_of(out);
  const std::int64_t total = common_rows(rows);

  std::size_t filled = 0;
  const auto place = [&](const Shape& shape, DType /*dtype*/, std::int64_t last) {
    const auto count = static_cast<std::size_t>(core::product(shape));
    if (count > out.size - filled)
      core::fail<ValueError>("map_parts: the results have more items than out's {}", out.size);
    const auto itemsize = static_cast<std::size_t>(out.dtype.itemsize());
    const std::size_t offset = std::exchange(filled, filled + count) * itemsize;
    for (const HostRows& input : rows) {
      if (have_common_bytes(room.subspan(offset, count * itemsize),
                            bytes_of(input.read(last, total))))
        core::fail<ValueError>("map_parts: a result would overwrite later rows of an input");
    }
    return HostTarget(static_cast<std::byte*>(out.data) + offset, count, out.dtype);
  };
  streaming::map_parts(f, rows, place, options);
  if (filled < out.size)
    core::fail<ValueError>("map_parts: the results have {} items, but out has {}", filled,
                           out.size);
}

} // namespace claret
