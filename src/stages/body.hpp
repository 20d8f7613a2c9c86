// The OpenCL C that the two forms of a pass share: a stage's arithmetic, and the kernel's outline.
//
// A point's coordinates are z, y and x. Those that go on counting past the grid's edge are vz, vy
// and vx, and a tile reaches from z0 up to z1, and so on.
#pragma once

#include "codegen/expressions.hpp"
#include "codegen/writer.hpp"
#include "stages/pass.hpp"

#include <functional>

namespace claret::stages {

using codegen::Expression;
using codegen::Library;
using codegen::Writer;

inline constexpr std::array<char, axes> axis_names{'z', 'y', 'x'};

/// Such as "x - 2".
std::string plus(std::string_view text, std::int64_t number);

/// The condition that a point of `outer` is in `inner`. It is empty if all are.
std::string is_within(const Region& inner, const Region& outer);

class Body {
public:
  /// Gives the item of a field that a tap reads.
  using FieldReader = std::function<std::string(const Tap&, codegen::ValueType)>;

  /// It computes `lanes` items, from x on.
  Body(Writer& out, Library& library, const Pass& pass, const Stage& stage, int lanes,
       FieldReader read_field)
      : out_(out), library_(library), pass_(pass), stage_(stage), lanes_(lanes),
        read_field_(std::move(read_field)), values_(stage.instructions.size()) {}

  /// Returns the values of the stage's results. Its constants must be in scope, as c0, c1 and so
  /// on.
  std::vector<Expression> write();

private:
  void write_box(Id box, std::size_t end);
  std::size_t write_selects(std::size_t first);
  Expression formula(const codegen::Instruction& instruction);
  void declare(std::size_t id, const Expression& value);

  Writer& out_;
  Library& library_;
  const Pass& pass_;
  const Stage& stage_;
  int lanes_;
  FieldReader read_field_;
  std::vector<Expression> values_;
};

/// Where a walk is, at the point (z, y, x).
std::string place_of(const Pass& pass, const Tap& walk);
/// An expression that loads neighbouring items, and a statement that stores them.
std::string load_from(Library& library, const std::string& pointer, codegen::ValueType of);
std::string store_to(Library& library, const std::string& pointer, const Expression& value);

std::string name_of_input(Id buffer, Type type);
/// The value of one of the pass's constants, within the kernel.
std::string constant_named(Library& library, const Pass& pass, Id constant);

/// Writes the kernel's head, and opens its body.
void open_kernel(Writer& out, Library& library, const Pass& pass);
/// Declares the bounds of the tile whose number is `tile`.
void locate_tile(Writer& out, const Pass& pass);
/// Declares a coordinate, and the one that goes on counting, which is `counted`.
void declare_coordinate(Writer& out, const Pass& pass, std::size_t axis, std::string_view counted);
/// Where among a field's planes the one of this age is, while `counter` counts the fronts.
std::string slot_of(std::string_view counter, std::int64_t age, std::int64_t planes);

} // namespace claret::stages
