// Bounds the memory of a replay, which allocates all its buffers before its first command.
#pragma once

#include "execute/tape.hpp"

namespace claret::execute {

/// Renumbers a tape's slots, so that those which are never in use together become one.
void share_slots(Tape& tape);

} // namespace claret::execute
