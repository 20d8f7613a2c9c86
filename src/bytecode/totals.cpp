#include "bytecode/totals.hpp"

#include <algorithm>
#include <cmath>

namespace claret::bytecode {
namespace {

using core::Identity;
using core::Op;

constexpr int all_bits = 0xFFFF;

std::int64_t integer_neutral(Op op, Type type) {
  const std::uint64_t ones = type == Type::Bool ? 1 : UINT64_MAX >> (64 - 8 * core::size_of(type));
  const bool is_signed = core::kind_of(type) == Kind::Signed;
  const auto highest = static_cast<std::int64_t>(is_signed ? ones >> 1 : ones);
  const Identity identity = core::identity_of(op).value();
  if (identity == Identity::AllBits) return is_signed ? -1 : highest;
  if (identity == Identity::Highest || op == Op::fmin) return highest;
  if (identity >= Identity::Lowest) return is_signed ? ~highest : 0;
  return identity == Identity::One ? 1 : 0;
}

double real_neutral(Op op, bool is_imaginary) {
  switch (core::identity_of(op).value()) {
    case Identity::One: return is_imaginary ? 0 : 1;
    case Identity::Lowest: return -HUGE_VAL;
    case Identity::Highest: return HUGE_VAL;
    case Identity::NaN: return NAN;
    default: return 0;
  }
}

Value neutral(Emitter& out, Op op, Type type, int cells) {
  Value value = out.make(type, cells);
  for (std::size_t k = 0; k < value.part_count(); ++k) {
    out.fill(value.part(k), core::is_inexact(type) ? cell_bits(real_neutral(op, k == 1), type)
                                                   : integer_neutral(op, type));
  }
  return value;
}

/// Calls `function` for each real part of two partial results.
template <class Function>
void for_parts(const Partial& a, const Partial& b, const Function& function) {
  for (std::size_t k = 0; k < a.value.part_count(); ++k) function(a.value.part(k), b.value.part(k));
  if (a.position && b.position) function(*a.position, *b.position);
}

Partial cell_of(const Partial& all, int k) {
  return {all.value.cell(k), all.position ? std::optional(all.position->cell(k)) : std::nullopt};
}

std::uint16_t field_of(int number) {
  return static_cast<std::uint16_t>(number);
}

bool is_narrow(const Value& part) {
  return core::computed_as(part.type) == Type::Float32;
}

bool joins_in_several_steps(const codegen::Instruction& reduction) {
  return core::finds_position(reduction.op) ||
         (reduction.type == Type::Float16 && !codegen::has_own_join(reduction.op, reduction.type));
}

} // namespace

/// A total that takes several instructions to update cannot serve two chunks of a tile. Positions
/// can be found in any order, so there a few chunks each get their own.
int most_chunks(const codegen::Instruction& reduction) {
  if (core::finds_position(reduction.op)) return 4;
  return joins_in_several_steps(reduction) ? 1 : 1 << length_bits;
}

Totals::Totals(Emitter& out, const codegen::KernelSpec& spec, codegen::Id id, int pieces, int depth,
               bool is_compensated)
    : out_(out), spec_(spec), reduction_(spec.instructions[id]),
      cells_(!spec.schedule.lanes_are_columns()    ? depth
             : core::finds_position(reduction_.op) ? std::max(pieces, depth)
                                                   : pieces),
      neutral_(nothing(1)), total_(nothing(cells_)) {
  if (!is_compensated) return;
  carry_ = nothing(cells_).value;
  block_ = nothing(cells_).value;
}

void Totals::add(Partial item) {
  if (spec_.schedule.lanes_are_columns()) {
    const auto pad = [&](Value& value, const Value& neutral) {
      const Value padded = out_.make(value.type);
      out_.choose(padded, std::exchange(value, padded), neutral, true);
    };
    pad(item.value, neutral_.value);
    if (item.position && neutral_.position) pad(*item.position, *neutral_.position);
  }
  const Partial target = block_ ? Partial{*block_, std::nullopt} : total_;
  if (!joins_in_several_steps(reduction_))
    return out_.fold_into(target.value, reduction_.op, item.value);
  for_parts(target, joined(target, item),
            [&](const Value& to, const Value& from) { out_.copy(to, from); });
}

void Totals::end_block() {
  if (!block_ || !carry_) return;
  if (spec_.schedule.lanes_are_columns()) {
    for (int k = 0; k < cells_; ++k)
      out_.accumulate(total_.value.cell(k), carry_->cell(k), block_->cell(k));
  } else {
    out_.accumulate(total_.value, *carry_, *block_);
  }
  out_.fill(*block_, 0);
}

Partial Totals::finish(int lanes, int team, bool is_for_all) {
  Partial total = fold_lanes(lanes);
  total.value = out_.wrap(total.value, total.value.type);
  if (team == 1) return total;
  if (!spec_.target.ptx) return join_leaders(total, team);
  total = join_warps(total, team);
  return is_for_all ? of_member(total, 0, 1, 0) : total;
}

Partial Totals::nothing(int cells) {
  Partial partial{neutral(out_, reduction_.op, reduction_.type, cells), std::nullopt};
  if (core::finds_position(reduction_.op))
    partial.position =
        neutral(out_, Op::minimum, spec_.instructions[reduction_.operands[1]].type, cells);
  return partial;
}

Partial Totals::joined(const Partial& a, const Partial& b) {
  const Op op = reduction_.op;
  if (!a.position || !b.position) return {out_.join(op, a.value, b.value), std::nullopt};
  // Ties go to the earlier position.
  const Value is_earlier = out_.apply(Op::less, {*b.position, *a.position});
  const Value wins_tie = out_.apply(Op::less, {out_.apply(op, {a.value, b.value}), is_earlier});
  const Value wins = out_.apply(Op::logical_or, {out_.apply(op, {b.value, a.value}), wins_tie});
  return {out_.where(wins, b.value, a.value), out_.where(wins, *b.position, *a.position)};
}

Partial Totals::of_lane(const Partial& own, int kept, int flipped) {
  Partial other{out_.make(own.value.type), std::nullopt};
  if (own.position) other.position = out_.make(own.position->type);
  for_parts(other, own, [&](const Value& to, const Value& from) {
    out_.emit(Control::Shuffle,
              {from.parts[0].field, field_of(kept), field_of(flipped), 0, is_narrow(from)},
              to.parts[0]);
  });
  return other;
}

Partial Totals::of_member(const Partial& own, int kept, int factor, int flipped) {
  // Only a product can name a member that is not there.
  Partial other = factor > 1 ? nothing(1) : Partial{out_.make(own.value.type), std::nullopt};
  if (own.position && !other.position) other.position = out_.make(own.position->type);
  for_parts(other, own, [&](const Value& to, const Value& from) {
    out_.emit(
        Control::Exchange,
        {from.parts[0].field, field_of(kept), field_of(factor), field_of(flipped), is_narrow(from)},
        to.parts[0]);
  });
  return other;
}

Partial Totals::fold_lanes(int lanes) {
  if (!spec_.schedule.lanes_are_columns()) return total_;
  std::vector<Partial> pieces;
  while (std::ssize(pieces) < cells_)
    pieces.push_back(cell_of(total_, static_cast<int>(pieces.size())));
  for (std::size_t half = pieces.size() / 2; half > 0; half /= 2) {
    for (std::size_t k = 0; k < half; ++k) pieces[k] = joined(pieces[k], pieces[k + half]);
  }
  Partial total = pieces.front();
  if (lanes == 1) return total;
  for (int half = lanes / 2; half > 0; half /= 2)
    total = joined(total, of_lane(total, all_bits, half));
  return of_lane(total, 0, 0);
}

Partial Totals::join_warps(Partial total, int team) {
  const int pitch = spec_.schedule.lanes_are_columns() ? 1 : spec_.schedule.group / team;
  const int near = std::max(codegen::warp / pitch, 1);
  const auto join_warp = [&] {
    for (int distance = 1; distance < std::min(near, team); distance *= 2)
      total = joined(total, of_member(total, all_bits, 1, distance));
  };
  join_warp();
  if (team * pitch > codegen::warp) {
    const Partial of_warp = std::exchange(total, neutral_);
    for (int first = 0; first < team; first += near * near)
      total = joined(total, of_member(of_warp, near - 1, near + 1, first));
    join_warp();
  }
  return total;
}

Partial Totals::join_leaders(const Partial& own, int team) {
  constexpr int leaders = codegen::team_leaders;
  Partial led = own;
  for (int other = leaders; other < team; other += leaders)
    led = joined(led, of_member(own, leaders - 1, 1, other));
  Partial total = of_member(led, 0, 1, 0);
  for (int other = 1; other < std::min(team, leaders); ++other)
    total = joined(total, of_member(led, 0, 1, other));
  return total;
}

} // namespace claret::bytecode
