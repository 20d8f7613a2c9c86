#include "stages/chain.hpp"

#include <algorithm>

namespace claret::stages {

using codegen::Code;
using codegen::Instruction;

namespace {

/// The stores of a launch that one stage can make.
struct StoreGroup {
  Frame frame;
  Point extents;
  std::vector<codegen::Store> stores{};
};

/// Turns a walk over real items into one over the complex items that they are parts of, unless it
/// meets both parts.
bool to_pairs(Tap& walk) {
  if (std::ranges::any_of(walk.strides, [](std::int64_t stride) { return stride % 2 != 0; }))
    return false;
  for (std::int64_t& stride : walk.strides) stride /= 2;
  walk.part = static_cast<int>(walk.offset & 1);
  walk.offset >>= 1;
  return true;
}

/// The latest field of each buffer that has been written.
using Latest = std::map<Id, Id>;

/// Adds the stages of one launch to a chain. Each of its steps returns what prevents that, if
/// anything does.
class Lifter {
public:
  using Refusal = std::optional<Limit>;

  Lifter(Chain& chain, Latest& latest, const plan::Launch& launch, std::span<const Id> buffers,
         std::size_t first_number)
      : chain_(chain), latest_(latest), before_(latest), launch_(launch), buffers_(buffers),
        first_number_(first_number) {}

  Refusal lift(bool is_flat) {
    std::vector<StoreGroup> groups;
    for (std::size_t k = 0; k < launch_.spec.stores.size(); ++k) {
      const codegen::Store& store = launch_.spec.stores[k];
      const plan::Walk& walk = launch_.walks[store.access];
      const std::optional<Point> extents = extents_of(launch_.stored_shapes[k], is_flat);
      if (!extents || volume(*extents) * core::size_of(walk.type) != walk.memory.bytes)
        return Limit::Grid;
      const std::optional<Frame> frame = Frame::of(walk.layout, *extents);
      if (!frame) return Limit::Grid;
      auto group = std::ranges::find_if(groups, [&](const StoreGroup& other) {
        return other.frame == *frame && other.extents == *extents;
      });
      if (group == groups.end()) group = groups.insert(group, {*frame, *extents});
      group->stores.push_back(store);
    }
    for (const StoreGroup& group : groups) {
      if (const Refusal refusal = add_stage(group)) return refusal;
    }
    return std::nullopt;
  }

private:
  /// There are none for a shape that has no place on the chain's grid.
  std::optional<Point> extents_of(const Shape& shape, bool is_flat) const {
    std::vector<std::int64_t> long_axes;
    std::ranges::copy_if(shape, std::back_inserter(long_axes), [](auto n) { return n > 1; });
    const std::size_t rank = is_flat ? 1 : long_axes.size();
    const std::int64_t items = core::product(shape);
    if (rank > axes || items > INT32_MAX / 2) return std::nullopt;
    const Point extents = rank <= 1   ? Point{1, 1, items}
                          : rank == 2 ? Point{long_axes[0], 1, long_axes[1]}
                                      : Point{long_axes[0], long_axes[1], long_axes[2]};
    for (std::size_t axis = 0; axis < axes && !chain_.fields.empty(); ++axis) {
      if ((extents[axis] == 1) != (chain_.fields.front().extents[axis] == 1)) return std::nullopt;
    }
    return extents;
  }

  Id buffer_of(Id access) const { return buffers_[launch_.spec.accesses[access].buffer]; }

  /// The launch's boxes follow the stage's first one, so box 1 is what the launch covers.
  Refusal add_stage(const StoreGroup& group) {
    Stage stage{.instructions = launch_.spec.instructions, .boxes = {{{}, group.extents}}};
    for (const plan::Box& box : launch_.boxes) {
      const std::optional<Region> region = group.frame.place(box);
      if (!region) return Limit::Grid;
      stage.boxes.push_back(*region);
    }
    for (std::size_t id = 0; id < stage.instructions.size(); ++id) {
      Instruction& instruction = stage.instructions[id];
      ++instruction.box;
      if (instruction.code == Code::Select) ++instruction.which;
      if (instruction.code == Code::Constant) instruction.which = static_cast<Id>(id);
    }
    for (const codegen::Store& store : group.stores) stage.results.push_back({store.value, 0});
    stage.prune();
    for (Instruction& instruction : stage.instructions) {
      if (instruction.code == Code::Constant) add_constant(stage, instruction);
      if (instruction.has_access() && !add_tap(stage, instruction, group.frame))
        return Limit::Reach;
    }
    if (!add_results(stage, group)) return Limit::Reach;
    chain_.stages.push_back(stage.restricted(stage.boxes.front()));
    return std::nullopt;
  }

