// A routine has the shape of a generated kernel, but keeps only the results of its reductions from
// one pass for the next. All else is computed where it is needed.

#include "bytecode/routine.hpp"

#include "bytecode/totals.hpp"
#include "codegen/numbers.hpp"

#include <algorithm>
#include <atomic>
#include <bit>

namespace claret::bytecode {
namespace {

using codegen::Code;
using codegen::Id;
using codegen::Instruction;
using codegen::Store;

/// The fields of a word that hold the target of a jump.
constexpr std::size_t target_field = 4;
constexpr std::size_t skip_field = 1;
/// For a Next that has no blocks.
constexpr std::uint16_t endless = 0xFFFF;

class Assembler {
public:
  Assembler(const codegen::KernelSpec& spec, const Machine& machine, int team, int depth)
      : spec_(spec), schedule_(spec.schedule), layout_(spec), machine_(machine), team_(team),
        out_(machine), values_(spec.instructions.size()), positions_(spec.instructions.size()),
        constants_(spec.instructions.size()), parents_(spec.boxes.size()), skips_(spec.boxes.size()) {
    routine_.depth = depth;
    if (schedule_.lanes_are_columns()) routine_.pieces = schedule_.lanes / machine.lanes;
    std::size_t place = layout_.constants;
    for (const codegen::Number& number : codegen::numbers_of(spec)) {
      if (number.role != codegen::Role::Constant) continue;
      constants_[number.id] = place;
      place += core::is_complex(spec.instructions[number.id].type) ? 2U : 1U;
    }
    for (const Instruction& instruction : spec.instructions) {
      if (instruction.code == Code::Select) parents_[instruction.which] = instruction.box;
    }
  }

  std::optional<Routine> run() {
    const bool is_map = schedule_.column_axes == 0;
    const std::size_t start = out_.emit(Control::Start);
    std::vector<Store> row_stores = spec_.stores;
    if (!is_map) run_passes(row_stores);
    if (!row_stores.empty()) {
      out_.depth = is_map ? routine_.depth : 1;
      locate(0);
      compute(row_stores, {});
      store(row_stores, team_ > 1);
    }
    if (is_map) routine_.tile_words = out_.code.size();
    land(start, target_field);
    jump(Control::Rows, start + 1, static_cast<std::uint16_t>(is_map ? routine_.depth : 1));
    out_.emit(Control::End);
    if (out_.has_overflowed || out_.code.size() > UINT16_MAX) return std::nullopt;
    routine_.code = std::move(out_.code);
    static std::atomic<std::uint64_t> routines = 0;
    routine_.serial = ++routines;
    routine_.needs = out_.needs;
    return std::move(routine_);
  }

private:
  // Control.

  /// Makes an earlier instruction jump to the next one.
  void land(std::size_t from, std::size_t field) {
    out_.code[from].inputs[field] = static_cast<std::uint16_t>(out_.code.size());
  }

  void jump(Control control, std::size_t target, std::uint16_t argument = 0) {
    out_.emit(control, {argument, 0, 0, 0, static_cast<std::uint16_t>(target)});
  }

  std::uint16_t piece_shift() const {
    return static_cast<std::uint16_t>(std::countr_zero(static_cast<unsigned>(routine_.pieces)));
  }

  /// Finds the coordinates of this many ticks, or else of the rows.
  void locate(int ticks) {
    out_.emit(Control::Locate, {ticks > 0 ? piece_shift() : std::uint16_t{}, static_cast<std::uint16_t>(ticks)});
    masked_box_.reset();
  }

  void mask(Id box) {
    if (std::exchange(masked_box_, box) != box) out_.emit_with_numbers(Control::Enter, layout_.box(box));
  }

  /// Enters a box and those around it, each with a jump past its instructions that waits for a target.
  void open(Id box) {
    if (box == 0 || skips_[box]) return;
    open(parents_[box]);
    skips_[box] = out_.emit_with_numbers(Control::Enter, layout_.box(box));
    masked_box_ = box;
  }

  // The passes over the columns.

