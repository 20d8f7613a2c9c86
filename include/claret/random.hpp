// Random numbers that are computed inside the kernels that use them.
#pragma once

#include <claret/array.hpp>

#include <cstdint>
#include <memory>
#include <optional>

namespace claret::random {

/// A seeded stream of Philox4x32-10 numbers, the same on every device. Each draw takes the next
/// part of the stream. A Generator is for one thread at a time.
class CLARET_API Generator {
public:
  explicit Generator(std::uint64_t seed, const Queue& queue = default_queue());
  /// A copy goes on from the same position, on its own.
  Generator(const Generator& other);
  Generator& operator=(const Generator& other);
  ~Generator() = default;

  /// The raw stream, as uint32.
  Array bits(const Shape& shape);
  /// Uniform in [0, 1), as float16, float32 or float64; by default the queue's default_float().
  Array random(const Shape& shape, std::optional<DType> dtype = {});
  /// Uniform in [low, high).
  Array uniform(double low, double high, const Shape& shape, std::optional<DType> dtype = {});
  /// Normal, with this mean and standard deviation.
  Array normal(double mean, double deviation, const Shape& shape, std::optional<DType> dtype = {});
  /// Exponential, with this mean.
  Array exponential(double scale, const Shape& shape, std::optional<DType> dtype = {});
  /// Uniform integers from `low` up to `high`, which is left out unless `endpoint` is true.
  Array integers(Scalar low, Scalar high, const Shape& shape, DType dtype = int64,
                 bool endpoint = false);

  /// The numbers below `count` in a random order.
  Array permutation(Int count);
  /// A copy with an axis in a random order.
  Array permutation(const Array& a, Int axis = 0);
  /// Picks along the first axis, with equal chances or by `weights`, which need not add up to 1.
  Array choice(const Array& a, const Shape& shape, bool replace = true,
               const std::optional<Array>& weights = {});

  /// The same for the numbers below `population`, which are never stored.
  Array choice(Int population, const Shape& shape, bool replace = true,
               const std::optional<Array>& weights = {});

  const Queue& queue() const { return queue_; }
  std::uint64_t seed() const;
  /// The Philox counter of the next draw. With the seed, it is all that a checkpoint needs.
  std::uint64_t position() const;
  void seek(std::uint64_t position);

private:
  /// The next uint32 or uint64 words of the stream.
  Array words(const Shape& shape, DType word);
  /// `wanted` different numbers below `count`, in a random order.
  Array sample(std::int64_t count, std::int64_t wanted);
  /// Throws unless draws of this dtype can be made.
  DType float_type(std::optional<DType> dtype) const;

  Queue queue_;
  std::shared_ptr<detail::RandomStream> stream_;
};

} // namespace claret::random
