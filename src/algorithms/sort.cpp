// A radix sort from the lowest byte up, with all rows side by side.

#include "algorithms/fixed.hpp"
#include "eval/tuning.hpp"

#include <bit>

namespace claret::algorithms {
namespace {

namespace tuning = evaluation::tuning;
namespace limits = tuning::algorithms;
using core::ceil_div;

constexpr std::int64_t digit_bits = 8;
constexpr std::int64_t digits = 1 << digit_bits;

/// The bits of a float type's infinity, or 0 for any other type.
std::int64_t infinity_bits(Type type) {
  if (type == Type::Float16) return 0x7C00;
  if (type == Type::Float32) return 0x7F800000;
  return type == Type::Float64 ? 0x7FF0000000000000 : 0;
}

} // namespace

Sorted sort(const Site& site, Value items, const SortRequest& request) {
  const Shape shape = items.shape();
  const Type type = items.type;
  const std::int64_t size = items.layout.size();
  const std::int64_t length = shape.back();
  const std::int64_t rows = size / length;
  const std::int64_t bytes = core::size_of(type);

  const bool on_gpu = site.engine.traits().gpu_schedule;
  const bool by_rank = length <= (on_gpu ? limits::gpu_ranked_length : limits::cpu_ranked_length);
  const Type index = index_type(site, by_rank ? size : std::max(size, rows * digits));
  // Beside a tile's items and origins: the counters and scratch of each work-item, and a table.
  const auto tile_items = [&](std::int64_t group) {
    return !on_gpu
               ? 0
               : items_in_local_memory(site,
                                       limits::sort_tile_bytes / std::max<std::int64_t>(bytes, 4),
                                       group * (bytes + (request.with_order ? 2 : 0)),
                                       24 * group + digits * (2 + core::size_of(index)));
  };
  Fixed kernels(site, Fixed::File::Sort, index, [&](std::int64_t group) {
    return codegen::FixedSpec{.type = core::find_type(Kind::Unsigned, bytes).value(),
                              .constants = {{"BY_RANK", by_rank},
                                            {"DESCENDING", request.descending},
                                            {"INFINITE", infinity_bits(type)},
                                            {"IS_BOOL", type == Type::Bool},
                                            {"IS_SIGNED", core::kind_of(type) == Kind::Signed},
                                            {"ITEMS", tile_items(group)},
                                            {"WITH_ORDER", request.with_order}}};
  });
  const std::int64_t group = kernels.group();

  Sorted current{packed(site, std::move(items)), {}};
  const auto make_room = [&] {
    return Sorted{fresh(site, shape, type),
                  request.with_order ? fresh(site, shape, index) : Value()};
  };
  if (by_rank) {
    Sorted next = make_room();
    kernels.run_tasks("rank", size, length, {current.items, next.items, next.order, size, length});
    return next;
  }

  const std::int64_t enough =
      site.engine.traits().compute_units *
      (group > 0 ? limits::sort_parts_per_unit : limits::cpu_parts_per_unit);
  const std::int64_t least = group > 0 ? group * tile_items(group) : tuning::cpu::least_items;
  const std::int64_t part_length = ceil_div(length, ceil_div(enough, rows) * least) * least;
  const std::int64_t parts = ceil_div(length, part_length);
  const std::int64_t tasks = rows * parts;
  const auto run = [&](const char* kernel, Fixed::Arguments arguments) {
    if (group > 0) return kernels.run_groups(kernel, tasks, arguments);
    kernels.run_tasks(kernel, tasks, std::min(length, part_length), arguments);
  };

  const auto bits =
      request.bound
          ? static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(*request.bound)))
          : 8 * bytes;
  for (std::int64_t shift = 0; shift < bits; shift += digit_bits) {
    const Value counts = fresh(site, {rows, digits * parts}, index);
    run("count", {current.items, counts, tasks, length, part_length, parts, shift});
    const Value ends = scan(site, core::Op::add, counts, 1, index);
    Sorted next = make_room();
    run("distribute", {current.items, current.order, ends, next.items, next.order, tasks, length,
                       part_length, parts, shift});
    current = std::move(next);
  }
  return current;
}

} // namespace claret::algorithms
