#include "stages/loaders.hpp"

#include <map>

namespace claret::stages {
namespace {

/// A tap of an input, and where it is read.
struct Read {
  Tap* tap;
  Region box;
};

/// Makes all the reads taps of a field, if each reads it at a short way round the torus.
bool redirect(std::span<const Read> reads, Id field, const Point& extents) {
  std::vector<Point> shifts;
  for (const Read& read : reads) {
    const std::optional<Point> shift = shift_of(*read.tap, read.box, extents);
    if (!shift || !is_short(shortest_way(*shift, extents))) return false;
    shifts.push_back(*shift);
  }
  for (std::size_t k = 0; k < reads.size(); ++k) *reads[k].tap = {field, shifts[k]};
  return true;
}

} // namespace

void add_loaders(Pass& pass, const Chain& chain) {
  std::map<std::pair<Id, Type>, std::vector<Read>> inputs;
  for (PlacedStage& stage : pass.stages) {
    for (const codegen::Instruction& instruction : stage.instructions) {
      if (instruction.code != codegen::Code::Load) continue;
      Tap& tap = stage.taps[instruction.access];
      if (!tap.field)
        inputs[{tap.buffer, instruction.type}].push_back({&tap, stage.boxes[instruction.box]});
    }
  }

  std::vector<PlacedStage> loaders;
  for (const auto& [input, reads] : inputs) {
    const auto [buffer, type] = input;
    const auto field = static_cast<Id>(pass.fields.size());
    for (const PlacedStage& stage : pass.stages) {
      const Point extents = stage.boxes.front().end;
      const bool fits = volume(extents) * core::size_of(type) == chain.input_bytes.at(buffer);
      if (!fits || !redirect(reads, field, extents)) continue;
      PlacedStage loader{{.boxes = {{{}, extents}}}};
      const Id item = loader.add_load({.buffer = buffer, .strides = strides_of(extents)}, type);
      loader.results.push_back({item, field});
      loaders.push_back(std::move(loader));
      pass.fields.push_back({.type = type, .is_loaded = true});
      break;
    }
  }
  pass.stages.insert(pass.stages.begin(), loaders.begin(), loaders.end());
}

} // namespace claret::stages
