// Every kernel has this shape; a plain map is the case with no columns.
//
//   find the row                      a GPU work-item has one, a CPU work-item loops over a run
//   for each pass:
//     compute the row's values
//     for each of this work-item's steps along the columns:
//       load, compute, accumulate, and store the items' values
//     combine the lanes, then the team
//   store the row's values
//
// One axis, of the rows or the columns, is cut into chunks that fill a vector. `lane` holds each
// lane's coordinate on that axis, and `whole` says that they are neighbours and all in range. Only
// loads and stores branch on it, so tails and unaligned views share the vector arithmetic.

#include "codegen/generator.hpp"

#include "codegen/accumulator.hpp"
#include "codegen/passes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace claret::codegen {
namespace {

constexpr std::size_t ops_in_name = 4;

class Generator {
public:
  explicit Generator(const KernelSpec& spec)
      : spec_(spec), schedule_(spec.schedule), passes_(spec), library_(spec.target, spec.schedule),
        index_(library_.expand("X", {Type::Bool})) {}

  std::string program() {
    std::vector<std::vector<Accumulator>> accumulators;
    for (const Pass& pass : passes_.list) {
      auto& own = accumulators.emplace_back();
      for (const Id id : pass.reductions) own.emplace_back(out_, library_, spec_, id);
    }

    open_kernel();
    for (auto& own : accumulators) {
      for (Accumulator& accumulator : own) {
        if (schedule_.teams) accumulator.declare_scratch();
      }
    }
    open_row();
    for (std::size_t number = 0; number < passes_.list.size(); ++number) {
      const Pass& pass = passes_.list[number];
      compute(pass.row_values);
      if (pass.has_loop()) run_pass(pass, accumulators[number]);
    }
    store(passes_.row_stores, "active && member == 0");
    out_.close(schedule_.on_gpu() ? 1 : 2);

    return library_.program(out_.text());
  }

private:
  // The signature.

  void open_kernel() {
    std::string list;
    std::size_t line_start = 0;
    for (const Parameter& parameter : parameters_of(spec_)) {
      const std::string text = declaration(parameter);
      const bool wrap = list.empty() || list.size() - line_start + text.size() > 96;
      if (wrap) line_start = list.size();
      list += fmt::format("{}{}{}", list.empty() ? "" : ",", wrap ? "\n    " : " ", text);
    }
    out_.line("__attribute__((reqd_work_group_size({}, 1, 1)))", std::max(schedule_.group, 1));
    out_.open("kernel void {}({})", kernel_name(spec_), list);
  }

  std::string declaration(const Parameter& parameter) {
    const auto [role, id, axis] = parameter;
    switch (role) {
      case Role::Buffer:
        return fmt::format("global {}{}* b{}", spec_.buffers[id].written ? "" : "const ",
                           library_.expand("M", {spec_.buffers[id].type}), id);
      case Role::Fault: return "global long* fault";
      case Role::Constant:
        return fmt::format(
            "{} c{}", library_.expand("M", {core::computed_as(spec_.instructions[id].type)}), id);
      case Role::Offset: return fmt::format("{} o{}", index_, id);
      case Role::Stride: return fmt::format("{} s{}_{}", index_, id, axis);
      case Role::Extent: return fmt::format("{} n{}", index_, axis);
      case Role::Rows: return index_ + " rows";
      case Role::Steps: return index_ + " steps";
      case Role::PartSteps: return index_ + " part_steps";
      case Role::Span: return index_ + " span";
      case Role::TeamShift: return index_ + " team_shift";
      default: return index_ + " aligned";
    }
  }

  // Where a work-item is.

