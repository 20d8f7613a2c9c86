#include "codegen/accumulator.hpp"

namespace claret::codegen {

using core::Op;

Accumulator::Accumulator(Writer& out, Library& library, const KernelSpec& spec, Id id)
    : out_(out), library_(library), schedule_(spec.schedule), id_(id),
      op_(spec.instructions[id].op), type_(spec.instructions[id].type),
      position_type_(core::finds_position(op_)
                         ? std::optional(spec.instructions[spec.instructions[id].operands[1]].type)
                         : std::nullopt),
      compensated_(is_compensated(spec.instructions[id], schedule_)),
      total_(named(fmt::format("total{}", id), schedule_.lanes, schedule_.band > 0 ? "[w]" : "")),
      carry_(named(fmt::format("carry{}", id), schedule_.lanes, schedule_.band > 0 ? "[w]" : "")) {
  const Id which = spec.instructions[id].which;
  if (op_ == Op::user) user_.emplace(library, *spec.snippets[which], which);
}

void Accumulator::declare_arrays() {
  if (schedule_.teams) declare("local ", scratch(std::to_string(schedule_.group)));
  if (schedule_.band == 0) return;
  const std::string length = fmt::format("[{}]", schedule_.band);
  declare("", named(fmt::format("total{}", id_), schedule_.lanes, length));
  if (compensated_) declare("", named(fmt::format("carry{}", id_), schedule_.lanes, length));
}

void Accumulator::start() {
  const auto set = schedule_.band > 0 ? &Accumulator::assign : &Accumulator::define;
  (this->*set)(total_, nothing(schedule_.lanes));
  if (compensated_) (this->*set)(carry_, nothing(schedule_.lanes));
}

void Accumulator::start_block() {
  if (!compensated_) return;
  define(named(fmt::format("block{}", id_), schedule_.lanes), nothing(schedule_.lanes));
}

void Accumulator::add(const Expression& item, const std::optional<Expression>& position) {
  const Partial term = named(fmt::format("term{}", id_), schedule_.lanes);
  Partial source{widen(library_, item, schedule_.lanes), std::nullopt};
  if (position) source.position = widen(library_, *position, schedule_.lanes);
  define(term, source);
  // Lanes past the end repeat the first, which sums and their like would notice.
  if (schedule_.lanes_are_columns() && core::counts_repeats(op_)) {
    const ValueType flags{Type::Bool, schedule_.lanes};
    const Expression live{library_.expand("convert_T(live)", flags), flags};
    out_.line("if (!whole) {} = {};", term.value.text,
              apply(library_, Op::where, {live, term.value, nothing(schedule_.lanes).value}).text);
  }
  combine(compensated_ ? named(fmt::format("block{}", id_), schedule_.lanes) : total_, term);
}

void Accumulator::end_block() {
  if (!compensated_) return;
  out_.line("{}(&{}, &{}, block{});", library_.expand("accumulate_T", total_.value.of),
            total_.value.text, carry_.value.text, id_);
}

void Accumulator::fold_lanes() {
  const auto half = [&](bool high) {
    Partial part{half_of(library_, total_.value, high), std::nullopt};
    if (total_.position) part.position = half_of(library_, *total_.position, high);
    return part;
  };
  while (schedule_.lanes_are_columns() && total_.value.of.lanes > 1) {
    const int lanes = total_.value.of.lanes / 2;
    const Partial folded = named(fmt::format("total{}_{}", id_, lanes), lanes);
    define(folded, half(false));
    combine(folded, half(true));
    total_ = folded;
  }
}

void Accumulator::share() {
  assign(scratch("self"), total_);
}

void Accumulator::combine_shared() {
  out_.open("if (member < {})", team_leaders);
  out_.open("for (uint other = member + {0}; other < team; other += {0})", team_leaders);
  combine(total_, scratch("captain + other * pitch"));
  out_.close();
  share();
  out_.close();
}

void Accumulator::collect() {
  assign(total_, scratch("captain"));
  out_.open("for (uint other = 1; other < min(team, {}u); ++other)", team_leaders);
  combine(total_, scratch("captain + other * pitch"));
  out_.close();
}

void Accumulator::combine_warp() {
  out_.line("#pragma unroll");
  out_.open("for (uint distance = 1; distance < {}; distance *= 2)", warp);
  out_.line("if (distance < pitch || distance >= team * pitch) continue;");
  const Partial other = named("other", total_.value.of.lanes);
  define(other, shuffled("self ^ distance"));
  combine(total_, other);
  out_.close();
}

/// The members within a warp take the warps in turn, each from a bank of its own.
void Accumulator::collect_warps() {
  assign(total_, nothing(total_.value.of.lanes));
  out_.open("for (uint near = max({}u / pitch, 1u), other = (member & (near - 1)) * (near + 1); "
            "other < team; other += near * near)",
            warp);
  combine(total_, scratch("captain + other * pitch"));
  out_.close();
}

/// Members combine in different orders, which could leave them zeros of different signs.
void Accumulator::follow_captain() {
  assign(total_, shuffled("captain"));
}

void Accumulator::finish() {
  define(named(fmt::format("v{}", id_), total_.value.of.lanes), total_);
}

Accumulator::Partial Accumulator::nothing(int lanes) {
  Partial partial{user_ ? user_->neutral(lanes) : neutral(library_, op_, {type_, lanes}),
                  std::nullopt};
  if (position_type_) partial.position = neutral(library_, Op::minimum, {*position_type_, lanes});
  return partial;
}

Expression Accumulator::joined(const Expression& a, const Expression& b) {
  return user_ ? user_->combine(a, b) : join(library_, op_, a, b);
}

Accumulator::Partial Accumulator::shuffled(const char* source) {
  const auto read = [&](const Expression& own) {
    return Expression{
        fmt::format("{}({}, {})", library_.expand("shuffle_T", own.of), own.text, source), own.of};
  };
  return {read(total_.value),
          total_.position ? std::optional(read(*total_.position)) : std::nullopt};
}

Accumulator::Partial Accumulator::named(const std::string& name, int lanes,
                                        const std::string& subscript) const {
  Partial partial{{name + subscript, {type_, lanes}}, std::nullopt};
  if (position_type_) partial.position = {name + "_at" + subscript, {*position_type_, lanes}};
  return partial;
}

Accumulator::Partial Accumulator::scratch(const std::string& index) const {
  return named(fmt::format("shared{}", id_), schedule_.lanes_are_columns() ? 1 : schedule_.lanes,
               "[" + index + "]");
}

void Accumulator::declare(const char* space, const Partial& array) {
  out_.line("{}{} {};", space, library_.expand("T", array.value.of), array.value.text);
  if (array.position) {
    out_.line("{}{} {};", space, library_.expand("T", array.position->of), array.position->text);
  }
}

void Accumulator::define(const Partial& target, const Partial& source) {
  const auto write = [&](const Expression& variable, const Expression& value) {
    out_.line("{} {} = {};", library_.expand("T", variable.of), variable.text, value.text);
  };
  write(target.value, source.value);
  if (target.position && source.position) write(*target.position, *source.position);
}

void Accumulator::assign(const Partial& target, const Partial& source) {
  out_.line("{} = {};", target.value.text, source.value.text);
  if (target.position && source.position) {
    out_.line("{} = {};", target.position->text, source.position->text);
  }
}

void Accumulator::combine(const Partial& target, const Partial& source) {
  if (!target.position || !source.position) {
    assign(target, {joined(target.value, source.value), std::nullopt});
    return;
  }
  // Ties go to the earlier position, so the order in which partial results meet does not matter.
  const Expression wins{"wins", {Type::Bool, target.value.of.lanes}};
  const std::string flags = library_.expand("T", wins.of);
  out_.open("/* {} */", core::info(op_).name);
  out_.line("const {} better = {};", flags,
            apply(library_, op_, {source.value, target.value}).text);
  out_.line("const {} worse = {};", flags, apply(library_, op_, {target.value, source.value}).text);
  out_.line("const {} earlier = {};", flags,
            apply(library_, Op::less, {*source.position, *target.position}).text);
  out_.line("const {} wins = better | (earlier & ~worse);", flags);
  assign(target, {apply(library_, Op::where, {wins, source.value, target.value}),
                  apply(library_, Op::where, {wins, *source.position, *target.position})});
  out_.close();
}

} // namespace claret::codegen
