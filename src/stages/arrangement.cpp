#include "stages/arrangement.hpp"

#include "stages/loaders.hpp"

#include <algorithm>

namespace claret::stages {
namespace {

class Arranger {
public:
  Arranger(Pass& pass, const Chain& chain, const Chain::Mark& end) : pass_(pass), chain_(chain) {
    for (const Stage& stage : std::span(chain.stages).first(end.stages))
      pass_.stages.push_back({stage});
    for (const Version& field : std::span(chain.fields).first(end.fields))
      pass_.fields.push_back({field.type});
    const std::span constants = std::span(chain.constants).first(end.constants);
    pass_.constants.assign(constants.begin(), constants.end());
  }

  void add_output(std::size_t field, const Version& version) {
    pass_.fields[field].output = static_cast<Id>(pass_.outputs.size());
    pass_.outputs.push_back({version.buffer, version.type, version.extents});
  }

  void arrange() {
    prune();
    merge_pointwise();
    set_stores_apart();
    if (pass_.on_gpu && pass_.stages.size() > 1 && chain_.fields.front().extents[0] > 1)
      add_loaders(pass_, chain_);
    list_inputs();
    go_backward();
    go_forward();
  }

private:
  template <class Visit>
  static void each_field_tap(const Stage& stage, const Visit& visit) {
    stage.each_load([&](const Tap& tap, Type) {
      if (tap.field) visit(tap, *tap.field);
    });
  }

  /// A GPU's work-item sees its neighbours' items only after the barrier that ends a front.
  bool is_shared(const Tap& tap) const { return pass_.on_gpu && is_sideways(tap); }

  std::int64_t least_age(const Tap& tap) const {
    return is_shared(tap) || pass_.fields[tap.field.value()].is_loaded ? 1 : 0;
  }

  void prune() {
    is_read_.resize(pass_.fields.size());
    for (std::size_t k = pass_.stages.size(); k-- > 0;) {
      Stage& stage = pass_.stages[k];
      std::erase_if(stage.results, [&](const Result& result) {
        return !is_read_[result.field] && !pass_.fields[result.field].output;
      });
      stage.prune();
      each_field_tap(stage, [&](const Tap&, Id field) { is_read_[field] = true; });
    }
    std::erase_if(pass_.stages, [](const Stage& stage) { return stage.results.empty(); });
  }

  /// Steps with no shifts become one stage, whose values stay in registers.
  void merge_pointwise() {
    std::vector<PlacedStage>& stages = pass_.stages;
    for (std::size_t next = 1; next < stages.size(); ++next) {
      if (!can_be_absorbed(next - 1)) continue;
      stages[next].absorb(stages[next - 1]);
      stages[next - 1].results.clear();
    }
    std::erase_if(stages, [](const Stage& stage) { return stage.results.empty(); });
  }

  bool can_be_absorbed(std::size_t number) const {
    const Stage& stage = pass_.stages[number];
    const Stage& next = pass_.stages[number + 1];
    const auto has_select = [](const Stage& one) {
      return std::ranges::count(one.instructions, codegen::Code::Select,
                                &codegen::Instruction::code) > 0;
    };
    bool can = stage.boxes.front() == next.boxes.front() && !has_select(stage) && !has_select(next);
    for (const Result& result : stage.results) {
      can = can && !pass_.fields[result.field].output;
      for (std::size_t later = number + 1; can && later < pass_.stages.size(); ++later) {
        each_field_tap(pass_.stages[later], [&](const Tap& tap, Id field) {
          if (field == result.field)
            can = can && later == number + 1 && tap.shift == Point{} && !tap.part;
        });
      }
    }
    return can;
  }

  /// A stage that others read has a halo, which it must not store. So another stage copies its
  /// outputs.
  void set_stores_apart() {
    std::vector<PlacedStage> copies;
    for (PlacedStage& stage : pass_.stages) {
      stage.is_final = std::ranges::none_of(
          stage.results, [&](const Result& result) { return is_read_[result.field]; });
      if (stage.is_final) continue;
      PlacedStage copy{{.boxes = {stage.boxes.front()}}, {}, 0, true};
      for (const Result& result : stage.results) {
        const Field stored = pass_.fields[result.field];
        if (!stored.output) continue;
        pass_.fields[result.field].output.reset();
        copy.results.push_back(
            {copy.add_load({result.field}, stored.type), static_cast<Id>(pass_.fields.size())});
        pass_.fields.push_back(stored);
      }
      if (!copy.results.empty()) copies.push_back(std::move(copy));
    }
    std::ranges::move(copies, std::back_inserter(pass_.stages));
  }

