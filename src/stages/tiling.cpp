#include "stages/tiling.hpp"

#include "plan/tuning.hpp"
#include "plan/work.hpp"
#include "stages/forms.hpp"

#include <algorithm>

namespace claret::stages {
namespace {

namespace passes = plan::tuning::passes;
using core::ceil_div;

const passes::Speeds& speeds_for(const plan::Traits& traits) {
  return traits.gpu_schedule ? passes::gpu_speeds : passes::cpu_speeds;
}

class Tiler {
public:
  Tiler(Pass& pass, std::int64_t bytes, const plan::Traits& traits)
      : pass_(pass), bytes_(bytes), traits_(traits),
        most_group_(std::min(pass.grid[1] > 1 ? plan::tuning::gpu::group : passes::gpu_row_group,
                             traits.max_work_group_size)) {
    const Region interior = pass.interior();
    for (const PlacedStage& stage : pass.stages) {
      works_.push_back(work_of(stage.restricted(interior)));
      edge_works_.push_back(work_of(stage));
    }
  }

  std::optional<Estimate> choose() {
    if (traits_.pass_tile > 0) {
      try_section(traits_.pass_tile, traits_.pass_tile);
    } else if (pass_.on_gpu) {
      try_gpu_sections();
    } else {
      for (const std::int64_t length : passes::cpu_row_lengths) {
        for (const std::int64_t rows : passes::cpu_rows) try_section(rows, length);
      }
    }
    if (best_) set_tile(best_tile_);
    return best_;
  }

private:
  double work_of(const Stage& stage) const {
    const std::int64_t work =
        plan::work_per_item(stage.instructions, traits_) + std::ssize(stage.results);
    return static_cast<double>(work) * share_of_work(stage.instructions, traits_);
  }

  /// With its halo, a section has a few columns for each work-item.
  void try_gpu_sections() {
    const auto inner = [&](std::size_t axis, std::int64_t outer) {
      return outer >= pass_.grid[axis] ? outer : outer - pass_.halo.width(axis);
    };
    const std::int64_t least_row = plan::tuning::gpu::warp * (pass_.grid[1] > 1 ? 1 : 2);
    for (std::int64_t row = most_group_; row >= std::min(least_row, most_group_); row /= 2) {
      const std::int64_t rows = most_group_ / std::min(row, pass_.grid[2]);
      for (std::int64_t columns = 1; columns <= passes::gpu_columns; ++columns)
        try_section(inner(1, rows * columns), inner(2, row));
    }
  }

  /// Tries tiles with this cross-section, and a few lengths along the slowest axis.
  void try_section(std::int64_t rows, std::int64_t length) {
    const Point section{1, std::min(rows, pass_.grid[1]), std::min(length, pass_.grid[2])};
    if (rows < 1 || length < 1 || std::ranges::count(tried_, section) > 0) return;
    tried_.push_back(section);
    set_tile(section);
    if (!section_fits()) return;
    const std::int64_t sections = pass_.tiles_along(1) * pass_.tiles_along(2);
    const auto try_planes = [&](std::int64_t planes) {
      if (most_planes() < 1) return;
      set_tile({std::min(planes, most_planes()), section[1], section[2]});
      if (!has_modest_memory()) return;
      if (const Estimate own = estimate(); !best_ || own.time < best_->time) {
        best_ = own;
        best_tile_ = pass_.tile;
      }
    };
    if (traits_.pass_tile > 0) return try_planes(traits_.pass_tile);
    try_planes(pass_.grid[0]);
    for (const std::int64_t each : passes::tiles_per_unit) {
      const std::int64_t bands = each * traits_.compute_units / sections;
      if (bands > 1) try_planes(ceil_div(pass_.grid[0], bands));
    }
  }

  void set_tile(const Point& tile) {
    pass_.tile = tile;
    if (!pass_.on_gpu) {
      pass_.groups = std::min(pass_.tiles(), passes::cpu_items_per_core * traits_.compute_units);
      return;
    }
    constexpr std::int64_t warp = plan::tuning::gpu::warp;
    const Point section = pass_.with(pass_.halo);
    pass_.groups = pass_.tiles();
    pass_.columns = ceil_div(section[1], std::max<std::int64_t>(most_group_ / section[2], 1));
    const std::int64_t busy = ceil_div(section[1], pass_.columns) * section[2];
    pass_.group_size = std::min(ceil_div(busy, warp) * warp, most_group_);
  }

  bool section_fits() const {
    const Halo halo = pass_.computed(pass_.halo);
    for (std::size_t axis = 0; axis < axes; ++axis) {
      if (std::max(halo.before[axis], halo.after[axis]) > pass_.grid[axis]) return false;
    }
    if (!pass_.on_gpu) return ring_bytes(pass_) <= passes::cpu_cache_bytes;
    std::int64_t kept = 0;
    for (const Field& field : pass_.fields)
      kept += field.planes * std::max<std::int64_t>(constant_size(field.type), 4);
    return pass_.with(halo)[2] <= most_group_ && pass_.columns <= passes::gpu_columns &&
           kept * pass_.columns <= passes::gpu_register_bytes &&
           local_bytes(pass_) <= traits_.local_memory_bytes - passes::gpu_reserved_bytes;
  }

