// One call of the public API: it locks the queue, turns arrays into values, builds nodes from
// them, and wraps the last one as an array.
#pragma once

#include "execute/write.hpp"
#include "ops/state.hpp"

#include <span>

namespace claret::ops {

using core::Op;
using graph::Value;

/// Values must not outlive their Call, since they need its lock.
class Call {
public:
  /// `name` is the public function, which errors are reported against.
  Call(const char* name, EnginePtr engine);
  /// On the queue of `array`.
  Call(const char* name, const Array& array) : Call(name, peek(array).engine) {}
  Call(const char* name, const CreateOptions& options);
  /// On the queue of the first array among the operands, or else the default one.
  Call(const char* name, std::span<const Operand> operands);

  const char* name() const { return name_; }
  detail::Engine& engine() const { return *engine_; }
  execute::Urgency urgency() const {
    return urgent_ ? execute::Urgency::Now : execute::Urgency::MayWait;
  }

  /// `type`, or its 32-bit stand-in on a device without doubles.
  Type available(Type type) const;
  /// Throws if the device cannot hold this type.
  void require(Type type) const;

  /// The array's current items, with a last axis for the lanes of vectors. The handle is dropped,
  /// so that a temporary does not look alive.
  Value capture(Array array);
  /// The operand as `type`. With `lanes` above 1 it has a last axis that broadcasts to them.
  Value capture(Operand operand, Type type, int lanes);

  Value unset(const Shape& shape, Type type) const;
  Value constant(const Scalar& value, Type type, const Shape& shape = {}) const;
  /// Each item's row-major position, as the narrowest of int32 and int64 that holds them all.
  Value iota(const Shape& shape) const;
  Value cast(Value value, Type type) const;
  Value broadcast(Value value, const Shape& shape) const;

  /// The operands must be of the type that the op works in. They are broadcast.
  Value apply(Op op, std::span<Value> operands) const;
  template <class... More>
  Value apply(Op op, Value first, More... more) const {
    std::array<Value, 1 + sizeof...(More)> operands{std::move(first), std::move(more)...};
    return apply(op, operands);
  }

  /// A binary op with a number as its operand `side`, and `other` of the type that it works in.
  Value apply_with(Op op, const Scalar& number, std::size_t side, Value&& other) const;

  /// The outputs of a user's function. The inputs must be of its types, and are broadcast.
  std::vector<Value> invoke(const core::SnippetPtr& snippet,
                            const std::vector<Value>& inputs) const;

  /// `value`, but still raising any fault behind `unused`, which broadcasts to it.
  Value despite(Value value, Value unused) const;

  /// Combines along `axes`, which must be sorted and not empty of items, and drops them.
  Value reduce(const core::Combiner& combiner, Value value, const Dims& axes) const;
  /// The items of `source` that lie `offsets` further on in its node. Both have the result's shape.
  Value gather(Value source, Value offsets) const;

  /// `base`, which must be all of its node, with the items at `region` replaced by the source.
  Value overlay(Value base, const core::Layout& region, Value source) const;

  /// A new array. With `lanes` above 1, the value's last axis holds them.
  Array result(Value value, int lanes = 1, Order order = Order::C) const;

  /// Broadcasts the source, and writes it to the target.
  void write(const Array& target, Value source) const;

private:
  graph::NodePtr make_node(graph::NodeKind kind, Type type, const Shape& shape) const;

  const char* name_;
  EnginePtr engine_;
  detail::Engine::Lock lock_;
  /// Whether it has captured a buffer that outside code may change.
  bool urgent_ = false;
};

/// The dtype of an array or an Item; none for a weak scalar.
std::optional<DType> strong_dtype(const Operand& operand);

/// An array's shape, or () for any other operand.
Shape shape_of(const Operand& operand);

/// If the dtype is a struct's, throws for an operand that would fill each of its bytes with a
/// number.
void check_fits_structs(const char* name, const Operand& operand, DType dtype);

/// `shape` with a last axis for the padded lanes, if there are several.
Shape with_lanes(Shape shape, int lanes);

} // namespace claret::ops
