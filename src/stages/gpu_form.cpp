// A tile with its halo is a set of columns along the slowest axis. Each work-item has a few of
// them, which are neighbours along the middle axis.
//
//   for each place of the front:
//     for each stage:
//       compute one item of each column, with no tests if the warp is clear of all boxes' edges
//     share the new items that neighbours read, and age the others
//     wait for the work-group
//
// Every work-item runs every stage. So the outer part of the halo gets items that mean nothing, but
// no item that is stored depends on those.
//
// A group is as slow as its slowest warp, which is one at an edge. So that code has as few branches
// as it can, which lets the stages overlap.

#include "plan/tuning.hpp"
#include "stages/body.hpp"
#include "stages/forms.hpp"

namespace claret::stages {
namespace {

/// The layout of a field's shared planes, in items.
struct SharedPlanes {
  explicit SharedPlanes(const Pass& pass)
      : halo(pass.computed(pass.halo)), row(pass.with(halo)[2]) {
    for (const PlacedStage& stage : pass.stages) {
      stage.each_load([&](const Tap& tap, Type) {
        const Point way = pass.shift(tap);
        const auto reach = [&](std::size_t axis) {
          return pass.is_cut(axis) || tap.is_safe_anywhere() ? std::abs(way[axis]) : 0;
        };
        margin = std::max(margin, reach(1) * row + reach(2));
      });
    }
    const std::int64_t last = pass.group_size - 1;
    plane = ((last / row + 1) * pass.columns - 1) * row + last % row + 1 + margin;
  }

  std::int64_t items_of(const Field& field) const {
    return field.shared_planes == 0 ? 0 : field.shared_planes * plane + margin;
  }

  Halo halo;
  std::int64_t row;
  std::int64_t plane;
  /// The work-items at the rim read this far outside a plane. So there is that much room between
  /// two planes, one of which may be being written.
  std::int64_t margin = 0;
};

class GpuForm {
public:
  explicit GpuForm(const Pass& pass)
      : pass_(pass), library_(pass.target, {}), shared_(pass), beats_(beats_of(pass)) {}

  std::string program() {
    open_kernel(out_, library_, pass_);
    // The launch may be a slice, whose offset get_group_id() leaves out.
    out_.line("const int self = get_local_id(0), tile = get_global_id(0) / {};", pass_.group_size);
    locate_tile(out_, pass_);
    locate_columns();
    declare_planes();
    open_fronts();
    write_interior();
    out_.otherwise();
    write_stages({{INT32_MIN, INT32_MIN, INT32_MIN}, {INT32_MAX, INT32_MAX, INT32_MAX}});
    out_.close();
    pass_planes_on();
    synchronize();
    out_.close(3);
    return library_.program(out_.text());
  }

private:
  void open_unrolled(std::string_view counter, std::int64_t count) {
    if (!pass_.target.cpu) out_.line("#pragma unroll");
    out_.open("for (int {0} = 0; {0} < {1}; ++{0})", counter, count);
  }

  /// Unrolled, the arrays of the columns are registers.
  void open_columns() { open_unrolled("k", pass_.columns); }

  /// Within a round of beats, planes age by taking other names, and have fixed places in local
  /// memory. The last round may run past the tile, where it stores nothing.
  void open_fronts() {
    out_.open("for (int round = 0; round < {}; round += {})",
              plus("z1 - z0", pass_.end_front() - pass_.first_front()), beats_);
    open_unrolled("beat", beats_);
    out_.line("const int turn = round + beat, front = {};", plus("z0 + turn", pass_.first_front()));
  }

  void synchronize() {
    if (local_bytes(pass_) > 0) out_.line("barrier(CLK_LOCAL_MEM_FENCE);");
  }

