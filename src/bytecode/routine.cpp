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
/// For a Locate in a pass that has no blocks.
constexpr int endless = 0x8000;

class Assembler {
public:
  Assembler(const codegen::KernelSpec& spec, const Machine& machine, Sharing sharing, int depth)
      : spec_(spec), schedule_(spec.schedule), layout_(spec), machine_(machine), sharing_(sharing),
        out_(machine), values_(spec.instructions.size()), positions_(spec.instructions.size()),
        constants_(spec.instructions.size()), selects_(spec.boxes.size()),
        open_(spec.boxes.size()) {
    routine_.depth = depth;
    if (schedule_.lanes_are_columns()) routine_.pieces = schedule_.lanes / machine.lanes;
    std::size_t place = layout_.constants;
    for (const codegen::Number& number : codegen::numbers_of(spec)) {
      if (number.role != codegen::Role::Constant) continue;
      constants_[number.id] = place;
      place += core::is_complex(spec.instructions[number.id].type) ? 2U : 1U;
    }
    for (const Instruction& instruction : spec.instructions) {
      if (instruction.code == Code::Select) selects_[instruction.which] = &instruction;
    }
  }

  std::optional<Routine> run() {
    const bool is_map = schedule_.column_axes == 0;
    const std::size_t start = out_.emit(Control::Start);
    std::vector<Store> row_stores = spec_.stores;
    out_.depth = row_depth();
    if (!is_map) run_passes(row_stores);
    const std::size_t follow = sharing_.team > 1 ? out_.emit(Control::Follow) : start;
    if (!row_stores.empty()) {
      locate(0);
      compute(row_stores, {});
      store(row_stores);
    }
    land(start, target_field);
    land(follow, target_field);
    if (is_map) routine_.tile_words = out_.code.size();
    routine_.row_words = out_.code.size() + 2 - routine_.tile_words;
    end_rows(start + 1);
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

  void jump(Control control, std::size_t target, int b = 0, int c = 0) {
    out_.emit(control, {0, static_cast<std::uint16_t>(b), static_cast<std::uint16_t>(c), 0,
                        static_cast<std::uint16_t>(target)});
  }

  /// Ends the loop over the rows. The teams that have no row go round one that has only the
  /// barriers.
  void end_rows(std::size_t body) {
    const auto barriers =
        std::ranges::count(out_.code, static_cast<std::uint16_t>(Control::Exchange), &Word::opcode);
    const auto idle = static_cast<std::uint16_t>(barriers > 0 ? out_.code.size() + 2 : 0);
    const auto end_loop = [&] {
      out_.emit(Control::Rows, {0, 0, 0, idle, static_cast<std::uint16_t>(body)});
      out_.emit(Control::End);
    };
    end_loop();
    if (barriers == 0) return;
    for (auto k = barriers; k > 0; --k) out_.emit(Control::Exchange);
    end_loop();
  }

  /// The chunks of a tile outside the passes.
  int row_depth() const { return schedule_.lanes_are_columns() ? 1 : routine_.depth; }

  std::uint16_t piece_shift() const {
    return static_cast<std::uint16_t>(std::countr_zero(static_cast<unsigned>(routine_.pieces)));
  }

  /// Finds the next tile of a pass with blocks of this many ticks or, for 0, that of the row.
  void locate(int block) {
    out_.emit(Control::Locate, {piece_shift(), static_cast<std::uint16_t>(out_.depth),
                                static_cast<std::uint16_t>(block)});
    live_box_ = 0;
  }

  /// Makes the items of a box the live ones.
  void enter(Id box) {
    if (std::exchange(live_box_, box) != box)
      out_.emit_with_numbers(Control::Enter, layout_.box(box));
  }

  /// Opens a box and those around it. Its Select starts as the value outside it, and the jump past
  /// its instructions waits for a target.
  void open(Id box) {
    if (box == 0 || open_[box]) return;
    const Instruction& select = *selects_[box];
    open(select.box);
    enter(select.box);
    Value start = out_.owned(take(select.operands[1]));
    open_[box] = {std::move(start), out_.emit_with_numbers(Control::Enter, layout_.box(box))};
    live_box_ = box;
  }

  Value close(Id box, const Value& inside) {
    auto [value, skip] = std::exchange(open_[box], std::nullopt).value();
    out_.choose(value, inside, value);
    land(skip, skip_field);
    return value;
  }

  // The passes over the columns.

  bool is_compensated(Id id) const {
    return !sharing_.has_one_block && codegen::is_compensated(spec_.instructions[id], schedule_);
  }

  /// Takes the stores that it makes out of the list.
  void run_passes(std::vector<Store>& stores) {
    const std::vector<int> stages = codegen::stages_of(spec_.instructions);
    const auto is_per_item = [&](const Store& store) {
      return spec_.accesses[store.access].axes >> schedule_.row_axes != 0;
    };
    for (int stage = 0; stage <= std::ranges::max(stages); ++stage) {
      std::vector<Id> reductions;
      for (std::size_t id = 0; id < stages.size(); ++id) {
        if (spec_.instructions[id].code == Code::Reduce && stages[id] == stage + 1)
          reductions.push_back(static_cast<Id>(id));
      }
      const auto is_due = [&](const Store& store) {
        return stages[store.value] == stage && is_per_item(store);
      };
      std::vector<Store> own;
      std::ranges::copy_if(stores, std::back_inserter(own), is_due);
      std::erase_if(stores, is_due);
      if (!reductions.empty() || !own.empty())
        run_pass(reductions, own,
                 stage + 1 < std::ranges::max(stages) || std::ranges::any_of(stores, is_per_item));
    }
  }

  /// With `has_sequel`, every member of a team will need the results.
  void run_pass(const std::vector<Id>& reductions, const std::vector<Store>& stores,
                bool has_sequel) {
    std::vector<Totals> totals;
    totals.reserve(reductions.size());
    for (const Id id : reductions)
      totals.emplace_back(out_, spec_, id, routine_.pieces, routine_.depth, is_compensated(id));
    const bool has_blocks =
        std::ranges::any_of(reductions, [&](Id id) { return is_compensated(id); });
    const int block = schedule_.burst * routine_.pieces;

    if (schedule_.split) locate(0);
    const std::size_t start = out_.emit(Control::Columns, {piece_shift()});
    out_.depth = routine_.depth;
    locate(has_blocks ? block : endless);
    compute(stores, reductions);
    for (std::size_t k = 0; k < totals.size(); ++k) {
      const Instruction& reduction = spec_.instructions[reductions[k]];
      enter(0);
      totals[k].add({take(reduction.operands[0]), reduction.arity == 2
                                                      ? std::optional(take(reduction.operands[1]))
                                                      : std::nullopt});
      if (schedule_.lanes_are_columns()) live_box_.reset();
    }
    store(stores);
    jump(Control::Next, start + 1, schedule_.lanes_are_columns(), has_blocks ? block : 0);
    routine_.tile_words += out_.code.size() - start;

    out_.depth = row_depth();
    for (Totals& total : totals) total.end_block();
    if (has_blocks) jump(Control::Again, start + 1);
    land(start, target_field);
    for (std::size_t k = 0; k < totals.size(); ++k) {
      auto [value, position] = totals[k].finish(machine_.lanes, sharing_.team, has_sequel);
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

  /// Computes the values that these stores and reductions take.
  void compute(const std::vector<Store>& stores, const std::vector<Id>& reductions) {
    uses_.assign(values_.size(), 0);
    for (const Store& store : stores) ++uses_[store.value];
    for (const Id id : reductions) {
      for (const Id input : inputs_of(id)) ++uses_[input];
    }
    for (auto id = static_cast<Id>(uses_.size()); id-- > 0;) {
      if (uses_[id] == 0 || is_reduction(id)) continue;
      for (const Id input : inputs_of(id)) ++uses_[input];
    }
    for (std::size_t next = 0; next < uses_.size(); ++next) {
      const auto id = static_cast<Id>(next);
      if (uses_[id] == 0 || is_reduction(id)) continue;
      const Instruction& instruction = spec_.instructions[id];
      const Id box = instruction.code == Code::Select ? instruction.which : instruction.box;
      open(box);
      enter(box);
      values_[id] = value_of(id);
    }
  }

  /// One use of a value. The last gives up its registers.
  Value take(Id id) {
    return --uses_[id] == 0 && !is_reduction(id) ? std::move(values_[id]) : values_[id];
  }

  Value value_of(Id id) {
    const Instruction& instruction = spec_.instructions[id];
    const Type type = instruction.type;
    const std::size_t access = layout_.access(instruction.access);
    if (instruction.code == Code::Select)
      return close(instruction.which, take(instruction.operands[0]));
    std::vector<Value> operands;
    for (const Id input : inputs_of(id)) operands.push_back(take(input));
    switch (instruction.code) {
      case Code::Constant: {
        Value value = out_.make(type, 1);
        for (std::size_t k = 0; k < value.part_count(); ++k)
          out_.emit_with_numbers(Control::Constant, constants_[id] + k, {}, value.parts[k]);
        return value;
      }
      case Code::Position: {
        const Value place = out_.make(Type::Int64);
        out_.emit_with_numbers(Control::Position, access, {}, place.parts[0]);
        return out_.cast(place, type);
      }
      case Code::Load:
      case Code::Gather:
        return out_.load(type, access, operands.empty() ? nullptr : operands.data());
      case Code::Winner: return positions_[instruction.operands[0]];
      default:
        if (instruction.op == core::Op::cast) return out_.cast(operands[0], type);
        if (core::is_check(instruction.op) || codegen::may_loop_long(instruction.op))
          make_harmless(operands);
        return out_.apply(instruction.op, std::move(operands));
    }
  }

  /// The lanes of a chunk that are not live hold anything, but must neither fail a check nor keep a
  /// loop going.
  void make_harmless(std::vector<Value>& operands) {
    for (std::size_t k = 0; k < operands.size() && machine_.lanes > 1; ++k) {
      const Value guarded = out_.make(operands[k].type);
      const std::int64_t harmless = core::is_inexact(guarded.type) ? cell_bits(2, guarded.type)
                                    : k == 0                       ? 0
                                                                   : 1;
      out_.choose(guarded, std::exchange(operands[k], guarded),
                  out_.literal(guarded.type, harmless));
    }
  }

  void store(const std::vector<Store>& stores) {
    if (!stores.empty()) enter(0);
    for (const auto [value, access] : stores) out_.store(take(value), layout_.access(access));
  }

  const codegen::KernelSpec& spec_;
  const codegen::Schedule& schedule_;
  StepLayout layout_;
  Machine machine_;
  Sharing sharing_;
  Emitter out_;
  Routine routine_;
  /// These three are by instruction. The second is for argmin and argmax.
  std::vector<Value> values_;
  std::vector<Value> positions_;
  std::vector<std::size_t> constants_;
  /// How many uses each value has still to come.
  std::vector<int> uses_;

  struct OpenBox {
    Value value;
    /// The place of its Enter.
    std::size_t skip;
  };

  /// These two are by box.
  std::vector<const Instruction*> selects_;
  std::vector<std::optional<OpenBox>> open_;
  std::optional<Id> live_box_;
};

} // namespace

std::optional<Routine> assemble(const codegen::KernelSpec& spec, Sharing sharing) {
  if (!spec.snippets.empty() || spec.schedule.rank() > max_rank) return std::nullopt;
  const Machine machine(spec.target, spec.schedule.on_gpu());
  int depth = machine.depth;
  for (const Instruction& instruction : spec.instructions) {
    if (instruction.code == Code::Reduce && spec.schedule.lanes_are_columns())
      depth = std::min(depth, most_chunks(instruction));
  }
  // Shorter tiles leave cells for more values.
  for (; depth > 0; depth /= 2) {
    if (auto routine = Assembler(spec, machine, sharing, depth).run()) return routine;
  }
  return std::nullopt;
}

} // namespace claret::bytecode
