// Indices out of range. A kernel that meets one uses 0 instead and fills in a record, which stays
// with everything computed from its result until the host has looked at it. A matrix that cannot
// be decomposed, and a value that a function cannot take, are reported in the same way.
#pragma once

#include "execute/engine.hpp"

namespace claret::execute {

using Faults = std::vector<std::shared_ptr<graph::FaultRecord>>;

/// An empty record for a kernel to report in.
std::shared_ptr<graph::FaultRecord> make_fault_record(Engine& engine, const char* name);

/// Adds the records of an input. If they become many, it waits and drops the empty ones.
void inherit_faults(Engine& engine, Faults& faults, const Node& input);

/// Waits for the records, and throws IndexError or ValueError if any is filled in.
void raise_faults(runtime::Stream& stream, Faults& faults);

/// The same for a stored node's records. On a tape, that happens at each replay.
void raise_faults(Engine& engine, Node& node);

/// If the node is unchecked, evaluates it and raises its faults. Calls that take a wait list do
/// this first, since they must not block behind that list.
void check_now(Engine& engine, const NodePtr& node);

} // namespace claret::execute