  /// Takes the stores that it makes out of the list.
  void run_passes(std::vector<Store>& stores) {
    const std::vector<int> stages = codegen::stages_of(spec_.instructions);
    for (int stage = 0; stage <= std::ranges::max(stages); ++stage) {
      std::vector<Id> reductions;
      for (std::size_t id = 0; id < stages.size(); ++id) {
        if (spec_.instructions[id].code == Code::Reduce && stages[id] == stage + 1)
          reductions.push_back(static_cast<Id>(id));
      }
      const auto is_due = [&](const Store& store) {
        return stages[store.value] == stage && spec_.accesses[store.access].axes >> schedule_.row_axes != 0;
      };
      std::vector<Store> own;
      std::ranges::copy_if(stores, std::back_inserter(own), is_due);
      std::erase_if(stores, is_due);
      if (!reductions.empty() || !own.empty()) run_pass(reductions, own);
    }
  }

  void run_pass(const std::vector<Id>& reductions, const std::vector<Store>& stores) {
    std::vector<Totals> totals;
    totals.reserve(reductions.size());
    for (const Id id : reductions) totals.emplace_back(out_, spec_, id, routine_.pieces);
    const bool has_blocks = std::ranges::any_of(
        reductions, [&](Id id) { return codegen::is_compensated(spec_.instructions[id], schedule_); });
    const int block = schedule_.burst * routine_.pieces;

    if (schedule_.split) locate(0);
    const std::size_t start = out_.emit(Control::Columns, {piece_shift()});
    out_.depth = has_blocks ? std::min(routine_.depth, block) : routine_.depth;
    locate(out_.depth);
    compute(stores, reductions);
    for (std::size_t k = 0; k < totals.size(); ++k) {
      const Instruction& reduction = spec_.instructions[reductions[k]];
      if (schedule_.lanes_are_columns()) mask(0);
      totals[k].add({values_[reduction.operands[0]],
                     reduction.arity == 2 ? std::optional(values_[reduction.operands[1]]) : std::nullopt});
    }
    store(stores, false);
    jump(Control::Next, start + 1, has_blocks ? static_cast<std::uint16_t>(block - 1) : endless);
    routine_.tile_words += out_.code.size() - start;

    out_.depth = 1;
    for (Totals& total : totals) total.end_block();
    if (has_blocks) jump(Control::Again, start + 1);
    land(start, target_field);
    for (std::size_t k = 0; k < totals.size(); ++k) {
      auto [value, position] = totals[k].finish(machine_.lanes, team_);
      values_[reductions[k]] = std::move(value);
      if (position) positions_[reductions[k]] = std::move(*position);
    }
  }

  // Values.

  bool is_reduction(Id id) const { return spec_.instructions[id].code == Code::Reduce; }

  /// With the operands of a Bundle in its place.
  std::vector<Id> inputs_of(Id id) const {
    std::vector<Id> inputs;
    for (const Id input : spec_.instructions[id].inputs()) {
      if (spec_.instructions[input].code == Code::Bundle) {
        std::ranges::copy(inputs_of(input), std::back_inserter(inputs));
      } else {
        inputs.push_back(input);
      }
    }
    return inputs;
  }

  /// Computes the values that these stores and reductions take. Each of the others gives up its
  /// registers after its last use.
  void compute(const std::vector<Store>& stores, const std::vector<Id>& reductions) {
    std::vector<int> uses(values_.size());
    for (const Store& store : stores) ++uses[store.value];
    for (const Id id : reductions) {
      for (const Id input : inputs_of(id)) ++uses[input];
    }
    for (auto id = static_cast<Id>(uses.size()); id-- > 0;) {
      if (uses[id] == 0 || is_reduction(id)) continue;
      for (const Id input : inputs_of(id)) ++uses[input];
    }
    for (std::size_t next = 0; next < uses.size(); ++next) {
      const auto id = static_cast<Id>(next);
      if (uses[id] == 0 || is_reduction(id)) continue;
      open(spec_.instructions[id].box);
      values_[id] = value_of(id);
      for (const Id input : inputs_of(id)) {
        if (--uses[input] == 0 && !is_reduction(input)) values_[input] = {};
      }
    }
  }

