// The one way to change a storage, so that no value captured earlier changes with it.
#pragma once

#include "execute/engine.hpp"
#include <functional>

namespace claret::execute {

/// Whether a write may stay pending, or must be launched because its source may soon change.
enum class Urgency : std::uint8_t { MayWait, Now };

/// Writes `source` to the items of `storage` at `target`, which has its shape and type.
void write(Engine& engine, const char* name, graph::Storage& storage, const core::Layout& target,
           Value source, Urgency urgency = Urgency::MayWait);

/// A change that a primitive makes to some items of a storage.
struct Overwrite {
  /// A view that covers all the items that it may change.
  core::Layout region;
  Type type;
  /// How many it changes at the most.
  std::int64_t items;
  /// Makes the primitive's node, given the node that it overwrites.
  std::function<NodePtr(NodePtr)> make_node;
};

void overwrite(Engine& engine, graph::Storage& storage, const Overwrite& change, Urgency urgency);

/// A pending node that is `base` with the items at `region` replaced by `source`. It is for a new
/// array that is put together from parts.
NodePtr overlay(Engine& engine, const char* name, NodePtr base, const core::Layout& region,
                Value source);

/// Makes it safe to change the items at `region` in the storage's buffer by other means: afterwards
/// it has a buffer of its own, and no pending value but `writer` reads them.
void prepare_write(Engine& engine, graph::Storage& storage, const core::Layout& region, Type type,
                   const Node* writer = nullptr);

/// Whether writing these items can be done by pointing the storage at a new value.
bool replaces_all(const graph::Storage& storage, const core::Layout& target, Type type);

} // namespace claret::execute
