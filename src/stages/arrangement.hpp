// Works out what follows from the taps of a chain: which stages are needed, how far each is ahead
// of the front, its halo, and how many planes of its fields are kept.
#pragma once

#include "plan/traits.hpp"
#include "stages/pass.hpp"

namespace claret::stages {

/// The pass of a chain's first `length` members, complete but for its tiles. It stores the buffers
/// that they write and whose entry in `needed_until` is more than `length`.
Pass arrange(const Chain& chain, std::size_t length, std::span<const std::size_t> needed_until,
             const plan::Traits& traits);

} // namespace claret::stages
