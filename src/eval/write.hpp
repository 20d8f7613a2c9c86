// The one way to change a storage, so that no value captured earlier changes with it.
#pragma once

#include "eval/engine.hpp"

namespace claret::evaluation {

/// Writes `source` to the items of `storage` at `target`, which has its shape and type.
void write(Engine& engine, const char* name, graph::Storage& storage, const core::Layout& target,
           Value source);

/// Makes it safe to change the items at `region` in the storage's buffer by other means: afterwards
/// it has a buffer of its own, and no pending value but `writer` reads them.
void prepare_write(Engine& engine, graph::Storage& storage, const core::Layout& region, Type type,
                   const Node* writer = nullptr);

/// Whether writing these items can be done by pointing the storage at a new value.
bool replaces_all(const graph::Storage& storage, const core::Layout& target, Type type);

} // namespace claret::evaluation
