// The state of a Generator, which the recordings of compiled functions may share with it.
#pragma once

#include <cstdint>

namespace claret::detail {

struct RandomStream {
  std::uint64_t seed;
  /// The Philox counter of the next draw.
  std::uint64_t block = 0;

  /// Each counter gives two words of 64 bits.
  std::uint64_t first_word() const { return 2 * block; }
};

} // namespace claret::detail
