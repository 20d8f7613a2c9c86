// Writes the instructions for single operations on typed values, and gives those registers.
#pragma once

#include "bytecode/machine.hpp"
#include "bytecode/operations.hpp"

#include <memory>
#include <vector>

namespace claret::bytecode {

struct Register {
  /// As a word names it.
  std::uint16_t field = 0;
  /// Its cells are free again when the last copy has gone.
  std::shared_ptr<void> lease{};
};

struct Value {
  Type type{};
  /// Only a complex value has the second.
  std::array<Register, 2> parts{};

  std::size_t part_count() const { return core::is_complex(type) ? 2 : 1; }
  Value part(std::size_t k) const { return {core::real_part(type), {parts[k]}}; }
  /// The value that one cell of its registers holds.
  Value cell(int k) const;
};

class Emitter {
public:
  explicit Emitter(const Machine& machine) : is_taken_(static_cast<std::size_t>(machine.cells)) {}
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;

  /// Appends an instruction, and returns its place.
  std::size_t emit(Control control, std::array<std::uint16_t, 5> inputs = {},
                   const Register& result = {});
  /// The same for one whose fields d and e give a place among the step's numbers.
  std::size_t emit_with_numbers(Control control, std::size_t place,
                                std::array<std::uint16_t, 3> inputs = {},
                                const Register& result = {});

  /// A value in new registers of this many cells, or else of `depth`.
  Value make(Type type, int cells = 0);
  /// All parts get these bits.
  void fill(const Value& target, std::int64_t bits);
  Value literal(Type type, std::int64_t bits);
  void copy(const Value& target, const Value& source);

  /// op(operands...), as a generated kernel computes it.
  Value apply(core::Op op, std::vector<Value> operands);
  Value cast(const Value& value, Type to);
  /// a where the condition is not 0, and otherwise b.
  Value where(const Value& condition, const Value& a, const Value& b);
  /// a for the live items, and b for the others of their chunks. With `is_for_all`, it and the
  /// instructions after it work on all chunks of the tile.
  void choose(const Value& result, const Value& a, const Value& b, bool is_for_all = false);
  /// The value in registers that may be overwritten, and have a cell for each chunk. It is copied
  /// unless its own are such.
  Value owned(Value value);
  /// Extends the low bits of an integer as its type has them.
  Value wrap(const Value& value, Type type);

  /// Joins each chunk of `term` to `total` in turn, with one instruction for each part. An integer
  /// total still has to be wrapped. It cannot round a float16.
  void fold_into(const Value& total, core::Op op, const Value& term);
  /// What a reduction makes of two partial results.
  Value join(core::Op op, const Value& a, const Value& b);
  /// Adds a block to a compensated sum.
  void accumulate(const Value& total, const Value& carry, const Value& block);

  /// Reads and writes items of any type. A load may go `further` items beyond its place.
  Value load(Type type, std::size_t access, const Value* further = nullptr);
  void store(const Value& value, std::size_t access);

  std::vector<Word> code;
  Repertoire needs = Repertoire::Basic;
  /// The length of new registers: the chunks of a tile in a loop over those, and otherwise 1.
  int depth = 1;
  /// Whether there were too few cells, so that the code is of no use.
  bool has_overflowed = false;

private:
  Register allocate(int cells);
  void emit(const Operation& operation, const Value& result, std::span<const Value> operands);
  Value compute(const Operation& operation, Type result, std::span<const Value> operands);
  Value cast_real(const Value& value, Type to);

  std::vector<bool> is_taken_;
};

} // namespace claret::bytecode