  bool has_modest_memory() const {
    return pass_.on_gpu || pass_.groups * ring_bytes(pass_) <=
                               std::max(bytes_ / passes::cpu_memory_share, passes::cpu_free_bytes);
  }

  std::int64_t extra_fronts() const {
    return pass_.end_front() - pass_.first_front() + (pass_.on_gpu ? beats_of(pass_) / 2 : 0);
  }

  /// Of a GPU's work-item, at one place of the front.
  double item_work(const std::vector<double>& works) const {
    double work = 0;
    for (const double own : works) work += own + passes::gpu_stage_work;
    return passes::gpu_front_work + work * static_cast<double>(pass_.columns);
  }

  std::int64_t most_planes() const {
    if (!pass_.on_gpu) return pass_.grid[0];
    return std::min(pass_.grid[0],
                    traits_.max_item_work / static_cast<std::int64_t>(item_work(edge_works_)) -
                        extra_fronts());
  }

  Estimate estimate() const {
    const auto tiles = static_cast<double>(pass_.tiles());
    const auto rounds = static_cast<double>(ceil_div(pass_.tiles(), traits_.compute_units));
    const double tile_work = pass_.on_gpu ? gpu_tile_work() : cpu_tile_work();
    const double computing =
        time_of_work(tile_work * rounds * static_cast<double>(traits_.compute_units), traits_);
    const double overlap = static_cast<double>(volume(pass_.with(pass_.halo))) /
                           static_cast<double>(volume(pass_.tile));
    const double moving =
        time_of_traffic(static_cast<double>(bytes_) * (1 + overlap) / 2, bytes_, traits_);
    // A GPU does both at once. A CPU does so only in the outer stages.
    const double time = pass_.on_gpu ? std::max(computing, moving) + gpu_tail()
                                     : computing + passes::cpu_burst_cost * moving + cpu_waking();
    return {speeds_for(traits_).launch_time + time, tile_work * tiles};
  }

  double gpu_tile_work() const {
    return item_work(works_) *
           static_cast<double>(pass_.group_size * (pass_.tile[0] + extra_fronts()));
  }

  /// The last groups to start leave most of the device idle until they end, and one at an edge
  /// is the slowest.
  double gpu_tail() const {
    return static_cast<double>(pass_.tile[0] + extra_fronts()) *
           (passes::gpu_front_time + item_work(edge_works_) * passes::gpu_step_time);
  }

  double cpu_tile_work() const {
    double work = 0;
    for (std::size_t k = 0; k < works_.size(); ++k) {
      const Point extents = pass_.with(pass_.stages[k].halo);
      const std::int64_t planes =
          pass_.is_periodic[0] ? extents[0] : std::min(extents[0], pass_.grid[0]);
      work += static_cast<double>(planes * extents[1]) *
              (passes::cpu_row_work +
               works_[k] * static_cast<double>(extents[2] + passes::cpu_row_items));
    }
    return work;
  }

  double cpu_waking() const { return pass_.tiles() > 1 ? passes::cpu_waking_time : 0; }

  Pass& pass_;
  std::int64_t bytes_;
  const plan::Traits& traits_;
  std::int64_t most_group_;
  /// By stage, for an item of the interior, and for one that has all the stage's boxes.
  std::vector<double> works_;
  std::vector<double> edge_works_;
  std::vector<Point> tried_;
  std::optional<Estimate> best_;
  Point best_tile_{};
};

} // namespace

double time_of_work(double work, const plan::Traits& traits) {
  return work * speeds_for(traits).work_time / static_cast<double>(traits.compute_units);
}

double share_of_work(std::span<const codegen::Instruction> instructions,
                     const plan::Traits& traits) {
  const auto is_wide = [](const auto& instruction) { return core::size_of(instruction.type) > 4; };
  return std::ranges::any_of(instructions, is_wide) ? 1 : speeds_for(traits).narrow_share;
}

double time_of_traffic(double bytes, std::int64_t footprint, const plan::Traits& traits) {
  const passes::Speeds& speeds = speeds_for(traits);
  const bool is_cached = footprint <= speeds.cached_bytes * traits.compute_units;
  return bytes / (is_cached ? speeds.cache_rate : speeds.memory_rate) /
         static_cast<double>(traits.compute_units);
}

std::optional<Estimate> choose_tiles(Pass& pass, std::int64_t bytes, const plan::Traits& traits) {
  return Tiler(pass, bytes, traits).choose();
}

} // namespace claret::stages