  void open_row() {
    if (schedule_.aligned) out_.line("const bool aligned = {};", *schedule_.aligned);
    out_.line("const {} chunks = (n{} + {}) / {};", index_, schedule_.vector_axis,
              schedule_.lanes - 1, schedule_.lanes);
    if (schedule_.teams) {
      join_team();
    } else if (schedule_.on_gpu()) {
      out_.line("const {} row = get_global_id(0);", index_);
      out_.line("if (row >= rows) return;");
    } else {
      out_.line("const {} first_row = get_global_id(0) * span;", index_);
      out_.line("const {} end_row = min(rows, first_row + span);", index_);
      out_.open("for ({} row = first_row; row < end_row; ++row)", index_);
    }
    locate("row", 0, schedule_.row_axes);
    if (schedule_.split) {
      out_.line("const {} begin = i0 * part_steps, end = min(steps, begin + part_steps);", index_);
    } else if (schedule_.column_axes > 0) {
      out_.line("const {} begin = 0, end = steps;", index_);
    }
    for (std::size_t id = 0; id < spec_.instructions.size(); ++id) {
      if (!passes_.is_kept[id]) continue;
      out_.line("{} v{}[{}];", library_.expand("T", type_of(id)), id, schedule_.resident_steps);
    }
  }

  /// Neighbouring work-items go along the vector axis, so that their accesses coalesce. A team
  /// past the last row must still reach the barriers: it repeats that row and stores nothing.
  void join_team() {
    out_.line("const uint self = get_local_id(0), team = 1u << team_shift;");
    out_.line("const uint teams = {}u >> team_shift;", schedule_.group);
    if (schedule_.lanes_are_columns()) {
      out_.line("const uint slot = self >> team_shift, member = self & (team - 1), pitch = 1;");
    } else {
      out_.line("const uint slot = self & (teams - 1), member = self / teams, pitch = teams;");
    }
    out_.line("const uint captain = self - member * pitch;");
    out_.line("const {} wanted = get_group_id(0) * teams + slot, row = min(wanted, rows - 1);",
              index_);
    out_.line("const bool active = wanted < rows;");
  }

  /// Splits a flat count into coordinates on the axes from `first` up to `last`.
  void locate(std::string flat, std::size_t first, std::size_t last) {
    for (std::size_t axis = last; axis-- > first;) {
      if (axis == first) {
        out_.line("const {} i{} = {};", index_, axis, flat);
        break;
      }
      const std::string count = axis == schedule_.vector_axis ? "chunks" : fmt::format("n{}", axis);
      out_.line("const {0} q{1} = {2} / {3}, i{1} = {2} - q{1} * {3};", index_, axis, flat, count);
      flat = fmt::format("q{}", axis);
    }
    if (schedule_.vector_axis >= first && schedule_.vector_axis < last) place_lanes();
  }

  /// Where a GPU cannot use aligned vector accesses, it spreads each work-item's lanes out, so
  /// that the scalar accesses of neighbouring work-items coalesce.
  void place_lanes() {
    const std::size_t axis = schedule_.vector_axis;
    const ValueType of{Type::Bool, schedule_.lanes};
    const std::string indices = library_.expand("X", of);
    std::string ramp = "0";
    for (int lane = 1; lane < schedule_.lanes; ++lane) ramp += fmt::format(", {}", lane);
    const bool gpu = schedule_.on_gpu();
    out_.line("const {} first = i{} * {};", index_, axis,
              gpu ? fmt::format("(aligned ? {} : 1)", schedule_.lanes)
                  : std::to_string(schedule_.lanes));
    out_.line("const bool whole = {}first + {} <= n{};", gpu ? "aligned && " : "", schedule_.lanes,
              axis);
    out_.line("const {0} reach = first + ({0})({1}){2};", indices, ramp,
              gpu ? " * (aligned ? 1 : chunks)" : "");
    out_.line("const {} live = reach < n{};", library_.expand("Y", of), axis);
    out_.line("const {0} lane = live ? reach : ({0})first;", indices);
  }

