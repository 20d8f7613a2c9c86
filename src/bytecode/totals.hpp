// The running result of one reduction in a routine.
//
// It joins the items in the order of codegen/accumulator.cpp, step for step, so a float sum has the
// same bits whether it is interpreted or built.
#pragma once

#include "bytecode/emitter.hpp"

#include <optional>

namespace claret::bytecode {

/// A value, and for argmin and argmax where it was found.
struct Partial {
  Value value;
  std::optional<Value> position;
};

/// The most chunks that a tile along the columns can have for a reduction.
int most_chunks(const codegen::Instruction& reduction);

/// Emits the instructions of one reduction, in the order of the functions below.
class Totals {
public:
  /// A step along the columns has `pieces`, and a tile up to `depth` chunks.
  Totals(Emitter& out, const codegen::KernelSpec& spec, codegen::Id id, int pieces, int depth,
         bool is_compensated);

  /// The live items must be those of the whole kernel. If the lanes are columns, it leaves all
  /// live.
  void add(Partial item);
  void end_block();
  /// Joins the pieces, the lanes of a chunk and the members of a team. Only the first member has
  /// the result, unless it `is_for_all`.
  Partial finish(int lanes, int team, bool is_for_all);

private:
  Partial nothing(int cells);
  Partial joined(const Partial& a, const Partial& b);
  Partial of_lane(const Partial& own, int kept, int flipped);
  Partial of_member(const Partial& own, int kept, int factor, int flipped);
  Partial fold_lanes(int lanes);
  Partial join_warps(Partial total, int team);
  Partial join_leaders(const Partial& own, int team);

  Emitter& out_;
  const codegen::KernelSpec& spec_;
  const codegen::Instruction& reduction_;
  /// Of its registers: one for each row of a tile, or for each piece of a step.
  int cells_;
  Partial neutral_;
  Partial total_;
  /// These two are for a compensated sum.
  std::optional<Value> carry_;
  std::optional<Value> block_;
};

} // namespace claret::bytecode
