#include "stages/body.hpp"

#include "codegen/numbers.hpp"
#include "core/error.hpp"
#include "stages/forms.hpp"

#include <fmt/ranges.h>

namespace claret::stages {

using codegen::Code;
using codegen::Instruction;
using codegen::ValueType;

std::string plus(std::string_view text, std::int64_t number) {
  if (number == 0) return std::string(text);
  return fmt::format("{} {} {}", text, number < 0 ? '-' : '+', std::abs(number));
}

/// With &&, a compiler would make branches, and move work behind them.
std::string is_within(const Region& inner, const Region& outer) {
  std::vector<std::string> tests;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    if (inner.first[axis] > outer.first[axis])
      tests.push_back(fmt::format("({} >= {})", axis_names[axis], inner.first[axis]));
    if (inner.end[axis] < outer.end[axis])
      tests.push_back(fmt::format("({} < {})", axis_names[axis], inner.end[axis]));
  }
  return fmt::format("{}", fmt::join(tests, " & "));
}

// A stage's arithmetic.

std::vector<Expression> Body::write() {
  write_box(0, stage_.instructions.size());
  std::vector<Expression> results;
  results.reserve(stage_.results.size());
  for (const Result& result : stage_.results)
    results.push_back(codegen::widen(library_, values_[result.value], lanes_));
  return results;
}

/// Writes the instructions of one box that come before `end`.
void Body::write_box(Id box, std::size_t end) {
  for (std::size_t id = 0; id < end; ++id) {
    const Instruction& instruction = stage_.instructions[id];
    if (instruction.box != box) continue;
    if (instruction.code == Code::Select) {
      id = write_selects(id) - 1;
    } else if (instruction.code == Code::Constant) {
      values_[id] = {fmt::format("c{}", instruction.which), {instruction.type}};
    } else {
      declare(id, formula(instruction));
    }
  }
}

/// Neighbouring selects of one box share a block, unless that would be empty. Returns where they
/// end.
std::size_t Body::write_selects(std::size_t first) {
  const Instruction& head = stage_.instructions[first];
  const auto operand = [&](std::size_t id, std::size_t k) {
    return codegen::widen(library_, values_[stage_.instructions[id].operands[k]], lanes_);
  };
  const std::string within = is_within(stage_.boxes[head.which], stage_.boxes[head.box]);
  if (std::ranges::count(stage_.instructions, head.which, &Instruction::box) == 0) {
    const Expression outside = operand(first, 1);
    declare(first, {fmt::format("({}) ? {} : {}", within, operand(first, 0).text, outside.text),
                    outside.of});
    return first + 1;
  }
  std::size_t end = first;
  for (; end < stage_.instructions.size(); ++end) {
    const Instruction& select = stage_.instructions[end];
    if (select.code != Code::Select || select.which != head.which) break;
    declare(end, operand(end, 1));
  }
  out_.open("if ({})", within);
  write_box(head.which, first);
  for (std::size_t id = first; id < end; ++id) out_.line("v{} = {};", id, operand(id, 0).text);
  out_.close();
  return end;
}

Expression Body::formula(const Instruction& instruction) {
  if (instruction.code == Code::Apply) {
    std::vector<Expression> operands;
    for (const Id input : instruction.inputs()) operands.push_back(values_[input]);
    const Expression result = instruction.op == core::Op::cast
                                  ? codegen::cast(library_, operands[0], instruction.type)
                                  : codegen::apply(library_, instruction.op, operands);
    return {result.text, {instruction.type, result.of.lanes}};
  }
  const Tap& tap = stage_.taps[instruction.access];
  const std::int64_t step = tap.strides[axes - 1];
  const ValueType of{instruction.type, tap.field || step != 0 ? lanes_ : 1};
  if (tap.field) {
    const std::string item = read_field_(tap, {pass_.fields[*tap.field].type, lanes_});
    return {!tap.part ? item : item + (tap.part == 0 ? ".re" : ".im"), of};
  }

  const std::string place = place_of(pass_, tap);
  if (instruction.code == Code::Position) {
    const char* const form =
        of.lanes == 1 ? "convert_T((X)(a))" : "convert_T((X)(a) + (X)(b) * (X)(EACH(#LANE)))";
    return {library_.expand(form, of, std::vector{place, std::to_string(step)}), of};
  }
  const std::string pointer = fmt::format("{} + ({})", name_of_input(tap.buffer, of.type), place);
  if (of.lanes == 1 || step == 1) return {load_from(library_, pointer, of), of};
  return {library_.expand("load_apart_T(a, b)", of, std::vector{pointer, std::to_string(step)}),
          of};
}

