#include "primitives/dense/blocks.hpp"

#include "primitives/matmul/matmul.hpp"

namespace claret::primitives::dense {
namespace {

using core::ceil_div;

constexpr const char* blocks_source =
#include "blocks.cl.inc"
    ;

std::int64_t tiles_of(const Matrices& a, std::int64_t side) {
  return a.stack_size * ceil_div(a.rows, side) * ceil_div(a.columns, side);
}

/// A work-group for each tile of a copy.
Groups groups_to_copy(const Matrices& a) {
  const std::int64_t side = tuning::dense::copied_side;
  return {tiles_of(a, side), side * side};
}

/// Offsets differ from block to block, so no factor is taken to be aligned. Fewer kernels then
/// serve.
plan::Input factor_of(const Matrices& a) {
  Memory memory = a.memory.value();
  memory.aligned = false;
  return {a.type, a.layout(), memory};
}

} // namespace

Blocks::Blocks(Invocation& invocation, const Problem& problem)
    : invocation_(invocation), type_(problem.operands[0].type),
      stack_size_(problem.operands[0].stack_size), record_(problem.record),
      side_(small_side(invocation.traits, type_)),
      kernels_(invocation, blocks_source, type_, tuning::gpu::group,
               {{"SIDE", side_},
                {"TILE", tuning::dense::copied_side},
                {"LOWER", int(Form::Lower)},
                {"UPPER", int(Form::Upper)},
                {"HERMITIAN", int(Form::Hermitian)},
                {"IDENTITY", int(Form::Identity)},
                {"IGNORE", int(Diagonal::Ignore)},
                {"DIVIDE", int(Diagonal::Divide)},
                {"MULTIPLY", int(Diagonal::Multiply)}}) {}

std::int64_t Blocks::half_of(std::int64_t extent) const {
  return ceil_div(extent, 2 * side_) * side_;
}

Matrices Blocks::allocate(std::int64_t rows, std::int64_t columns, std::optional<Type> type) const {
  const core::Layout layout = core::Layout::dense({stack_size_, columns, rows});
  const Type own = type.value_or(type_);
  const Memory memory = scratch(invocation_, std::max<std::int64_t>(layout.size(), 1), own);
  return Matrices::of(memory, own, layout).transposed();
}

Matrices Blocks::zeros(std::int64_t rows, std::int64_t columns, std::optional<Type> type) const {
  const Matrices a = allocate(rows, columns, type);
  invocation_.step.commands.emplace_back(plan::Zero{a.memory.value()});
  return a;
}

Memory Blocks::reserve(std::optional<Memory>& room, std::int64_t items) const {
  if (!room) room = scratch(invocation_, items, type_);
  // No command has run yet, so the buffer can still grow.
  plan::Scratch& buffers = invocation_.step.scratch;
  room->bytes = std::max(room->bytes, items * core::size_of(type_));
  buffers.bytes[room->slot - buffers.first] = room->bytes;
  return *room;
}

void Blocks::copy(const Matrices& from, const Matrices& to, Form form, const Matrices& marks,
                  bool restores) const {
  if (to.is_empty()) return;
  kernels_.launch("copy", groups_to_copy(to), from, to, marks, to.rows, to.columns, form, restores);
}

void Blocks::copy(const Matrices& from, const Matrices& to, Form form) const {
  copy(from, to, form, {}, false);
}

Matrices Blocks::copy_scaled(const Matrices& from, const Matrices& to, Form form,
                             Scaling scaling) const {
  const Matrices marks = scaling == Scaling::ByColumn
                             ? zeros(1, from.columns, Type::Int32)
                             : zeros(1, 1, Type::Int32).repeated(from.columns);
  kernels_.launch("measure", groups_to_copy(from), from, marks, from.rows, from.columns, form);
  copy(from, to, form, marks, false);
  return marks;
}

void Blocks::restore(const Matrices& from, const Matrices& to, Form form,
                     const Matrices& marks) const {
  copy(from, to, form, marks, true);
}

void Blocks::restore_values(const Matrices& from, const Matrices& to, const Matrices& marks) const {
  kernels_.launch("restore_values", kernels_.groups_for(stack_size_ * to.rows, 1), from, to, marks,
                  stack_size_, to.rows);
}

void Blocks::multiply(Matrices target, Matrices left, Matrices right, std::int64_t part_length,
                      bool subtracts) const {
  namespace sizes = tuning::dense;
  // The kernel's stores coalesce along rows.
  if (subtracts && target.is_column_major()) {
    target = target.transposed();
    left = std::exchange(right, left.transposed()).transposed();
  }
  const std::int64_t units = invocation_.traits.compute_units;
  const bool is_large = std::min(target.rows, target.columns) >= sizes::large_tile &&
                        tiles_of(target, sizes::large_tile) >= units;
  const std::int64_t tile = is_large ? sizes::large_tile : sizes::small_tile;
  launch_product(invocation_, {.left = factor_of(left),
                               .right = factor_of(right),
                               .memory = target.memory,
                               .layout = target.layout(),
                               .part_length = part_length,
                               .tiled_as = ProductShape{2 * units, tile, sizes::large_tile, tile},
                               .subtracts = subtracts,
                               .conjugates_left = left.is_conjugated,
                               .conjugates_right = right.is_conjugated});
}

void Blocks::subtract_product(const Matrices& target, const Matrices& left,
                              const Matrices& right) const {
  if (!target.is_empty()) multiply(target, left, right, left.columns, true);
}

Matrices Blocks::product(const Matrices& left, const Matrices& right, const Memory& room) {
  const auto in = [&](const Memory& memory, std::int64_t count) {
    return Matrices::of(memory, type_, core::Layout::dense({count, left.rows, right.columns}));
  };
  const Matrices result = in(room, stack_size_);
  const std::int64_t wanted = invocation_.traits.compute_units * tuning::products::parts_per_unit /
                              tiles_of(result, tuning::dense::small_tile);
  const std::int64_t part_length =
      std::max(ceil_div(left.columns, std::max<std::int64_t>(wanted, 1)),
               tuning::products::least_part_length);
  const std::int64_t parts = ceil_div(left.columns, part_length);
  if (parts == 1) {
    multiply(result, left, right, part_length, false);
    return result;
  }
  const std::int64_t count = result.layout().size();
  const Memory partials = temporary(parts * count);
  multiply(in(partials, parts * stack_size_), left, right, part_length, false);
  kernels_.launch("add_parts", kernels_.groups_for(count * side_, ceil_div(parts, side_)), partials,
                  room, count, parts);
  return result;
}

void Blocks::substitute(const Matrices& lower, const Matrices& diagonal, Diagonal use,
                        const Matrices& sides) const {
  if (sides.is_empty()) return;
  if (lower.rows <= side_) {
    const Groups each = kernels_.groups_for(sides.columns * side_, lower.rows);
    return kernels_.launch("substitute", {stack_size_ * each.count, each.steps}, lower, diagonal,
                           sides, record_, lower.rows, sides.columns, use, lower.is_conjugated);
  }
  const std::int64_t half = half_of(lower.rows);
  substitute(lower.corner(half, half), diagonal, use, sides.first_rows(half));
  subtract_product(sides.from(half, 0), lower.from(half, 0).first_columns(half),
                   sides.first_rows(half));
  substitute(lower.from(half, half), diagonal.from(half, 0), use, sides.from(half, 0));
}

} // namespace claret::primitives::dense