  void locate_columns() {
    out_.line("const int across = self % {0}, down = self / {0} * {1};", shared_.row,
              pass_.columns);
    out_.line("const int column = down * {} + across;", shared_.row);
    out_.line("const int left = {}, top = {} + down;", plus("x0", -shared_.halo.before[2]),
              plus("y0", -shared_.halo.before[1]));
    declare_coordinate(out_, pass_, 2, "left + across");
    out_.line("uint in_tile = 0;");
    open_columns();
    out_.line("if (top + k >= y0 && top + k < y1 && vx >= x0 && vx < x1) in_tile |= 1u << k;");
    out_.close();
  }

  /// They start as zeros, since a read of an undefined value would make any result undefined.
  void declare_planes() {
    for (std::size_t id = 0; id < pass_.fields.size(); ++id) {
      const Field& field = pass_.fields[id];
      if (field.planes == 0) continue;
      const std::string type = library_.expand("T", {field.type});
      const std::string zero = codegen::neutral(library_, core::Op::add, {field.type}).text;
      out_.line("{} own{}[{}][{}];", type, id, pass_.columns, field.planes);
      open_columns();
      for (std::int64_t age = 0; age < field.planes; ++age)
        out_.line("own{}[k][{}] = {};", id, age, zero);
      out_.close();
      if (const std::int64_t items = shared_.items_of(field); items > 0) {
        out_.line("local {} shared{}[{}];", type, id, items);
        out_.line("for (int k = self; k < {}; k += {}) shared{}[k] = {};", items, pass_.group_size,
                  id, zero);
      }
    }
    synchronize();
  }

  /// Leaves the block of the interior open. A warp that is only partly in it would run both blocks.
  void write_interior() {
    constexpr std::int64_t warp = plan::tuning::gpu::warp;
    const Region interior = pass_.interior();
    const auto [last, first] = std::ranges::minmax_element(pass_.stages, {}, &PlacedStage::lead);
    out_.open("if (front >= {} && front < {} && top >= {} && top <= {} && "
              "left + (across & -{}) >= {} && left + min(across | {}, {}) < {})",
              interior.first[0] - last->lead, interior.end[0] - first->lead, interior.first[1],
              interior.end[1] - pass_.columns, warp, interior.first[2], warp - 1, shared_.row - 1,
              interior.end[2]);
    write_stages(interior);
  }

  void write_stages(const Region& region) {
    for (const PlacedStage& stage : pass_.stages) {
      Stage part = stage.restricted(region);
      if (part.boxes.front().is_empty()) continue;
      part.speculate();
      out_.line("// stage {}", &stage - pass_.stages.data());
      open_columns();
      declare_coordinate(out_, pass_, 0, plus("front", stage.lead));
      declare_coordinate(out_, pass_, 1, "top + k");
      const std::string within =
          stage.is_final || !part.is_safe_anywhere() ? is_within(part.boxes.front(), region) : "";
      if (!within.empty()) out_.open("if ({})", within);
      if (is_loader(stage)) {
        write_loader(stage);
      } else {
        write_stage(stage, part);
      }
      out_.close(within.empty() ? 1 : 2);
    }
  }

  bool is_loader(const Stage& stage) const {
    return pass_.fields[stage.results.front().field].is_loaded;
  }

  /// With one column, a front is too short a wait for the memory. So it also asks the cache for a
  /// later plane.
  void write_loader(const Stage& stage) {
    const Id field = stage.results.front().field;
    const Type type = pass_.fields[field].type;
    const Point& extents = stage.boxes.front().end;
    const std::string pointer = item_of(name_of_input(stage.taps.front().buffer, type), extents);
    out_.line("own{}[k][0] = {};", field, load_from(library_, pointer, {type}));
    if (pass_.columns > 1) return;
    constexpr std::int64_t ahead = plan::tuning::passes::gpu_planes_ahead;
    const std::string later = plus(pointer, ahead * strides_of(extents)[0]);
    out_.line("if (z < {}) {};", extents[0] - ahead,
              library_.expand("ask_cache_T(a)", {type}, {&later, 1}));
  }

  /// A compiler finds the constant distance between two columns only in a signed sum.
  static std::string item_of(std::string_view buffer, const Point& extents) {
    const Point strides = strides_of(extents);
    return fmt::format("{} + (z * {} + y * {} + x)", buffer, strides[0], strides[1]);
  }

