// Chooses the tiles of a pass, by an estimate of its time.
#pragma once

#include "plan/traits.hpp"
#include "stages/pass.hpp"

namespace claret::stages {

/// The microseconds that a device takes for some work, as plan/work.hpp counts it, and to move some
/// bytes of arrays whose sizes add up to `footprint`.
double time_of_work(double work, const plan::Traits& traits);
double time_of_traffic(double bytes, std::int64_t footprint, const plan::Traits& traits);

/// The share of that work which is left for some instructions. It is smaller if none of their
/// values has more than four bytes.
double share_of_work(std::span<const codegen::Instruction> instructions,
                     const plan::Traits& traits);

struct Estimate {
  double time;
  double work;
};

/// Gives a pass the best tiles that fit the device, if any do. Its inputs and outputs have `bytes`
/// in all.
std::optional<Estimate> choose_tiles(Pass& pass, std::int64_t bytes, const plan::Traits& traits);

} // namespace claret::stages
