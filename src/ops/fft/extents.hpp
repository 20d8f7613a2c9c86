// The axes that a transform runs along, and the lengths of its signals.
#pragma once

#include "ops/compose.hpp"

namespace claret::fft {

enum class Direction : std::uint8_t { Forward, Inverse };

/// The norm that gives the opposite direction this one's scale.
inline Norm opposite(Norm norm) {
  return norm == Norm::Ortho ? norm : norm == Norm::Forward ? Norm::Backward : Norm::Forward;
}

/// An axis to transform, and the length of the signal along it.
struct Extent {
  std::size_t axis;
  std::int64_t length;
};
using Extents = std::vector<Extent>;

enum class Given : std::uint8_t { Whole, HalfSpectrum };

Extents extents_of(const Array& a, const Options& options, Given given = Given::Whole);
Extents extents_of(const Array& a, const OptionsN& options, Given given = Given::Whole);

/// Throws unless so many points can be transformed.
std::int64_t checked_length(std::int64_t n);

/// Cut or padded to the length.
Array resized(const Array& a, const Extent& extent);

} // namespace claret::fft
