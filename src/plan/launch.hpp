// A launch of a generated kernel, complete but for its buffers and the values of its constants.
#pragma once

#include "codegen/numbers.hpp"
#include "plan/fusion.hpp"

namespace claret::plan {

/// The values of the numbers that codegen::Role describes, and the size of the launch.
struct Geometry {
  std::int64_t rows = 1;
  std::int64_t steps = 1;
  std::int64_t part_steps = 0;
  std::int64_t span = 1;
  std::int64_t team = 1;
  bool aligned = false;
  std::int64_t work_items = 0;
};

/// A place in a kernel's numbers that gets a node's constant when the plan is run.
struct Blank {
  std::size_t offset;
  NodeId node;
  Type type;
};

struct Launch {
  codegen::KernelSpec spec;
  Geometry geometry;
  Shape extents;
  /// Of all its items, as work.hpp counts it.
  double work = 0;
  /// These four are parallel to the spec's accesses, boxes, instructions and buffers.
  std::vector<Walk> walks;
  std::vector<Box> boxes;
  std::vector<NodeId> origins;
  std::vector<Slot> buffers;
  /// For each store, the shape of its node. There are none if some store is to working memory.
  std::vector<Shape> stored_shapes;

  /// The bytes of the struct that codegen/numbers.hpp describes.
  std::vector<std::byte> numbers;
  std::vector<Blank> blanks;
  /// The first node that checks indices in it, if any does.
  std::optional<NodeId> check;
  std::int64_t bytes_written = 0;
  /// The bytes that its accesses move, where one with a stride moves whole sectors.
  std::int64_t traffic = 0;

  /// Fills in those last five once the schedule is settled. Returns false if the kernel has more
  /// buffers than fit in this many bytes of arguments.
  bool pack_arguments(std::int64_t max_argument_bytes);

  /// The part of that which has to be done again when extents, offsets or strides change.
  void write_numbers(std::span<const codegen::Number> fields);

  /// The first blank that is sure to get the same value as this one.
  const Blank& first_like(const Blank& blank) const;

  /// The size of its kernel's arguments, with the numbers among them.
  std::int64_t argument_bytes() const;
};

} // namespace claret::plan
