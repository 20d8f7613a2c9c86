#include "ops/random.hpp"

#include "core/error.hpp"
#include "ops/call.hpp"

#include <claret/claret.hpp>

#include <cmath>

namespace claret {
namespace {

/// Bytes of the stream that one Philox counter gives.
constexpr std::int64_t block_bytes = 16;

/// Words of the stream, as uint32 or uint64, from the counter `block` on, which is advanced.
Array next_words(const char* name, const Queue& queue, std::uint64_t seed, std::uint64_t& block,
                 const Shape& shape, DType word) {
  core::check_shape(name, shape);
  using ops::Op;
  const ops::Call call(name, ops::engine_of(queue));
  const auto number = [&](std::uint64_t value) { return call.constant(value, Type::UInt64); };
  const ops::Value position = call.cast(call.iota(shape), Type::UInt64);
  const bool halves = word == uint32;
  const ops::Value index =
      halves ? call.apply(Op::bitwise_right_shift, position, number(1)) : position;
  ops::Value bits =
      call.apply(Op::philox, call.apply(Op::add, index, number(2 * block)), number(seed));
  if (halves) {
    const ops::Value shift =
        call.apply(Op::multiply, call.apply(Op::bitwise_and, position, number(1)), number(32));
    bits = call.apply(Op::bitwise_right_shift, std::move(bits), shift);
  }
  Array words = call.result(call.cast(std::move(bits), word.scalar_type()));
  block += static_cast<std::uint64_t>(core::ceil_div(words.nbytes(), block_bytes));
  return words;
}

/// The largest value of `dtype` below `bound` as that dtype holds it.
double just_below(double bound, DType dtype) {
  if (dtype == float64) return std::nextafter(bound, -HUGE_VAL);
  if (dtype == float32) return std::nextafter(static_cast<float>(bound), -HUGE_VALF);
  Half below(bound == 0 ? -0.0 : bound);
  below.bits = static_cast<std::uint16_t>(below.bits + (std::signbit(below) ? 1 : -1));
  return below;
}

} // namespace

Array ops::to_unit_interval(Array words, DType dtype) {
  const int precision = dtype == float64 ? 53 : dtype == float32 ? 24 : 11;
  const std::int64_t spare = 8 * words.itemsize() - precision;
  return (std::move(words) >> spare).astype(dtype) * std::ldexp(1.0, -precision);
}

namespace random {

Array Generator::bits(const Shape& shape) {
  return next_words("bits", queue_, seed_, block_, shape, uint32);
}

Array Generator::random(const Shape& shape, std::optional<DType> dtype) {
  return draw("random", shape, dtype.value_or(queue_.default_float()), 0, 1);
}

Array Generator::uniform(double low, double high, const Shape& shape, std::optional<DType> dtype) {
  return draw("uniform", shape, dtype.value_or(queue_.default_float()), low, high);
}

Array Generator::draw(const char* name, const Shape& shape, DType dtype, double low, double high) {
  if (dtype.kind() != Kind::Real || dtype.lanes() > 1) {
    core::fail<TypeError>("{}: draws float16, float32 or float64, not {}", name, dtype);
  }
  const Type type = dtype.scalar_type();
  ops::Call(name, ops::engine_of(queue_)).require(type);
  const auto rounded = [&](double value) {
    return core::decode(core::encode(name, value, type).data(), type).real();
  };
  if (low > high || !std::isfinite(rounded(rounded(high) - rounded(low)))) {
    core::fail<ValueError>("{}: [{}, {}) is not a finite range of {}", name, low, high, dtype);
  }
  Array unit = ops::to_unit_interval(
      next_words(name, queue_, seed_, block_, shape, dtype == float64 ? uint64 : uint32), dtype);
  if (low == 0 && high == 1) return unit;
  // Scaling can round up to `high`.
  return minimum(std::move(unit) * (high - low) + low, std::max(low, just_below(high, dtype)));
}

} // namespace random
} // namespace claret
