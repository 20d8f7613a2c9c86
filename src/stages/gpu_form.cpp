// A tile with its halo is a set of columns along the slowest axis, and each work-item has a few.
//
//   for each place of the front:
//     for each column of this work-item:
//       compute one item of every stage, with no tests if the column is clear of all boxes' edges
//       share the new items that neighbours read, and age the others
//     wait for the work-group
//
// Every work-item runs every stage. So the outer part of the halo gets items that mean nothing, but
// no item that is stored depends on those.

#include "stages/body.hpp"
#include "stages/forms.hpp"

namespace claret::stages {
namespace {

/// The layout of a field's shared planes, in items.
struct SharedPlanes {
  explicit SharedPlanes(const Pass& pass)
      : halo(pass.computed(pass.halo)), row(pass.with(halo)[2]),
        plane(columns_per_item(pass) * pass.group_size) {
    for (const PlacedStage& stage : pass.stages) {
      stage.each_load([&](const Tap& tap, Type) {
        const Point way = pass.shift(tap);
        const std::int64_t reach =
            (pass.is_cut(1) ? std::abs(way[1]) * row : 0) + (pass.is_cut(2) ? std::abs(way[2]) : 0);
        margin = std::max(margin, reach);
      });
    }
    plane += margin;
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
  explicit GpuForm(const Pass& pass) : pass_(pass), library_(pass.target, {}), shared_(pass) {}

  std::string program() {
    open_kernel(out_, library_, pass_);
    // The launch may be a slice, whose offset get_group_id() leaves out.
    out_.line("const int self = get_local_id(0), tile = get_global_id(0) / {};", pass_.group_size);
    locate_tile(out_, pass_);
    declare_planes();
    open_fronts(out_, pass_);
    open_columns();
    locate_column();
    write_interior();
    out_.otherwise();
    write_stages({{INT32_MIN, INT32_MIN, INT32_MIN}, {INT32_MAX, INT32_MAX, INT32_MAX}});
    out_.close();
    pass_planes_on();
    out_.close();
    synchronize();
    out_.close(2);
    return library_.program(out_.text());
  }

private:
  void open_columns() {
    if (!pass_.target.cpu) out_.line("#pragma unroll"); // so that its arrays are registers
    out_.open("for (int k = 0; k < {}; ++k)", columns_per_item(pass_));
  }

  void synchronize() {
    if (local_bytes(pass_) > 0) out_.line("barrier(CLK_LOCAL_MEM_FENCE);");
  }

  /// They start as zeros, since a read of an undefined value would make any result undefined.
  void declare_planes() {
    for (std::size_t id = 0; id < pass_.fields.size(); ++id) {
      const Field& field = pass_.fields[id];
      if (field.planes == 0) continue;
      const std::string type = library_.expand("T", {field.type});
      const std::string zero = codegen::neutral(library_, core::Op::add, {field.type}).text;
      out_.line("{} own{}[{}][{}];", type, id, columns_per_item(pass_), field.planes);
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

  void locate_column() {
    out_.line("const int column = k * {} + self;", pass_.group_size);
    declare_coordinate(
        out_, pass_, 1,
        fmt::format("{} + column / {}", plus("y0", -shared_.halo.before[1]), shared_.row));
    declare_coordinate(
        out_, pass_, 2,
        fmt::format("{} + column % {}", plus("x0", -shared_.halo.before[2]), shared_.row));
    out_.line("const bool is_in_tile = vy >= y0 && vy < y1 && vx >= x0 && vx < x1;");
  }

  /// Leaves the block of the interior open.
  void write_interior() {
    const Region interior = pass_.interior();
    const auto [last, first] = std::ranges::minmax_element(pass_.stages, {}, &PlacedStage::lead);
    out_.open("if (front >= {} && front < {} && y >= {} && y < {} && x >= {} && x < {})",
              interior.first[0] - last->lead, interior.end[0] - first->lead, interior.first[1],
              interior.end[1], interior.first[2], interior.end[2]);
    write_stages(interior);
  }

  void write_stages(const Region& region) {
    for (const PlacedStage& stage : pass_.stages) {
      const Stage part = stage.restricted(region);
      if (part.boxes.front().is_empty()) continue;
      out_.open("/* stage {} */", &stage - pass_.stages.data());
      declare_coordinate(out_, pass_, 0, plus("front", stage.lead));
      const std::string within = is_within(part.boxes.front(), region);
      if (!within.empty()) out_.open("if ({})", within);
      if (stage.is_final) out_.open("if (is_in_tile && vz >= z0 && vz < z1)");
      write_stage(stage, part);
      out_.close(std::size_t{1} + (within.empty() ? 0 : 1) + (stage.is_final ? 1 : 0));
    }
  }

  void write_stage(const PlacedStage& stage, const Stage& part) {
    for (std::size_t k = 0; k < stage.constants.size(); ++k) {
      const Id id = stage.constants[k];
      out_.line("{} c{} = {};", library_.expand("T", {pass_.constants[id].type}), k,
                constant_named(library_, pass_, id));
    }
    const auto read = [&](const Tap& tap, codegen::ValueType) {
      const Id field = tap.field.value();
      const std::int64_t age = pass_.age(stage, tap);
      const Point way = pass_.shift(tap);
      return is_sideways(tap) ? shared_item(field, age, way[1] * shared_.row + way[2])
                              : fmt::format("own{}[k][{}]", field, age);
    };
    const std::vector<Expression> results = Body(out_, library_, pass_, part, 1, read).write();
    for (std::size_t k = 0; k < results.size(); ++k) {
      const Id field = stage.results[k].field;
      const std::optional<Id> output = pass_.fields[field].output;
      if (!output) {
        out_.line("own{}[k][0] = {};", field, results[k].text);
        continue;
      }
      const Tap walk{.strides = strides_of(pass_.outputs[*output].extents)};
      const std::string pointer = fmt::format("out{} + ({})", *output, place_of(pass_, walk));
      out_.line("{}", store_to(library_, pointer, results[k]));
    }
  }

  std::string shared_item(std::size_t field, std::int64_t age, std::int64_t offset) const {
    return fmt::format("shared{}[{} * {} + {}]", field,
                       slot_of(age, pass_.fields[field].shared_planes), shared_.plane,
                       plus("column", shared_.margin + offset));
  }

  /// Nobody reads the plane that is overwritten here, since it is older than any tap's.
  void pass_planes_on() {
    for (std::size_t id = 0; id < pass_.fields.size(); ++id) {
      const Field& field = pass_.fields[id];
      if (field.shared_planes > 0) out_.line("{} = own{}[k][0];", shared_item(id, 0, 0), id);
      for (std::int64_t age = field.planes - 1; age > 0; --age)
        out_.line("own{0}[k][{1}] = own{0}[k][{2}];", id, age, age - 1);
    }
  }

  const Pass& pass_;
  Library library_;
  SharedPlanes shared_;
  Writer out_;
};

} // namespace

std::int64_t columns_per_item(const Pass& pass) {
  const Point extents = pass.with(pass.halo);
  return core::ceil_div(extents[1] * extents[2], pass.group_size);
}

std::int64_t local_bytes(const Pass& pass) {
  const SharedPlanes shared(pass);
  std::int64_t bytes = 0;
  for (const Field& field : pass.fields)
    bytes += shared.items_of(field) * core::size_of(core::computed_as(field.type));
  return bytes;
}

std::string generate_for_gpu(const Pass& pass) {
  return GpuForm(pass).program();
}

} // namespace claret::stages
