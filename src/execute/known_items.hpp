// The items that the host knows, so that reading them needs no device: those of a small array that
// it has made, and a block of an array that is being read item by item. A write in place ends that.
#pragma once

#include "execute/engine.hpp"

namespace claret::execute {

/// Keeps a copy of all of a node's items, if they are few.
void remember_items(Node& node, const void* items);

/// Copies the items of a value to the host in row-major order, if it knows them or they are worth a
/// block. Outside code must not be able to write the value's buffer.
bool read_known_items(Engine& engine, Value value, void* items);

/// A value of one item, if the host knows it already.
std::optional<Scalar> known_item(Value item);

/// A stored node of these indices, which is the same when they come again. It is null for a long
/// list, and for a stand-in.
NodePtr index_list(Engine& engine, const char* name, const std::vector<std::int64_t>& indices,
                   const Shape& shape);

} // namespace claret::execute