  void list_inputs() {
    for (const PlacedStage& stage : pass_.stages) {
      stage.each_load([&](const Tap& tap, Type type) {
        const Port input{tap.buffer, type};
        if (!tap.field && std::ranges::count(pass_.inputs, input) == 0)
          pass_.inputs.push_back(input);
      });
      for (std::size_t axis = 0; axis < axes; ++axis)
        pass_.grid[axis] = std::max(pass_.grid[axis], stage.boxes.front().end[axis]);
    }
  }

  /// Each stage runs as late as its readers allow, so that few planes wait for them.
  void go_backward() {
    std::vector<PlacedStage*> makers(pass_.fields.size());
    for (PlacedStage& stage : pass_.stages) {
      if (!stage.is_final) stage.lead = INT32_MIN;
      for (const Result& result : stage.results) makers[result.field] = &stage;
    }
    for (std::size_t k = pass_.stages.size(); k-- > 0;) {
      const PlacedStage& reader = pass_.stages[k];
      each_field_tap(reader, [&](const Tap& tap, Id field) {
        PlacedStage& maker = *makers[field];
        const Point way = pass_.nearest(tap);
        maker.lead = std::max(maker.lead, reader.lead + way[0] + least_age(tap));
        for (std::size_t axis = 0; axis < axes; ++axis) {
          widen(maker.halo.before, pass_.halo.before, axis, reader.halo.before[axis] - way[axis]);
          widen(maker.halo.after, pass_.halo.after, axis, reader.halo.after[axis] + way[axis]);
          if (way[axis] != tap.shift[axis]) pass_.is_periodic[axis] = true;
        }
      });
    }
  }

  static void widen(Point& own, Point& widest, std::size_t axis, std::int64_t width) {
    own[axis] = std::max(own[axis], width);
    widest[axis] = std::max(widest[axis], width);
  }

  /// A stage that nothing reads runs as early as it can.
  void go_forward() {
    for (PlacedStage& stage : pass_.stages) {
      std::optional<std::int64_t> slack;
      each_field_tap(stage, [&](const Tap& tap, Id) {
        slack = std::min(slack.value_or(INT64_MAX), pass_.age(stage, tap) - least_age(tap));
      });
      if (stage.is_final) stage.lead += slack.value_or(0);
      each_field_tap(stage, [&](const Tap& tap, Id id) {
        Field& field = pass_.fields[id];
        const std::int64_t age = pass_.age(stage, tap);
        if (is_shared(tap)) return share(field, age);
        field.planes = std::max(field.planes, age + 1);
      });
      for (const Result& result : stage.results) {
        pass_.fields[result.field].lead = stage.lead;
        if (!stage.is_final) pass_.fields[result.field].planes = 1;
      }
    }
  }

  /// A plane stays in a register until the front before it is first read from local memory.
  static void share(Field& field, std::int64_t age) {
    const bool is_first = field.shared_planes == 0;
    const std::int64_t oldest =
        is_first ? age : std::max(age, field.shared_from + field.shared_planes - 2);
    field.shared_from = is_first ? age : std::min(age, field.shared_from);
    field.shared_planes = oldest - field.shared_from + 2;
    field.planes = std::max(field.planes, field.shared_from);
  }

  Pass& pass_;
  const Chain& chain_;
  std::vector<bool> is_read_;
};

} // namespace

Pass arrange(const Chain& chain, std::size_t length, std::span<const std::size_t> needed_until,
             const plan::Traits& traits) {
  Pass pass{traits.target, traits.gpu_schedule};
  const Chain::Mark& end = chain.marks[length - 1];
  Arranger arranger(pass, chain, end);
  std::vector<bool> is_overwritten(needed_until.size());
  for (std::size_t field = end.fields; field-- > 0;) {
    const Version& version = chain.fields[field];
    if (!is_overwritten[version.buffer] && needed_until[version.buffer] > length)
      arranger.add_output(field, version);
    is_overwritten[version.buffer] = true;
  }
  arranger.arrange();
  return pass;
}

} // namespace claret::stages
