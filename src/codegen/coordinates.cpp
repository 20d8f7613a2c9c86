#include "codegen/coordinates.hpp"

#include <fmt/ranges.h>

namespace claret::codegen {

void Coordinates::open_rows(std::string_view work_item) {
  out_.line("const {} chunks = (n{} + {}) / {};", index_, schedule_.vector_axis,
            schedule_.lanes - 1, schedule_.lanes);
  if (schedule_.teams) {
    join_team();
  } else if (schedule_.on_gpu()) {
    out_.line("const {} row = {};", index_, work_item);
    out_.line("if (row >= rows) return;");
  } else {
    out_.line("const {} first_row = {} * span;", index_, work_item);
    out_.line("const {} end_row = min(rows, first_row + span);", index_);
    if (schedule_.band > 0) {
      return out_.open("for ({} band = first_row; band < end_row; band += {})", index_,
                       schedule_.band);
    }
    if (!schedule_.tile && schedule_.row_axes > 1) return open_counted_rows();
    out_.open("for ({} row = first_row; row < end_row; ++row)", index_);
  }
  locate_row();
}

/// A division for each row would cost a CPU more than a short formula does, so this divides once
/// and then counts the coordinates on, as an odometer does.
void Coordinates::open_counted_rows() {
  split("first_row", 'f', 0, schedule_.row_axes);
  for (std::size_t axis = 0; axis < schedule_.row_axes; ++axis)
    out_.line("{0} next{1} = f{1};", index_, axis);
  out_.open("for ({} row = first_row; row < end_row; ++row)", index_);
  for (std::size_t axis = 0; axis < schedule_.row_axes; ++axis)
    out_.line("const {0} i{1} = next{1};", index_, axis);
  for (std::size_t axis = schedule_.row_axes - 1; axis > 0; --axis) {
    out_.open("if (++next{} == {})", axis, count_of(axis));
    out_.line("next{} = 0;", axis);
  }
  out_.line("++next0;");
  out_.close(schedule_.row_axes - 1);
  enter_row();
}

void Coordinates::open_band() {
  out_.open("for ({} w = 0, row = band; w < {} && row < end_row; ++w, ++row)", index_,
            schedule_.band);
  locate_row();
}

void Coordinates::locate_row() {
  if (schedule_.tile) {
    locate_in_tile(*schedule_.tile);
  } else {
    split("row", 'i', 0, schedule_.row_axes);
  }
  enter_row();
}

void Coordinates::enter_row() {
  if (!schedule_.lanes_are_columns()) place_lanes();
  if (schedule_.split) {
    out_.line("const {} begin = i0 * part_steps, end = min(steps, begin + part_steps);", index_);
  } else if (schedule_.column_axes > 0) {
    out_.line("const {} begin = 0, end = steps;", index_);
  }
}

void Coordinates::close_rows() {
  if (!schedule_.on_gpu()) out_.close();
}

void Coordinates::locate_step() {
  split("step", 'i', schedule_.row_axes, schedule_.rank());
  if (schedule_.lanes_are_columns()) place_lanes();
}

void Coordinates::locate_item() {
  out_.line("const {} chunks = n{}, live = 1;", index_, schedule_.vector_axis);
  split("at", 'i', 0, schedule_.rank());
  out_.line("const {} lane = i{};", index_, schedule_.vector_axis);
}

std::optional<std::string> Coordinates::open_box(Id box) {
  // Indices are unsigned, so one comparison tests both ends of a range.
  std::vector<std::string> tests;
  bool cuts_lanes = false;
  for (std::size_t axis = 0; axis < schedule_.rank(); ++axis) {
    if ((spec_.boxes[box] >> axis & 1) == 0) continue;
    if (axis == schedule_.vector_axis && schedule_.lanes > 1) {
      cuts_lanes = true;
    } else {
      tests.push_back(fmt::format("i{1} - first{0}_{1} < length{0}_{1}", box, axis));
    }
  }
  if (!cuts_lanes) {
    out_.open("if ({})", fmt::join(tests, " && "));
    suffixes_.push_back(suffixes_.back());
    return std::nullopt;
  }

  const ValueType of{Type::Bool, schedule_.lanes};
  const std::string low = fmt::format("first{}_{}", box, schedule_.vector_axis);
  const std::string length = fmt::format("length{}_{}", box, schedule_.vector_axis);
  const std::string mask = fmt::format("inside{}", box);
  const std::string outer_lane = lane();
  out_.line("const {} {} = {} - {} < {};", library_.expand("Y", of), mask, outer_lane, low, length);
  const bool neighbours = schedule_.placement == Placement::Together;
  tests.push_back(neighbours ? fmt::format("first < {0} + {1} && first + {2} > {0}", low, length,
                                           schedule_.lanes)
                             : library_.expand("any_lane_Y(a)", of, {&mask, 1}));
  out_.open("if ({})", fmt::join(tests, " && "));

  out_.line("const bool whole{0} = {1} && first >= {2} && first + {3} <= {2} + {4};", box, whole(),
            low, schedule_.lanes, length);
  suffixes_.push_back(std::to_string(box));
  // The stand-in is one of this work-item's own coordinates, since the kernel may run in place.
  if (neighbours) {
    out_.line("const {} stand_in = max(first, {});", index_, low);
  } else {
    out_.line("{} stand_in = 0;", index_);
    for (int k = 0; k < schedule_.lanes; ++k)
      out_.line("if ({0}.s{2:x}) stand_in = {1}.s{2:x};", mask, outer_lane, k);
  }
  out_.line("{}", library_.expand("const X a = b ? c : (X)stand_in;", of,
                                  std::vector{lane(), mask, outer_lane}));
  return mask;
}

void Coordinates::close_box() {
  suffixes_.pop_back();
  out_.close();
}

std::string Coordinates::place(Id id, std::string_view along) const {
  const Access& access = spec_.accesses[id];
  std::string text = fmt::format("o{}", id);
  for (std::size_t axis = 0; axis < schedule_.rank(); ++axis) {
    if (!access.moves_along(axis) || axis == schedule_.vector_axis) continue;
    text += fmt::format(" + i{1} * s{0}_{1}", id, axis);
  }
  if (access.unit) return fmt::format("{} + {}", text, along);
  if (!access.moves_along(schedule_.vector_axis)) return text;
  return fmt::format("{} + {} * s{}_{}", text, along, id, schedule_.vector_axis);
}

/// Neighbouring work-items go along the vector axis, so that their accesses coalesce. A team past
/// the last row must still reach the barriers: it repeats that row and stores nothing.
void Coordinates::join_team() {
  out_.line("const uint self = get_local_id(0), team = 1u << team_shift;");
  out_.line("const uint teams = {}u >> team_shift;", schedule_.group);
  if (schedule_.lanes_are_columns()) {
    out_.line("const uint slot = self >> team_shift, member = self & (team - 1), pitch = 1;");
  } else {
    out_.line("const uint slot = self & (teams - 1), member = self / teams, pitch = teams;");
  }
  out_.line("const uint captain = self - member * pitch;");
  // The launch may be a slice, whose offset get_group_id() leaves out.
  out_.line("const {} group = get_group_id(0) + get_global_offset(0) / {};", index_,
            schedule_.group);
  out_.line("const {} wanted = group * teams + slot, row = min(wanted, rows - 1);", index_);
  out_.line("const bool active = wanted < rows;");
}

void Coordinates::locate_in_tile(const Tile& tile) {
  out_.line("const {0} tile = row / {1}, within = row % {1};", index_, tile.chunks * tile.length);
  split("tile", 't', 0, schedule_.row_axes);
  for (std::size_t axis = 0; axis < schedule_.row_axes; ++axis) {
    std::string within;
    if (axis == schedule_.vector_axis) within = fmt::format(" * {0} + within % {0}", tile.chunks);
    if (axis == tile.axis) within = fmt::format(" * {} + within / {}", tile.length, tile.chunks);
    out_.line("const {0} i{1} = t{1}{2};", index_, axis, within);
  }
  out_.line("if (i{0} >= chunks || i{1} >= n{1}) {2};", schedule_.vector_axis, tile.axis,
            schedule_.on_gpu() ? "return" : "continue");
}

/// The steps along an axis: its items, chunks or tiles.
std::string Coordinates::count_of(std::size_t axis) const {
  std::string count = axis == schedule_.vector_axis ? "chunks" : fmt::format("n{}", axis);
  const int side = schedule_.tile_side(axis);
  return side == 1 ? count : fmt::format("(({} + {}) / {})", count, side - 1, side);
}

/// Splits a flat count into coordinates on the axes from `first` up to `last`.
void Coordinates::split(std::string flat, char letter, std::size_t first, std::size_t last) {
  for (std::size_t axis = last; axis-- > first + 1;) {
    out_.line("const {0} q{1} = {2} / {3}, {4}{1} = {2} - q{1} * {3};", index_, axis, flat,
              count_of(axis), letter);
    flat = fmt::format("q{}", axis);
  }
  if (first < last) out_.line("const {} {}{} = {};", index_, letter, first, flat);
}

/// Where a GPU cannot use aligned vector accesses, it spreads each work-item's lanes out, so that
/// the scalar accesses of neighbouring work-items coalesce.
void Coordinates::place_lanes() {
  const std::string lanes = std::to_string(schedule_.lanes);
  const std::string in_range = fmt::format("first + {} <= n{}", lanes, schedule_.vector_axis);
  struct {
    std::string chunk_pitch, whole, lane_pitch;
  } form{lanes, in_range, ""};
  if (schedule_.placement == Placement::Whole) form = {lanes, "true", ""};
  if (schedule_.placement == Placement::Spread) form = {"1", "false", " * chunks"};
  if (schedule_.placement == Placement::Either) {
    form = {"(aligned ? " + lanes + " : 1)", "aligned && " + in_range, " * (aligned ? 1 : chunks)"};
  }
  const ValueType of{Type::Bool, schedule_.lanes};
  out_.line("const {} first = i{} * {};", index_, schedule_.vector_axis, form.chunk_pitch);
  out_.line("const bool whole = {};", form.whole);
  out_.line("{}{};", library_.expand("const X reach = first + (X)(EACH(#LANE))", of),
            form.lane_pitch);
  out_.line("const {} live = reach < n{};", library_.expand("Y", of), schedule_.vector_axis);
  out_.line("{}", library_.expand("const X lane = live ? reach : (X)first;", of));
}

} // namespace claret::codegen
