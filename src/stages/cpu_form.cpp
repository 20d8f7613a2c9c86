// A stage is a function that computes a part of one row. The row is cut where boxes begin or end,
// so each loop is plain vector code. The steps of a loop come to the same functions, and share
// them.
//
//   for each tile of this work-item:
//     for each place of the front:
//       for each stage:
//         for each row of its plane: call its function
//
// The planes of a field are a ring in the work-item's working memory.

#include "plan/tuning.hpp"
#include "stages/body.hpp"
#include "stages/forms.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace claret::stages {
namespace {

/// Rows start at multiples of this many items, so that most vectors are aligned.
constexpr std::int64_t row_alignment = 16;
constexpr std::int64_t page_bytes = 4096;

std::int64_t aligned(std::int64_t items, std::int64_t alignment = row_alignment) {
  return core::ceil_div(items, alignment) * alignment;
}

/// The layout of the rings, in items.
struct Rings {
  explicit Rings(const Pass& pass)
      : halo(pass.computed(pass.halo)), margin(aligned(halo.before[2])),
        // Rows whose distance is a large power of two would compete for the same sets of the cache.
        row((margin + aligned(pass.tile[2] + halo.after[2])) | row_alignment),
        plane(row * pass.with(halo)[1]) {}

  std::int64_t bytes_of(const Field& field) const {
    return aligned(field.planes * plane * core::size_of(field.type),
                   plan::tuning::cpu::vector_bytes);
  }

  Halo halo;
  std::int64_t margin;
  std::int64_t row;
  std::int64_t plane;
};

/// A stage's function, with the arguments of its call. Its rows point at the items for x = first.
class RowFunction {
public:
  RowFunction(Library& library, const Pass& pass, const PlacedStage& stage)
      : library_(library), pass_(pass), stage_(stage), rings_(pass) {
    list_parameters();
    const std::vector<std::int64_t> edges = stage.edges(2);
    for (std::size_t k = 1; k < edges.size(); ++k) {
      Region segment = stage.boxes.front();
      segment.first[2] = edges[k - 1];
      segment.end[2] = edges[k];
      write_segment(stage.restricted(segment));
    }
  }

  /// All of its definition that follows its name.
  std::string text() const {
    return fmt::format("({}, int z, int y, int first, int end) {{\n{}}}\n\n",
                       fmt::join(parameters_, ", "), out_.text());
  }
  const std::vector<std::string>& arguments() const { return arguments_; }

private:
  void add(std::string parameter, std::string argument) {
    if (std::ranges::count(parameters_, parameter) > 0) return;
    parameters_.push_back(std::move(parameter));
    arguments_.push_back(std::move(argument));
  }

  void list_parameters() {
    for (std::size_t k = 0; k < stage_.results.size(); ++k) {
      const Id field = stage_.results[k].field;
      add(fmt::format("global {}* to{}", memory_type(pass_.fields[field].type), k),
          target_of(field));
    }
    stage_.each_load([&](const Tap& tap, Type type) {
      const std::string name = tap.field ? row_named(tap) : name_of_input(tap.buffer, type);
      add(fmt::format("global const {}* {}",
                      memory_type(tap.field ? pass_.fields[*tap.field].type : type), name),
          tap.field ? row_of(*tap.field, pass_.age(stage_, tap), pass_.shift(tap)[1]) : name);
    });
    for (std::size_t k = 0; k < stage_.constants.size(); ++k) {
      const Id id = stage_.constants[k];
      add(fmt::format("{} c{}", library_.expand("T", {pass_.constants[id].type}), k),
          constant_named(library_, pass_, id));
    }
  }

  std::string memory_type(Type type) { return library_.expand("M", {type}); }

  /// Taps that differ only along the row share it.
  std::string row_named(const Tap& tap) {
    const std::tuple key{tap.field, tap.shift[0], tap.shift[1]};
    return fmt::format("row{}", rows_.emplace(key, rows_.size()).first->second);
  }

  std::string row_of(Id field, std::int64_t age, std::int64_t shift) const {
    return fmt::format("ring{} + ({} * {} + {})", field,
                       slot_of("turn", age, pass_.fields[field].planes), rings_.plane,
                       plus("at", shift * rings_.row));
  }

  std::string target_of(Id field) const {
    const std::optional<Id> output = pass_.fields[field].output;
    if (!output) return row_of(field, 0, 0);
    const Point strides = strides_of(pass_.outputs[*output].extents);
    return fmt::format("out{} + (z * {} + y * {} + first)", *output, strides[0], strides[1]);
  }

  /// The first vector starts where the segment does, and the last ends there. Those between them
  /// are aligned. So some items are computed twice, which no load can notice.
  void write_segment(const Stage& part) {
    const std::int64_t first = part.boxes.front().first[2];
    const std::int64_t end = part.boxes.front().end[2];
    const int width = end - first >= plan::tuning::passes::cpu_long_row ? 16 : 8;
    const bool has_vectors = end - first >= width;
    const bool has_items = !has_vectors || pass_.is_cut(2);
    out_.open("/* from {} to {} */", first, end);
    if (pass_.is_cut(2)) {
      out_.line("const long from = max(first, {}), to = min(end, {});", first, end);
    } else {
      out_.line("const long from = {}, to = {};", first, end);
    }
    if (has_vectors && has_items) out_.open("if (to - from >= {})", width);
    if (has_vectors) {
      out_.open("for (long next = from; next < to; next = (next + {0}) & -{0})", width);
      out_.line("const long x = min(next, to - {});", width);
      write_items(part, width);
    }
    if (has_vectors && has_items) out_.otherwise();
    if (has_items) {
      out_.open("for (long x = from; x < to; ++x)");
      write_items(part, 1);
    }
    out_.close(has_vectors && has_items ? 2 : 1);
  }

