#include "codegen/spec.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

namespace claret::codegen {

std::size_t KernelSpecHash::operator()(const KernelSpec& spec) const {
  static_assert(std::has_unique_object_representations_v<Instruction>);
  std::size_t hash =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(spec.instructions.data()),
                                     spec.instructions.size() * sizeof(Instruction)});
  for (const Access& access : spec.accesses) hash = hash * 31 + access.axes;
  for (const core::SnippetPtr& snippet : spec.snippets) hash = hash * 31 + snippet->hash;
  return hash;
}

std::string_view op_name(const KernelSpec& spec, const Instruction& instruction) {
  if (instruction.has_snippet()) return spec.snippets[instruction.which]->name;
  const bool has_op = instruction.code == Code::Apply || instruction.code == Code::Reduce;
  return has_op ? core::info(instruction.op).name : "";
}

bool can_be_part(const KernelSpec& spec) {
  return !spec.schedule.teams && spec.snippets.empty() && !spec.numbers_in_memory;
}

bool may_loop_long(core::Op op) {
  // The Bessel functions loop up to their order, and the beta functions until they converge.
  using enum core::Op;
  return op == jn || op == yn || op == betainc || op == betaincc || core::is_sampler(op);
}

bool has_open_loops(const KernelSpec& spec) {
  return std::ranges::any_of(spec.instructions, [&](const Instruction& instruction) {
    if (instruction.has_snippet()) return spec.snippets[instruction.which]->loops;
    return instruction.code == Code::Apply && may_loop_long(instruction.op);
  });
}

bool has_checks(std::span<const Instruction> instructions) {
  return std::ranges::any_of(instructions, [](const Instruction& instruction) {
    return instruction.code == Code::Apply && core::is_check(instruction.op);
  });
}

bool is_compensated(const Instruction& reduction, const Schedule& schedule) {
  return reduction.op == core::Op::add && core::is_inexact(reduction.type) &&
         (schedule.resident_steps == 0 || !schedule.on_gpu());
}

bool has_own_join(core::Op op, Type type) {
  using enum core::Op;
  return core::kind_of(type) == Kind::Real &&
         (op == maximum || op == minimum || op == fmax || op == fmin);
}

std::vector<int> stages_of(std::span<const Instruction> instructions) {
  std::vector<int> stages;
  stages.reserve(instructions.size());
  for (const Instruction& instruction : instructions) {
    int stage = 0;
    for (const Id input : instruction.inputs()) stage = std::max(stage, stages[input]);
    stages.push_back(stage + (instruction.code == Code::Reduce ? 1 : 0));
  }
  return stages;
}

} // namespace claret::codegen