void Body::declare(std::size_t id, const Expression& value) {
  values_[id] = {fmt::format("v{}", id), value.of};
  out_.line("{} v{} = {};", library_.expand("T", value.of), id, value.text);
}

/// A GPU's sum wraps at 32 bits and comes out right. A CPU's loop is quicker with one that cannot.
std::string place_of(const Pass& pass, const Tap& walk) {
  const auto literal = [&](std::int64_t number) {
    return !pass.on_gpu ? fmt::format("{}L", number)
                        : fmt::format("{}u", static_cast<std::uint32_t>(number));
  };
  std::string text = literal(walk.offset);
  for (std::size_t axis = 0; axis < axes; ++axis) {
    if (walk.strides[axis] != 0)
      text += fmt::format(" + {} * {}", axis_names[axis], literal(walk.strides[axis]));
  }
  return text;
}

std::string load_from(Library& library, const std::string& pointer, ValueType of) {
  return library.expand(of.lanes > 1 ? "load_T(a)" : "read_T(a, 0)", of, {&pointer, 1});
}

std::string store_to(Library& library, const std::string& pointer, const Expression& value) {
  return library.expand(value.of.lanes > 1 ? "store_T(a, b);" : "write_T(a, 0, 1, b);", value.of,
                        std::vector{pointer, value.text});
}

// The kernel's outline.

/// A buffer is an input twice if it is read as two types.
std::string name_of_input(Id buffer, Type type) {
  return fmt::format("in{}_{}", buffer, type);
}

std::string constant_named(Library& library, const Pass& pass, Id constant) {
  const Type type = pass.constants[constant].type;
  const std::string field = fmt::format("numbers.c{}", constant);
  return library.expand(core::is_complex(type) ? "make_T(a[0], a[1])" : "a", {type}, {&field, 1});
}

namespace {

void define_constants(Writer& out, Library& library, const Pass& pass) {
  std::int64_t padding = pass.constant_bytes();
  out.open("struct __attribute__((aligned({}))) kernel_numbers", codegen::numbers_alignment);
  for (const Id id : pass.constant_order()) {
    const Type type = pass.constants[id].type;
    out.line("{} c{}{};", library.expand("S", {type}), id, core::is_complex(type) ? "[2]" : "");
    padding -= constant_size(type);
  }
  if (padding > 0) out.line("uchar padding[{}];", padding);
  out.close(";");
}

} // namespace

void open_kernel(Writer& out, Library& library, const Pass& pass) {
  std::vector<std::string> parameters;
  for (const Port& input : pass.inputs) {
    parameters.push_back(fmt::format("global const {}* restrict {}",
                                     library.expand("M", {input.type}),
                                     name_of_input(input.buffer, input.type)));
  }
  for (std::size_t k = 0; k < pass.outputs.size(); ++k) {
    parameters.push_back(
        fmt::format("global {}* restrict out{}", library.expand("M", {pass.outputs[k].type}), k));
  }
  if (!pass.on_gpu) parameters.emplace_back("global uchar* memory");
  if (pass.constant_bytes() > 0) {
    define_constants(out, library, pass);
    parameters.emplace_back("struct kernel_numbers numbers");
  }
  out.line("__attribute__((reqd_work_group_size({}, 1, 1)))", pass.group_size);
  out.open("kernel void {}({})", pass_kernel_name, fmt::join(parameters, ", "));
}

void locate_tile(Writer& out, const Pass& pass) {
  std::int64_t pitch = pass.tiles();
  for (std::size_t axis = 0; axis < axes; ++axis) {
    pitch /= pass.tiles_along(axis);
    out.line("const int {0}0 = tile / {1} % {2} * {3}, {0}1 = min({0}0 + {3}, {4});",
             axis_names[axis], pitch, pass.tiles_along(axis), pass.tile[axis], pass.grid[axis]);
  }
}

void declare_coordinate(Writer& out, const Pass& pass, std::size_t axis, std::string_view counted) {
  const char name = axis_names[axis];
  if (!pass.is_periodic[axis] || !pass.is_cut(axis))
    return out.line("const int v{0} = {1}, {0} = v{0};", name, counted);
  // No halo is wider than the grid. Further out than that, a coordinate is left outside all boxes.
  out.line("const int v{0} = {1}, {0} = v{0} < 0 ? v{0} + {2} : v{0} >= {2} ? v{0} - {2} : v{0};",
           name, counted, pass.grid[axis]);
}

std::string slot_of(std::string_view counter, std::int64_t age, std::int64_t planes) {
  return fmt::format("(int)(({} + {}u) % {}u)", counter, planes - age, planes);
}

} // namespace claret::stages
