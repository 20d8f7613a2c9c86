// Reduce, then scan: the parts of a long axis are totalled, the totals are scanned, and each part
// is scanned from there. No work-group waits for another, and the result is the same on every run.

#include "primitives/scan/scan.hpp"

#include "runtime/stream.hpp"

namespace claret::primitives {
namespace {

constexpr const char* scan_source =
#include "scan.cl.inc"
    ;

class Scan : public plan::Primitive {
public:
  Scan(core::Combiner combine, std::size_t axis, Coverage coverage, bool in_place)
      : combine_(std::move(combine)), axis_(axis), coverage_(coverage), in_place_(in_place) {}

  Dims settings() const override {
    return {static_cast<int>(combine_.op), axis_, static_cast<int>(coverage_), in_place_ ? 1 : 0};
  }
  Use use_of(std::size_t /*operand*/) const override {
    return in_place_ ? Use::Overwritten : Use::Fused;
  }
  bool fuses_store() const override { return !in_place_; }

  void plan(Invocation& invocation) const override {
    const Shape& shape = invocation.node.shape;
    plan_scan(invocation,
              {combine_, invocation.node.type, core::product(core::part(shape, 0, axis_)),
               shape[axis_], core::product(core::part(shape, axis_ + 1, shape.size())), coverage_,
               in_place_},
              invocation.inputs[0], invocation.output);
  }

private:
  core::Combiner combine_;
  std::size_t axis_;
  Coverage coverage_;
  bool in_place_;
};

} // namespace

void plan_scan(Invocation& invocation, const ScanJob& job, const plan::Input& items,
               std::optional<Memory> output) {
  namespace limits = tuning::primitives;
  using core::ceil_div;
  const plan::Traits& traits = invocation.traits;
  const std::int64_t length = job.length;
  const std::int64_t inner = job.inner;
  const std::int64_t bytes = core::size_of(job.type);
  const std::int64_t group = group_size(traits);
  const bool tiled = group > 0 && inner == 1 && length >= limits::least_tiled_length;
  const std::int64_t width = group == 0 && inner > 1 ? limits::scan_band : 1;
  const std::int64_t most_items = limits::scan_tile_bytes / std::max<std::int64_t>(bytes, 4);
  const std::int64_t tile_items =
      tiled ? items_in_local_memory(traits, most_items, group * bytes, 2 * group * bytes) : 0;

  HandwrittenKernels kernels(invocation, index_type(traits, job.rows * length * inner),
                             {.source = scan_source,
                              .type = job.type,
                              .op = job.combine,
                              .constants = {{"ITEMS", tile_items},
                                            {"WIDTH", width},
                                            {"IN_PLACE", job.in_place},
                                            {"EXCLUSIVE", job.coverage == Coverage::Exclusive}}});
  kernels.fuse("load0", items.load);
  if (!output) kernels.fuse("store", invocation.store);

  // Cutting costs a second read of the items, so it is done only to fill the device, or to keep
  // each work-item brief.
  const std::int64_t lines = job.rows * ceil_div(inner, width);
  const std::int64_t units = traits.compute_units;
  const std::int64_t enough = units * (tiled       ? limits::gpu_parts_per_unit
                                       : group > 0 ? tuning::gpu::items_per_unit
                                                   : limits::cpu_parts_per_unit);
  const std::int64_t least = tiled ? group * tile_items
                             : group > 0
                                 ? limits::least_scan_steps
                                 : ceil_div(tuning::cpu::least_items, std::min(width, inner));
  const std::int64_t filling =
      lines >= enough / 4 ? 1
                          : ceil_div(tiled ? units * limits::scan_parts_per_unit : enough, lines);
  const std::int64_t wanted_parts =
      std::max(filling, (length - 1) / (tiled ? group : 1) / kernels.most_steps() + 1);
  const std::int64_t part_length = ceil_div(length, wanted_parts * least) * least;
  const std::int64_t parts = ceil_div(length, part_length);

  const auto launch = [&](std::optional<Memory> totals, bool is_last) {
    const std::int64_t tasks = lines * parts;
    const HandwrittenKernels::Arguments arguments{job.in_place ? no_buffer : items.memory,
                                                  totals,
                                                  is_last || job.in_place ? output : no_buffer,
                                                  tasks,
                                                  length,
                                                  inner,
                                                  part_length,
                                                  parts,
                                                  is_last ? 1 : 0};
    const std::int64_t steps = std::min(length, part_length) * std::min(width, inner);
    if (tiled) return kernels.launch_groups("scan", tasks, steps, arguments);
    kernels.launch_tasks("scan", tasks, steps, arguments);
  };
  if (parts == 1) return launch(no_buffer, true);
  const Memory totals = scratch(invocation, job.rows * parts * inner, job.type);
  const Memory starts = scratch(invocation, job.rows * parts * inner, job.type);
  launch(totals, false);
  plan_scan(invocation, {job.combine, job.type, job.rows, parts, inner}, {job.type, {}, totals},
            starts);
  launch(starts, true);
}

Value scan(const Site& site, const core::Combiner& combine, Value items, std::size_t axis,
           Coverage coverage) {
  const Shape shape = items.shape();
  const Type type = items.type;
  items = fused_operand(site, std::move(items));
  // Nothing fuses into a scan in place, so that is only for an array that would not fit twice.
  const bool in_place = coverage == Coverage::Inclusive && items.is_whole() &&
                        items.node->type == type &&
                        2 * items.node->bytes() > site.engine.real().stream().pool().limit();
  Value result = make_value(site, std::make_shared<Scan>(combine, axis, coverage, in_place), type,
                            shape, std::move(items));
  result.node->details->snippet = combine.snippet; // so that it is part of the plan's key
  return result;
}

} // namespace claret::primitives
