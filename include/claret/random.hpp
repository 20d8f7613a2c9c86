// Random numbers that are computed inside the kernels that use them.
#pragma once

#include <claret/array.hpp>

#include <cstdint>
#include <optional>

namespace claret::random {

/// A seeded stream of Philox4x32-10 numbers, the same on every device. Each draw takes the next
/// part of the stream. A Generator is for one thread at a time.
class CLARET_API Generator {
public:
  explicit Generator(std::uint64_t seed, const Queue& queue = default_queue())
      : queue_(queue), seed_(seed) {}

  /// The raw stream, as uint32.
  Array bits(const Shape& shape);
  /// Uniform in [0, 1), as float16, float32 or float64; by default the queue's default_float().
  Array random(const Shape& shape, std::optional<DType> dtype = {});
  /// Uniform in [low, high).
  Array uniform(double low, double high, const Shape& shape, std::optional<DType> dtype = {});

private:
  Array draw(const char* name, const Shape& shape, DType dtype, double low, double high);

  Queue queue_;
  std::uint64_t seed_;
  /// The Philox counter of the next draw.
  std::uint64_t block_ = 0;
};

} // namespace claret::random