  /// The place of an access, with `along` as the coordinate on the vector axis.
  std::string place(Id id, std::string_view along) const {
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

  // A pass over the columns.

  void run_pass(const Pass& pass, std::vector<Accumulator>& accumulators) {
    const auto each = [&](void (Accumulator::*phase)()) {
      for (Accumulator& accumulator : accumulators) (accumulator.*phase)();
    };
    const bool in_blocks = std::ranges::any_of(accumulators, &Accumulator::is_compensated);
    const std::vector<Id> values = prefetch(pass.item_values);

    each(&Accumulator::start);
    if (in_blocks) {
      out_.open("for ({} block = {}; block < end; block += {} * {})", index_, first_step(),
                block_steps, step_stride());
      out_.line("const {} block_end = min(end, block + {} * {});", index_, block_steps,
                step_stride());
      each(&Accumulator::start_block);
    }
    open_steps(in_blocks ? "block" : first_step(), in_blocks ? "block_end" : "end");
    compute(values);
    for (std::size_t k = 0; k < accumulators.size(); ++k) {
      const Instruction& reduction = spec_.instructions[pass.reductions[k]];
      accumulators[k].add(value(reduction.operands[0]),
                          reduction.arity == 2 ? std::optional(value(reduction.operands[1]))
                                               : std::nullopt);
    }
    store(pass.item_stores, "active");
    out_.close();
    each(&Accumulator::end_block);
    if (in_blocks) out_.close();

    each(&Accumulator::fold_lanes);
    if (schedule_.teams && !accumulators.empty()) {
      each(&Accumulator::share);
      out_.line("barrier(CLK_LOCAL_MEM_FENCE);");
      each(&Accumulator::combine_shared);
      out_.line("barrier(CLK_LOCAL_MEM_FENCE);");
      each(&Accumulator::collect);
    }
    each(&Accumulator::finish);
  }

  const char* first_step() const { return schedule_.teams ? "begin + member" : "begin"; }
  const char* step_stride() const { return schedule_.teams ? "team" : "1"; }
  bool in_registers() const { return schedule_.on_gpu() && schedule_.resident_steps > 0; }

  void open_steps(std::string_view from, std::string_view to) {
    if (in_registers()) {
      out_.line("#pragma unroll");
      out_.open("for (uint k = 0; k < {}; ++k)", schedule_.resident_steps);
      out_.line("const {} step = {} + k * {};", index_, from, step_stride());
      out_.line("if (step >= {}) continue;", to);
    } else {
      out_.open("for ({} step = {}; step < {}; step += {})", index_, from, to, step_stride());
    }
    locate("step", schedule_.row_axes, schedule_.rank());
  }

  /// Issues the loads that stay in registers in a loop of their own, so that all are in flight
  /// before the first is used. Returns the other values.
  std::vector<Id> prefetch(const std::vector<Id>& values) {
    std::vector<Id> loads;
    std::vector<Id> others;
    for (const Id id : values) {
      const bool early =
          in_registers() && passes_.is_kept[id] && spec_.instructions[id].code == Code::Load;
      (early ? loads : others).push_back(id);
    }
    if (!loads.empty()) {
      open_steps(first_step(), "end");
      compute(loads);
      out_.close();
    }
    return others;
  }

  // Values.

  ValueType type_of(std::size_t id) const {
    return {spec_.instructions[id].type, passes_.is_vector[id] ? schedule_.lanes : 1};
  }

  Expression value(Id id) const {
    const char* const slot = schedule_.on_gpu() ? "[k]" : "[step]";
    return {fmt::format("v{}{}", id, passes_.is_kept[id] ? slot : ""), type_of(id)};
  }

  void compute(const std::vector<Id>& values) {
    const auto is_run = [&](Id id) {
      const Instruction& instruction = spec_.instructions[id];
      return instruction.code == Code::Load && spec_.accesses[instruction.access].unit;
    };
    std::vector<Id> runs;
    std::ranges::copy_if(values, std::back_inserter(runs), is_run);
    if (!runs.empty()) load_runs(runs);
    for (const Id id : values) {
      if (is_run(id)) continue;
      const std::string prefix =
          passes_.is_kept[id] ? "" : library_.expand("const T ", type_of(id));
      out_.line("{}{} = {};", prefix, value(id).text, formula(id));
    }
  }

  /// Loads of neighbouring items, all under one branch.
  void load_runs(const std::vector<Id>& loads) {
    for (const Id id : loads) {
      if (!passes_.is_kept[id]) out_.line("{} v{};", library_.expand("T", type_of(id)), id);
    }
    out_.open("if (whole)");
    for (const Id id : loads) {
      const Id access = spec_.instructions[id].access;
      out_.line("{} = {}(b{} + ({}));", value(id).text, library_.expand("load_T", type_of(id)),
                spec_.accesses[access].buffer, place(access, "first"));
    }
    out_.otherwise();
    for (const Id id : loads) out_.line("{} = {};", value(id).text, formula(id));
    out_.close();
  }

  std::string formula(Id id) {
    const Instruction& instruction = spec_.instructions[id];
    const ValueType of = type_of(id);
    std::vector<Expression> operands;
    for (const Id input : instruction.inputs()) operands.push_back(value(input));
    const auto spell = [&](std::string_view form, const std::vector<std::string>& parts) {
      return library_.expand(form, of, parts);
    };
    const auto read = [&](const std::string& further) {
      return spell("read_T(a, b)", {fmt::format("b{}", spec_.accesses[instruction.access].buffer),
                                    place(instruction.access, "lane") + further});
    };
    switch (instruction.code) {
      case Code::Constant:
        return spell(core::is_complex(of.type) ? "make_T(a.x, a.y)" : "a",
                     {fmt::format("c{}", id)});
      case Code::Position: return spell("convert_T(a)", {place(instruction.access, "lane")});
      case Code::Load: return read("");
      case Code::Gather:
        return read(spell(" + convert_X(a)", {widen(library_, operands[0], of.lanes).text}));
      case Code::Winner: return operands[0].text + "_at";
      default:
        return instruction.op == core::Op::cast ? cast(library_, operands[0], of.type).text
                                                : apply(library_, instruction.op, operands).text;
    }
  }

  /// `condition` picks the members of a team that store.
  void store(const std::vector<Store>& stores, std::string_view condition) {
    if (stores.empty()) return;
    if (schedule_.teams) out_.open("if ({})", condition);
    std::vector<Store> runs;
    for (const Store& store : stores) {
      if (spec_.accesses[store.access].unit) {
        runs.push_back(store);
      } else {
        store_lanes(store);
      }
    }
    if (!runs.empty()) {
      out_.open("if (whole)");
      for (const Store& run : runs) {
        const Expression vector = widen(library_, value(run.value), schedule_.lanes);
        out_.line("{}(b{} + ({}), {});", library_.expand("store_T", vector.of),
                  spec_.accesses[run.access].buffer, place(run.access, "first"), vector.text);
      }
      out_.otherwise();
      for (const Store& run : runs) store_lanes(run);
      out_.close();
    }
    if (schedule_.teams) out_.close();
  }

  void store_lanes(const Store& store) {
    const Access& access = spec_.accesses[store.access];
    const bool is_vector = access.moves_along(schedule_.vector_axis);
    const Expression item = widen(library_, value(store.value), is_vector ? schedule_.lanes : 1);
    out_.line("{}(b{}, {}, {}, {});", library_.expand("write_T", item.of), access.buffer,
              place(store.access, "lane"), is_vector ? "live" : "1", item.text);
  }

  const KernelSpec& spec_;
  const Schedule& schedule_;
  Passes passes_;
  Library library_;
  Writer out_;
  /// The type of indices. It is unsigned: negative strides wrap, and the sums come out right.
  std::string index_;
};

} // namespace

std::string kernel_name(const KernelSpec& spec) {
  std::vector<std::string_view> ops;
  for (const Instruction& instruction : spec.instructions) {
    if (instruction.code != Code::Apply && instruction.code != Code::Reduce) continue;
    const std::string_view name = core::info(instruction.op).name;
    if (ops.size() < ops_in_name && std::ranges::count(ops, name) == 0) ops.push_back(name);
  }
  if (ops.empty()) ops.emplace_back("copy");
  return fmt::format("{}_{}", spec.schedule.column_axes > 0 ? "reduce" : "map",
                     fmt::join(ops, "_"));
}

std::string generate(const KernelSpec& spec) {
  return Generator(spec).program();
}

} // namespace claret::codegen
