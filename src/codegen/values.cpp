#include "codegen/values.hpp"

#include "codegen/signature.hpp"
#include "codegen/snippets.hpp"

#include <algorithm>

namespace claret::codegen {
namespace {

constexpr std::size_t most_inlined_reads = 32;
constexpr std::int64_t masked_bytes = 64;
constexpr int most_chunks_of_short_row = 16;
constexpr int chunks_ahead = 12;

} // namespace

ValueType Values::type_of(Id id) const {
  return {spec_.instructions[id].type, passes_.is_vector[id] ? schedule_.lanes : 1};
}

void Values::declare_array(Id id, int length) {
  out_.line("{} v{}[{}];", library_.expand("T", type_of(id)), id, length);
}

Expression Values::value(Id id) const {
  const char* const slot = schedule_.on_gpu() ? "[k]" : "[step]";
  return {fmt::format("v{}{}", id, is_array[id] ? slot : ""), type_of(id)};
}

std::vector<Expression> Values::operands_of(const Instruction& instruction) const {
  std::vector<Expression> operands;
  for (const Id input : instruction.inputs()) {
    if (spec_.instructions[input].code == Code::Bundle) {
      std::ranges::move(operands_of(spec_.instructions[input]), std::back_inserter(operands));
    } else {
      operands.push_back(value(input));
    }
  }
  return operands;
}

UserCode Values::user_code(const Instruction& call) {
  return {library_, *spec_.snippets[call.which], first_snippet_ + call.which};
}

bool Values::loads_vector(Id id) const {
  return spec_.instructions[id].code == Code::Load && type_of(id).lanes > 1;
}

/// Whether the partial vectors of an access can be masked, as a register of AVX-512 is.
bool Values::is_maskable(const Access& access, Type type) const {
  return spec_.target.cpu && !schedule_.on_gpu() && !schedule_.wide && access.unit &&
         (type == Type::Float32 || type == Type::Float64) &&
         core::size_of(type) * schedule_.lanes == masked_bytes;
}

void Values::compute(const std::vector<Id>& values) {
  std::vector<Id> loads;
  for (const Id id : values) {
    if (!loads_vector(id)) continue;
    loads.push_back(id);
    if (!is_array[id]) out_.line("{} v{};", library_.expand("T", type_of(id)), id);
  }
  if (!loads.empty()) {
    out_.open("if ({})", coordinates_.whole());
    load(loads, true);
    out_.otherwise();
    load(loads, false);
    out_.close();
  }
  for (const Id id : values) {
    const Instruction& instruction = spec_.instructions[id];
    if (instruction.code == Code::Call) {
      out_.line("{}", user_code(instruction).call(value(id).text, operands_of(instruction)));
    }
    if (instruction.code == Code::Select) {
      select(id);
      continue;
    }
    if (loads_vector(id) || !instruction.is_value()) continue;
    // No value is const. Clang follows the initialisers of const variables through both arms of
    // each ?:, which takes exponential time on a chain of them.
    const std::string prefix = is_array[id] ? "" : library_.expand("T ", type_of(id));
    out_.line("{}{} = {};", prefix, value(id).text, formula(id));
  }
}

void Values::load(const std::vector<Id>& loads, bool whole) {
  for (const Id id : loads) {
    out_.line("{} = {};", value(id).text,
              whole && loads_vector(id) ? whole_vector(id) : formula(id));
    if (whole && schedule_.band > 0 && spec_.target.cpu) look_ahead(id);
  }
}

/// A band reads too many short runs for a prefetcher to follow. So it asks for a vector further
/// along a long row, or else for the same one of the next burst.
void Values::look_ahead(Id load) {
  const Id number = spec_.instructions[load].access;
  const Access& access = spec_.accesses[number];
  const std::size_t axis = schedule_.rank() - 1;
  if (!access.unit || !access.moves_along(axis)) return;
  const std::string pointer =
      fmt::format("{} + (chunks > {} ? {} : ({})s{}_{} * {})", pointer_to(number, "first"),
                  most_chunks_of_short_row, chunks_ahead * schedule_.lanes,
                  library_.expand("Y", {Type::Bool}), number, axis, schedule_.burst);
  out_.line("{};", library_.expand("look_ahead_T(a)", type_of(load), {&pointer, 1}));
}

std::string Values::pointer_to(Id access, std::string_view along) const {
  return fmt::format("b{} + ({})", spec_.accesses[access].buffer,
                     coordinates_.place(access, along));
}

std::string Values::whole_vector(Id id) {
  const Id number = spec_.instructions[id].access;
  const Access& access = spec_.accesses[number];
  const std::vector parts{
      pointer_to(number, "first"),
      fmt::format("({})s{}_{}", library_.expand("Y", {Type::Bool}), number, schedule_.vector_axis)};
  return library_.expand(access.unit ? "load_T(a)" : "load_apart_T(a, b)", type_of(id), parts);
}

std::string Values::formula(Id id) {
  const Instruction& instruction = spec_.instructions[id];
  const ValueType of = type_of(id);
  const std::vector<Expression> operands = operands_of(instruction);
  const auto spell = [&](std::string_view form, const std::vector<std::string>& parts) {
    return library_.expand(form, of, parts);
  };
  const auto read = [&](std::string_view form, const std::string& further) {
    return spell(form, {fmt::format("b{}", spec_.accesses[instruction.access].buffer),
                        coordinates_.place(instruction.access, coordinates_.lane()) + further});
  };
  switch (instruction.code) {
    case Code::Constant:
      return spell(core::is_complex(of.type) ? "make_T(a[0], a[1])" : "a",
                   {number_named(spec_, fmt::format("c{}", id))});
    case Code::Input: return "input";
    case Code::Position:
      return spell("convert_T(a)", {coordinates_.place(instruction.access, coordinates_.lane())});
    case Code::Load:
      if (loads_vector(id) && is_maskable(spec_.accesses[instruction.access], of.type)) {
        const std::string lane = coordinates_.lane();
        return spell("read_run_T(a, b, first)",
                     {pointer_to(instruction.access, lane + ".s0"), lane});
      }
      // Only the ends of rows are read lane by lane, so a long kernel need not repeat the code for
      // that.
      return read(loads_vector(id) && spec_.target.cpu && spec_.accesses.size() > most_inlined_reads
                      ? "read_rarely_T(a, b)"
                      : "read_T(a, b)",
                  "");
    case Code::Gather:
      return read("gather_T(a, b)",
                  spell(" + convert_X(a)", {widen(library_, operands[0], of.lanes).text}));
    case Code::Winner: return operands[0].text + "_at";
    case Code::Result:
      return user_code(spec_.instructions[instruction.operands[0]])
          .result(operands[0].text, instruction.which, of.lanes)
          .text;
    default:
      return instruction.op == core::Op::cast ? cast(library_, operands[0], of.type).text
                                              : apply(library_, instruction.op, operands).text;
  }
}

/// Starts from the value outside the box, and replaces it in a block that runs only if some lane is
/// inside.
void Values::select(Id id) {
  const Instruction& instruction = spec_.instructions[id];
  const Expression result = value(id);
  const auto operand = [&](std::size_t k) {
    return widen(library_, value(instruction.operands[k]), result.of.lanes).text;
  };
  out_.line("{}{} = {};", is_array[id] ? "" : library_.expand("T ", result.of), result.text,
            operand(1));
  std::vector<Id> inside;
  for (Id other = 0; other < id; ++other) {
    if (spec_.instructions[other].box == instruction.which) inside.push_back(other);
  }
  const std::optional<std::string> mask = coordinates_.open_box(instruction.which);
  compute(inside);
  if (mask) {
    const char* const form =
        core::is_complex(result.of.type) ? "choose_T(convert_I(a), b, c)" : "convert_I(a) ? b : c";
    out_.line("{} = {};", result.text,
              library_.expand(form, result.of, std::vector{*mask, operand(0), result.text}));
  } else {
    out_.line("{} = {};", result.text, operand(0));
  }
  coordinates_.close_box();
}

void Values::store(const std::vector<Store>& stores, std::string_view condition) {
  if (stores.empty()) return;
  if (schedule_.teams) out_.open("if ({})", condition);
  std::vector<Store> runs;
  for (const Store& store : stores) {
    if (spec_.accesses[store.access].unit && schedule_.lanes > 1) {
      runs.push_back(store);
    } else {
      store_lanes(store);
    }
  }
  if (!runs.empty()) {
    out_.open("if (whole)");
    for (const Store& run : runs) {
      const Expression vector = widen(library_, value(run.value), schedule_.lanes);
      out_.line("{}({}, {});", library_.expand("store_T", vector.of),
                pointer_to(run.access, "first"), vector.text);
    }
    out_.otherwise();
    for (const Store& run : runs) store_lanes(run);
    out_.close();
  }
  if (schedule_.teams) out_.close();
}

void Values::store_lanes(const Store& store) {
  const Access& access = spec_.accesses[store.access];
  const bool is_vector = access.moves_along(schedule_.vector_axis);
  const Expression item = widen(library_, value(store.value), is_vector ? schedule_.lanes : 1);
  if (is_maskable(access, item.of.type)) {
    return out_.line("{}({}, live, {});", library_.expand("write_run_T", item.of),
                     pointer_to(store.access, "first"), item.text);
  }
  out_.line("{}(b{}, {}, {}, {});", library_.expand("write_T", item.of), access.buffer,
            coordinates_.place(store.access, "lane"), is_vector ? "live" : "1", item.text);
}

} // namespace claret::codegen
