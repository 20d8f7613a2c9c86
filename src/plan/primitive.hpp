// The interface between the planner and an algorithm that has kernels of its own.
#pragma once

#include "plan/plan.hpp"
#include "plan/traits.hpp"

namespace claret::plan {

/// An operand of a primitive, ready to be read.
struct Input {
  Type type;
  /// Where its items are in `memory`, or for `load`. For a Fused operand that is row-major order.
  core::Layout layout;
  /// It has one of these two.
  std::optional<Memory> memory{};
  std::optional<Launch> load{};
};

/// What a primitive is given, to add its commands to a step.
struct Invocation {
  const Traits& traits;
  /// The primitive's own node.
  const Node& node;
  std::vector<Input> inputs;
  /// The result goes to one of these two.
  std::optional<Memory> output;
  std::optional<Launch> store;
  Step& step;
  /// The work for each item of the maps that are fused into the step. The plain form is told the
  /// same, so that it cuts its sums at the same places.
  std::int64_t map_work = 0;
  /// Whether the commands are for the step's plain form, and so should use as few kernels as can
  /// be.
  bool is_plain = false;
};

class Primitive {
public:
  /// How the primitive reads an operand.
  enum class Use : std::uint8_t {
    Stored,     ///< from a buffer, at the operand's layout
    Fused,      ///< item by item, through a generated function if the operand is not in memory
    Strided,    ///< likewise, but at any layout and in any order
    Overwritten ///< as the first contents of its output, which it changes in place
  };

  Primitive() = default;
  Primitive(const Primitive&) = delete;
  Primitive& operator=(const Primitive&) = delete;
  virtual ~Primitive() = default;

  /// All that its commands depend on, beside its class, its node and its operands. Every object of
  /// a class has the same number of settings.
  virtual Dims settings() const = 0;

  /// A Fused operand must be contiguous from the start of its node, and all of it if that is
  /// pending.
  virtual Use use_of(std::size_t operand) const = 0;

  /// About how often it reads each item of a Strided operand.
  virtual std::int64_t reads_of_each_item(std::size_t /*operand*/) const { return 1; }

  /// Whether it writes each item of its result once, and can do so through a generated function.
  virtual bool fuses_store() const { return false; }

  /// If its own kernels are chosen by shape, how many times their work a plain one is thought to
  /// have.
  virtual int plain_slowness() const { return 1; }

  virtual void plan(Invocation& invocation) const = 0;
};

} // namespace claret::plan