  /// Until now, its `which` is its place in the launch.
  void add_constant(Stage& stage, Instruction& constant) {
    const plan::Blank& blank =
        launch_.first_like({0, launch_.origins[constant.which], constant.type});
    const Constant wanted{constant.type, chain_.marks.size(), first_number_ + blank.offset};
    const auto found = std::ranges::find_if(stage.constants,
                                            [&](Id id) { return chain_.constants[id] == wanted; });
    constant.which = static_cast<Id>(found - stage.constants.begin());
    if (found != stage.constants.end()) return;
    stage.constants.push_back(static_cast<Id>(chain_.constants.size()));
    chain_.constants.push_back(wanted);
  }

  bool add_tap(Stage& stage, Instruction& instruction, const Frame& frame) {
    const bool loads = instruction.code == Code::Load;
    Tap tap = frame.place(launch_.walks[instruction.access].layout,
                          loads ? buffer_of(instruction.access) : 0);
    if (const auto found = before_.find(tap.buffer); loads && found != before_.end()) {
      const Version& field = chain_.fields[found->second];
      const bool reads_part = instruction.type != field.type;
      if (reads_part && (instruction.type != core::real_part(field.type) || !to_pairs(tap)))
        return false;
      const std::optional<Point> shift = shift_of(tap, stage.boxes[instruction.box], field.extents);
      if (!shift) return false;
      tap = {.field = found->second, .shift = *shift, .part = tap.part};
    } else if (loads) {
      chain_.input_bytes[tap.buffer] = launch_.walks[instruction.access].memory.bytes;
    }
    instruction.access = static_cast<Id>(stage.taps.size());
    stage.taps.push_back(tap);
    return true;
  }

  /// Outside what the launch covers, a field keeps the items that its buffer had.
  bool add_results(Stage& stage, const StoreGroup& group) {
    std::vector<Instruction> selects;
    for (std::size_t k = 0; k < group.stores.size(); ++k) {
      const Id access = group.stores[k].access;
      const Version field{launch_.walks[access].type, group.extents, buffer_of(access)};
      const Id value = stage.results[k].value;
      Id old = value;
      if (stage.boxes[1] != stage.boxes[0]) {
        const std::optional<Tap> tap = tap_before(field);
        if (!tap) return false;
        old = stage.add_load(*tap, field.type);
      }
      selects.push_back({Code::Select, field.type, {}, 2, 0, {value, old}, 1});
      latest_[field.buffer] = stage.results[k].field = static_cast<Id>(chain_.fields.size());
      chain_.fields.push_back(field);
    }
    for (std::size_t k = 0; k < selects.size(); ++k) stage.results[k].value = stage.add(selects[k]);
    return true;
  }

  /// What a field's buffer holds before it, unless that has another form.
  std::optional<Tap> tap_before(const Version& field) {
    const auto found = latest_.find(field.buffer);
    if (found == latest_.end()) {
      chain_.input_bytes[field.buffer] = volume(field.extents) * core::size_of(field.type);
      return Tap{.buffer = field.buffer, .strides = strides_of(field.extents)};
    }
    const Version& old = chain_.fields[found->second];
    if (old.type != field.type || old.extents != field.extents) return std::nullopt;
    return Tap{found->second};
  }

  Chain& chain_;
  Latest& latest_;
  /// A launch's loads see none of its stores.
  Latest before_;
  const plan::Launch& launch_;
  std::span<const Id> buffers_;
  /// Where the launch's numbers begin, among those of the member.
  std::size_t first_number_;
};

} // namespace

bool can_be_stage(const codegen::KernelSpec& spec) {
  const auto is_plain = [](const Instruction& instruction) {
    const Code code = instruction.code;
    return code == Code::Constant || code == Code::Position || code == Code::Load ||
           code == Code::Apply || code == Code::Select;
  };
  return spec.schedule.column_axes == 0 && !spec.schedule.wide &&
         std::ranges::all_of(spec.instructions, is_plain) && !codegen::has_open_loops(spec) &&
         !codegen::has_checks(spec.instructions);
}

Chain make_chain(std::span<const Member> run, bool is_flat) {
  Chain chain;
  Latest latest;
  for (const Member& member : run) {
    std::span<const Id> buffers = member.buffers;
    std::size_t first_number = 0;
    for (const plan::Launch& launch : member.launches) {
      if (const auto limit = Lifter(chain, latest, launch, buffers, first_number).lift(is_flat)) {
        chain.limit = *limit;
        return chain;
      }
      buffers = buffers.subspan(launch.buffers.size());
      first_number += launch.numbers.size();
    }
    chain.marks.push_back({chain.stages.size(), chain.fields.size(), chain.constants.size()});
  }
  return chain;
}

} // namespace claret::stages