  Value value_of(Id id) {
    const Instruction& instruction = spec_.instructions[id];
    const Type type = instruction.type;
    const std::size_t access = layout_.access(instruction.access);
    std::vector<Value> operands;
    for (const Id input : inputs_of(id)) operands.push_back(values_[input]);
    switch (instruction.code) {
      case Code::Constant: {
        Value value = out_.make(type, 1);
        for (std::size_t k = 0; k < value.part_count(); ++k)
          out_.emit_with_numbers(Control::Constant, constants_[id] + k, {}, value.parts[k]);
        return value;
      }
      case Code::Position: {
        mask(instruction.box);
        const Value place = out_.make(Type::Int64);
        out_.emit_with_numbers(Control::Position, access, {}, place.parts[0]);
        return out_.cast(place, type);
      }
      case Code::Load:
      case Code::Gather:
        mask(instruction.box);
        return out_.load(type, access, operands.empty() ? nullptr : operands.data());
      case Code::Winner: return positions_[instruction.operands[0]];
      case Code::Select:
        mask(instruction.which);
        if (const auto skip = std::exchange(skips_[instruction.which], std::nullopt)) land(*skip, skip_field);
        return out_.where(out_.inside(), operands[0], operands[1]);
      default:
        if (instruction.op == core::Op::cast) return out_.cast(operands[0], type);
        if (core::is_check(instruction.op) || core::is_sampler(instruction.op)) make_harmless(operands, instruction.box);
        return out_.apply(instruction.op, std::move(operands));
    }
  }

  /// Lanes outside the mask compute on zeros, which must neither fail a check nor hang a sampler.
  void make_harmless(std::vector<Value>& operands, Id box) {
    mask(box);
    const Value is_live = out_.inside();
    for (std::size_t k = 0; k < operands.size(); ++k) {
      const Type type = operands[k].type;
      const std::int64_t harmless = core::is_inexact(type) ? cell_bits(2, type) : k == 0 ? 0 : 1;
      operands[k] = out_.where(is_live, operands[k], out_.literal(type, harmless));
    }
  }

  /// Ends a round of compute(), and frees its registers.
  void store(const std::vector<Store>& stores, bool by_first_member) {
    if (by_first_member) {
      out_.emit_with_numbers(Control::Enter, layout_.box(0), {1});
    } else if (!stores.empty()) {
      mask(0);
    }
    for (const auto [value, access] : stores) out_.store(values_[value], layout_.access(access));
    for (std::size_t id = 0; id < values_.size(); ++id) {
      if (!is_reduction(static_cast<Id>(id))) values_[id] = {};
    }
  }

  const codegen::KernelSpec& spec_;
  const codegen::Schedule& schedule_;
  StepLayout layout_;
  Machine machine_;
  int team_;
  Emitter out_;
  Routine routine_;
  /// These three are by instruction. The second is for argmin and argmax.
  std::vector<Value> values_;
  std::vector<Value> positions_;
  std::vector<std::size_t> constants_;
  /// By box: the one around it, and its Enter while it is open.
  std::vector<Id> parents_;
  std::vector<std::optional<std::size_t>> skips_;
  std::optional<Id> masked_box_;
};

} // namespace

std::optional<Routine> assemble(const codegen::KernelSpec& spec, int team) {
  if (!spec.snippets.empty() || spec.schedule.rank() > max_rank) return std::nullopt;
  const Machine machine(spec.target, spec.schedule.on_gpu());
  const bool is_serial = std::ranges::any_of(spec.instructions, [](const Instruction& instruction) {
    return instruction.code == Code::Reduce && joins_in_several_steps(instruction);
  });
  // Shorter tiles leave cells for more values.
  for (int depth = is_serial ? 1 : machine.depth; depth > 0; depth /= 2) {
    if (auto routine = Assembler(spec, machine, team, depth).run()) return routine;
  }
  return std::nullopt;
}

} // namespace claret::bytecode