  void write_stage(const PlacedStage& stage, const Stage& part) {
    for (std::size_t k = 0; k < stage.constants.size(); ++k) {
      const Id id = stage.constants[k];
      out_.line("{} c{} = {};", library_.expand("T", {pass_.constants[id].type}), k,
                constant_named(library_, pass_, id));
    }
    const auto read = [&](const Tap& tap, codegen::ValueType) { return item_at(stage, tap); };
    const std::vector<Expression> results = Body(out_, library_, pass_, part, 1, read).write();
    if (stage.is_final) out_.open("if ((((vz >= z0) & (vz < z1)) ? in_tile : 0) & 1u << k)");
    for (std::size_t k = 0; k < results.size(); ++k) {
      const Id field = stage.results[k].field;
      const std::optional<Id> output = pass_.fields[field].output;
      if (!output) {
        out_.line("own{}[k][0] = {};", field, results[k].text);
        continue;
      }
      const std::string pointer =
          item_of(fmt::format("out{}", *output), pass_.outputs[*output].extents);
      out_.line("{}", store_to(library_, pointer, results[k]));
    }
    if (stage.is_final) out_.close();
  }

  /// An item of one of the work-item's own columns comes from a register, if one still has it.
  std::string item_at(const PlacedStage& reader, const Tap& tap) const {
    const Id field = tap.field.value();
    const std::int64_t age = pass_.age(reader, tap);
    const Point way = pass_.shift(tap);
    std::string own = fmt::format("own{}[{}][{}]", field, plus("k", way[1]), age);
    if (!is_sideways(tap)) return own;
    std::string shared = shared_item(field, age, way[1] * shared_.row + way[2]);
    if (way[2] != 0 || age >= pass_.fields[field].planes) return shared;
    return fmt::format("((uint)({}) < {} ? {} : {})", plus("k", way[1]), pass_.columns, own,
                       shared);
  }

  std::string shared_item(std::size_t id, std::int64_t age, std::int64_t offset) const {
    const Field& field = pass_.fields[id];
    const char* const counter = beats_ % field.shared_planes == 0 ? "beat" : "turn";
    return fmt::format("shared{}[{} * {} + k * {} + {}]", id,
                       slot_of(counter, age - field.shared_from + 1, field.shared_planes),
                       shared_.plane, shared_.row, plus("column", shared_.margin + offset));
  }

  /// Nobody reads the plane that is overwritten here, since it is older than any tap's.
  void pass_planes_on() {
    open_columns();
    for (std::size_t id = 0; id < pass_.fields.size(); ++id) {
      const Field& field = pass_.fields[id];
      if (const std::int64_t age = field.shared_from - 1; field.shared_planes > 0)
        out_.line("{} = own{}[k][{}];", shared_item(id, age, 0), id, age);
      for (std::int64_t age = field.planes - 1; age > 0; --age)
        out_.line("own{0}[k][{1}] = own{0}[k][{2}];", id, age, age - 1);
    }
    out_.close();
  }

  const Pass& pass_;
  Library library_;
  SharedPlanes shared_;
  std::int64_t beats_;
  Writer out_;
};

} // namespace

std::int64_t local_bytes(const Pass& pass) {
  const SharedPlanes shared(pass);
  std::int64_t bytes = 0;
  for (const Field& field : pass.fields)
    bytes += shared.items_of(field) * core::size_of(core::computed_as(field.type));
  return bytes;
}

/// With several columns, the registers that this takes would cost more than it saves.
std::int64_t beats_of(const Pass& pass) {
  if (pass.columns > 1 || pass.grid[0] == 1) return 1;
  const std::int64_t planes =
      std::ranges::max(pass.fields, {}, &Field::shared_planes).shared_planes;
  return planes <= plan::tuning::passes::gpu_most_beats ? std::max<std::int64_t>(planes, 1) : 1;
}

std::string generate_for_gpu(const Pass& pass) {
  return GpuForm(pass).program();
}

} // namespace claret::stages