  /// Writes a loop's body, and closes it.
  void write_items(const Stage& part, int width) {
    const auto read = [&](const Tap& tap, codegen::ValueType of) {
      const std::string place = plus("x - first", pass_.shift(tap)[2]);
      return load_from(library_, fmt::format("{} + ({})", row_named(tap), place), of);
    };
    const std::vector<Expression> results = Body(out_, library_, pass_, part, width, read).write();
    if (width > 1) look_ahead(part, width);
    for (std::size_t k = 0; k < results.size(); ++k)
      out_.line("{}", store_to(library_, fmt::format("to{} + (x - first)", k), results[k]));
    out_.close();
  }

  /// A stage uses memory in bursts of a plane, which are too short for the processor to foresee.
  void look_ahead(const Stage& part, int width) {
    const auto ask_for = [&](const std::string& pointer, Type type) {
      const std::string later = plus(pointer, page_bytes / core::size_of(type));
      out_.line("{};", library_.expand("look_ahead_T(a)", {type, width}, {&later, 1}));
    };
    std::map<std::pair<Id, Type>, const Tap*> foremost;
    part.each_load([&](const Tap& tap, Type type) {
      if (tap.field || tap.strides[2] != 1) return;
      const Tap*& known = foremost[{tap.buffer, type}];
      if (known == nullptr || tap.offset > known->offset) known = &tap;
    });
    for (const auto& [input, tap] : foremost) {
      ask_for(
          fmt::format("{} + ({})", name_of_input(input.first, input.second), place_of(pass_, *tap)),
          input.second);
    }
    for (std::size_t k = 0; stage_.is_final && k < part.results.size(); ++k)
      ask_for(fmt::format("to{} + (x - first)", k), pass_.fields[part.results[k].field].type);
  }

  Library& library_;
  const Pass& pass_;
  const PlacedStage& stage_;
  Rings rings_;
  Writer out_;
  std::vector<std::string> parameters_;
  std::vector<std::string> arguments_;
  std::map<std::tuple<std::optional<Id>, std::int64_t, std::int64_t>, std::size_t> rows_;
};

/// Calls a stage's function for the rows of its plane. Across a periodic edge, a row has more
/// parts.
void call_for_plane(Writer& out, const Pass& pass, const PlacedStage& stage,
                    std::string_view call) {
  const Rings rings(pass);
  const Halo halo = pass.computed(stage.halo);
  const Point& extents = stage.boxes.front().end;
  const std::int64_t lap = pass.is_periodic[2] && pass.is_cut(2) ? pass.grid[2] : 0;
  out.open("if (front >= {} && front < {})", plus("z0", -halo.before[0] - stage.lead),
           plus("z1", halo.after[0] - stage.lead));
  declare_coordinate(out, pass, 0, plus("front", stage.lead));
  out.open("for (int row = {}; row < {}; ++row)", plus("y0", -halo.before[1]),
           plus("y1", halo.after[1]));
  declare_coordinate(out, pass, 1, "row");
  out.open("for (int lap = {}; lap <= {}; lap += {})", -lap, lap, pass.grid[2]);
  out.line("const int first = max({} - lap, 0), end = min({} - lap, {});",
           plus("x0", -halo.before[2]), plus("x1", halo.after[2]), extents[2]);
  out.line("const int at = ({}) * {} + {};", plus("vy - y0", rings.halo.before[1]), rings.row,
           plus("first + lap - x0", rings.margin));
  out.line("if (z >= 0 && z < {} && y >= 0 && y < {} && first < end) {};", extents[0], extents[1],
           call);
  out.close(3);
}

} // namespace

std::int64_t ring_bytes(const Pass& pass) {
  const Rings rings(pass);
  std::int64_t bytes = 0;
  for (const Field& field : pass.fields) bytes += rings.bytes_of(field);
  return bytes;
}

std::string generate_for_cpu(const Pass& pass) {
  Library library(pass.target, {});
  Writer out;
  open_kernel(out, library, pass);
  out.line("memory += get_global_id(0) * {};", ring_bytes(pass));
  const Rings rings(pass);
  std::int64_t offset = 0;
  for (std::size_t id = 0; id < pass.fields.size(); ++id) {
    const Field& field = pass.fields[id];
    if (field.planes == 0) continue;
    out.line("global {0}* const ring{1} = (global {0}*)(memory + {2});",
             library.expand("M", {field.type}), id, offset);
    offset += rings.bytes_of(field);
  }

  out.open("for (int tile = get_global_id(0); tile < {}; tile += {})", pass.tiles(), pass.groups);
  locate_tile(out, pass);
  out.line("uint turn = 0;");
  out.open("for (int front = {}; front < {}; ++front, ++turn)", plus("z0", pass.first_front()),
           plus("z1", pass.end_front()));
  std::string functions;
  std::map<std::string, std::size_t> numbers;
  for (const PlacedStage& stage : pass.stages) {
    const RowFunction function(library, pass, stage);
    const auto [entry, is_new] = numbers.emplace(function.text(), numbers.size());
    if (is_new) {
      functions += fmt::format("static __attribute__((noinline)) void stage{}{}", entry->second,
                               entry->first);
    }
    call_for_plane(out, pass, stage,
                   fmt::format("stage{}({}, z, y, first, end)", entry->second,
                               fmt::join(function.arguments(), ", ")));
  }
  out.close(3);
  return library.program(functions + out.text());
}

} // namespace claret::stages
