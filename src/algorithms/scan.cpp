// Reduce, then scan: the parts of a long axis are totalled, the totals are scanned, and each part
// is scanned from there. No work-group waits for another, and the result is the same on every run.

#include "algorithms/fixed.hpp"
#include "eval/tuning.hpp"

namespace claret::algorithms {

namespace tuning = evaluation::tuning;
using core::ceil_div;

Value scan(const Site& site, const core::Combiner& combine, Value items, std::size_t axis,
           Type type, Coverage coverage) {
  namespace limits = tuning::algorithms;
  const Shape shape = items.shape();
  const std::int64_t rows = core::product(core::part(shape, 0, axis));
  const std::int64_t length = shape[axis];
  const std::int64_t inner = core::product(core::part(shape, axis + 1, shape.size()));

  const std::int64_t bytes = core::size_of(type);
  const bool on_gpu = site.engine.traits().gpu_schedule;
  const bool tiled = on_gpu && inner == 1 && length >= limits::least_tiled_length;
  const std::int64_t width = !on_gpu && inner > 1 ? limits::scan_band : 1;
  const auto tile_items = [&](std::int64_t group) {
    const std::int64_t most = limits::scan_tile_bytes / std::max<std::int64_t>(bytes, 4);
    return tiled ? items_in_local_memory(site, most, group * bytes, 2 * group * bytes) : 0;
  };
  items = packed(site, std::move(items));
  Fixed kernels(
      site, Fixed::File::Scan, index_type(site, items.layout.size()), [&](std::int64_t group) {
        return codegen::FixedSpec{.type = type,
                                  .input = items.type,
                                  .op = combine,
                                  .constants = {{"ITEMS", tile_items(group)},
                                                {"WIDTH", width},
                                                {"EXCLUSIVE", coverage == Coverage::Exclusive}}};
      });
  const std::int64_t group = kernels.group();
  const std::int64_t lines = rows * ceil_div(inner, width);

  // Cutting costs a second read of the items, so it is done only to fill the device.
  const std::int64_t units = site.engine.traits().compute_units;
  const std::int64_t enough = units * (tiled       ? limits::gpu_parts_per_unit
                                       : group > 0 ? tuning::gpu::items_per_unit
                                                   : limits::cpu_parts_per_unit);
  const std::int64_t least = tiled ? group * tile_items(group)
                             : group > 0
                                 ? limits::least_scan_steps
                                 : ceil_div(tuning::cpu::least_items, std::min(width, inner));
  const std::int64_t wanted_parts =
      lines >= enough / 4 ? 1
                          : ceil_div(tiled ? units * limits::scan_parts_per_unit : enough, lines);
  const std::int64_t part_length = ceil_div(length, wanted_parts * least) * least;
  const std::int64_t parts = ceil_div(length, part_length);

  const auto run = [&](const Value& totals, const Value& out) {
    const std::int64_t tasks = lines * parts;
    const Fixed::Arguments arguments{items, totals, out, tasks, length, inner, part_length, parts};
    if (tiled) return kernels.run_groups("scan", tasks, arguments);
    kernels.run_tasks("scan", tasks, std::min(length, part_length) * std::min(width, inner),
                      arguments);
  };
  Value totals;
  if (parts > 1) {
    totals = fresh(site, {rows, parts, inner}, type);
    run(totals, {});
    totals = scan(site, combine, std::move(totals), 1, type);
  }
  Value out = fresh(site, shape, type);
  run(totals, out);
  return out;
}

} // namespace claret::algorithms
