#include "ops/random/random.hpp"

#include "ops/indexing/gather_scatter.hpp"
#include "ops/linalg/stacks.hpp"
#include "ops/random/stream.hpp"

#include <claret/eval.hpp>
#include <claret/manipulation.hpp>

#include <algorithm>
#include <cmath>

namespace claret {

using namespace ops;

namespace {

/// Bytes of the stream that one Philox counter gives.
constexpr std::int64_t block_bytes = 16;

/// The largest value of `dtype` below `bound` as that dtype holds it.
double just_below(double bound, DType dtype) {
  if (dtype == float64) return std::nextafter(bound, -HUGE_VAL);
  if (dtype == float32) return std::nextafter(static_cast<float>(bound), -HUGE_VALF);
  Half below(bound == 0 ? -0.0 : bound);
  below.bits = static_cast<std::uint16_t>(below.bits + (std::signbit(below) ? 1 : -1));
  return below;
}

/// Up to this count, a sample is the start of a permutation. No device could sort more keys.
constexpr std::int64_t most_permuted = std::int64_t{1} << 33;
/// A small sample's keys are searched in pieces of this many, to bound the memory.
constexpr std::int64_t keys_per_piece = std::int64_t{1} << 22;

/// argsort(keys)[:wanted] for uniform keys. It sorts only those that are small enough to matter.
Array least_keys(const Array& keys, std::int64_t wanted) {
  const auto count = static_cast<double>(keys.size());
  for (double share = (2 * static_cast<double>(wanted) + 64) / count; share < 0.5; share *= 4) {
    std::vector<Array> places;
    std::vector<Array> found;
    for (std::int64_t first = 0; first < keys.size(); first += keys_per_piece) {
      const Array piece = keys(slice(first, first + keys_per_piece)).copy();
      const Array small = flatnonzero(piece < static_cast<std::uint64_t>(share * 0x1p64));
      eval(places.emplace_back(small + first), found.emplace_back(pick(piece, small)));
    }
    const Array candidates = concatenate(places);
    if (candidates.size() >= wanted)
      return pick(candidates, argsort(concatenate(found))(slice(wanted)));
  }
  return argsort(keys)(slice(wanted));
}

void check_scale(double scale) {
  if (!(scale >= 0)) fail<ValueError>("draw: the scale {} must not be negative", scale);
}

/// The words of a seed's stream, from `first_word` on.
Array philox_words(const Shape& shape, DType word, const Scalar& seed, const Scalar& first_word,
                   const Queue& queue) {
  if (is_logging()) return logged("draw", philox_words, shape, word, seed, first_word, queue);
  const Call call("draw", engine_of(queue));
  const auto number = [&](const Scalar& value) { return call.constant(value, Type::UInt64); };
  const Value position = call.cast(call.iota(shape), Type::UInt64);
  const bool halves = word == uint32;
  const Value index = halves ? call.apply(Op::bitwise_right_shift, position, number(1)) : position;
  Value bits = call.apply(Op::philox, call.apply(Op::add, index, number(first_word)), number(seed));
  if (halves) {
    const Value shift =
        call.apply(Op::multiply, call.apply(Op::bitwise_and, position, number(1)), number(32));
    bits = call.apply(Op::bitwise_right_shift, std::move(bits), shift);
  }
  return call.result(call.cast(std::move(bits), word.scalar_type()));
}

} // namespace

Array ops::multiply_high(const Array& words, Operand factor) {
  if (is_logging()) return logged("integers", multiply_high, words, std::move(factor));
  Call call("integers", words);
  return call.result(call.apply(Op::multiply_high, call.capture(words),
                                call.capture(std::move(factor), Type::UInt64, 1)));
}

Array ops::to_unit_interval(Array words, DType dtype) {
  const int precision = dtype == float64 ? 53 : dtype == float32 ? 24 : 11;
  const std::int64_t spare = 8 * words.itemsize() - precision;
  return (std::move(words) >> spare).astype(dtype) * std::ldexp(1.0, -precision);
}

Array ops::to_normal(Array first, Array second, DType dtype) {
  // Box and Muller's method. The radius takes 40 bits or more, so its tail is not cut short.
  const int bits = dtype == float64 ? 53 : 40;
  const Array unit = ((std::move(first) >> (64 - bits)) + 1).astype(dtype) * std::ldexp(1.0, -bits);
  return sqrt(-2 * log(unit)) * cospi(2 * to_unit_interval(std::move(second), dtype));
}

namespace random {

Array Generator::words(const Shape& shape, DType word) {
  core::check_shape("draw", shape);
  const auto blocks = static_cast<std::uint64_t>(
      core::ceil_div(core::product(shape), block_bytes / word.itemsize()));
  const auto lock = Access::state(queue_)->lock(); // threads may share a generator
  // A replay finds out for itself where a generator has got to, and moves it on.
  if (Logger* const logger = current_logger(); logger != nullptr && !logger->has_made(stream_)) {
    const auto [seed, first_word] = logger->draw(stream_, blocks);
    return philox_words(shape, word, seed, first_word, queue_);
  }
  Array result = philox_words(shape, word, stream_->seed, stream_->first_word(), queue_);
  stream_->block += blocks;
  return result;
}

DType Generator::float_type(std::optional<DType> dtype) const {
  const DType chosen = dtype.value_or(queue_.default_float());
  if (chosen.kind() != Kind::Real || chosen.lanes() > 1) {
    fail<TypeError>("draw: draws float16, float32 or float64, not {}", chosen);
  }
  Call("draw", engine_of(queue_)).require(chosen.scalar_type());
  return chosen;
}

Array Generator::bits(const Shape& shape) {
  const Caller caller("bits");
  return words(shape, uint32);
}

Array Generator::random(const Shape& shape, std::optional<DType> dtype) {
  const Caller caller("random");
  const DType type = float_type(dtype);
  return to_unit_interval(words(shape, type == float64 ? uint64 : uint32), type);
}

Array Generator::uniform(double low, double high, const Shape& shape, std::optional<DType> dtype) {
  const Caller caller("uniform");
  const DType type = float_type(dtype);
  const auto rounded = [lane = type.scalar_type()](double value) {
    return core::decode(core::encode("uniform", value, lane).data(), lane).real();
  };
  if (low > high || !std::isfinite(rounded(rounded(high) - rounded(low)))) {
    fail<ValueError>("uniform: [{}, {}) is not a finite range of {}", low, high, type);
  }
  Array unit = random(shape, type);
  if (low == 0 && high == 1) return unit;
  // Scaling can round up to `high`.
  return minimum(std::move(unit) * (high - low) + low, std::max(low, just_below(high, type)));
}

Array Generator::normal(double mean, double deviation, const Shape& shape,
                        std::optional<DType> dtype) {
  const Caller caller("normal");
  check_scale(deviation);
  const DType type = float_type(dtype);
  Array first = words(shape, uint64);
  // One word has bits enough for both halves of a float32's draw.
  Array second = type == float64 ? words(shape, uint64) : first << 40;
  return as(to_normal(std::move(first), std::move(second), type == float64 ? float64 : float32) *
                    deviation +
                mean,
            type);
}

Array Generator::exponential(double scale, const Shape& shape, std::optional<DType> dtype) {
  const Caller caller("exponential");
  check_scale(scale);
  const DType type = float_type(dtype);
  return as(log1p(-random(shape, type == float64 ? float64 : float32)) * -scale, type);
}

Array Generator::integers(Scalar low, Scalar high, const Shape& shape, DType dtype, bool endpoint) {
  const Caller caller("integers");
  if (std::max({low.kind(), high.kind(), dtype.kind()}) >= Kind::Real || dtype.lanes() > 1) {
    fail<TypeError>("integers: cannot draw {} from {} to {}", dtype, low, high);
  }
  const IntegerInfo range = dtype == bool_ ? IntegerInfo{1, 1, 0, bool_} : iinfo(dtype);
  const Scalar past_max =
      range.max == UINT64_MAX ? Scalar::huge_integer(0x1p64) : Scalar(range.max + 1);
  const bool is_empty = endpoint ? core::is_less(high, low) : !core::is_less(low, high);
  if (is_empty || core::is_less(low, range.min) ||
      core::is_less(endpoint ? range.max : past_max, high)) {
    fail<ValueError>("integers: [{}, {}{} is empty or does not fit {}", low, high,
                     endpoint ? ']' : ')', dtype);
  }
  // Scaling a fraction of 64 bits, or of 128 for a wide range, is even to one part in 2^32.
  const std::uint64_t count = high.bits() - low.bits() + (endpoint ? 1 : 0); // 0 stands for 2^64
  const Array upper = words(shape, uint64);
  Array offsets = count == 0 ? upper : multiply_high(upper, count);
  if (count > UINT32_MAX) {
    const Array middle = upper * count;
    offsets = std::move(offsets) + (middle + multiply_high(words(shape, uint64), count) < middle);
  }
  return (std::move(offsets) + low.bits()).astype(dtype);
}

Array Generator::permutation(Int count) {
  const Caller caller("permutation");
  return argsort(words(count.value, uint64));
}

Array Generator::permutation(const Array& a, Int axis) {
  const Caller caller("permutation");
  check_queue("permutation", a, engine_of(queue_));
  return pick(a, permutation(a.shape(axis)), axis_of(a, axis));
}

Array Generator::permuted(const Array& a, OptionalInt axis) {
  const Caller caller("permuted");
  check_queue("permuted", a, engine_of(queue_));
  const Array items = flat_unless(axis, a);
  const std::size_t over = axis_of(items, axis.value_or(0));
  return gather(index_along(items, argsort(words(items.shape(), uint64), over), over, true))
      .reshape(a.shape());
}

std::vector<Generator> Generator::spawn(Int count) {
  const Caller caller("spawn");
  std::vector<Generator> children;
  for (const std::uint64_t seed : words(count.value, uint64).get<std::uint64_t>())
    children.emplace_back(seed, queue_);
  return children;
}

Array Generator::sample(std::int64_t count, std::int64_t wanted) {
  if (count <= keys_per_piece) return permutation(count)(slice(wanted));
  if (count <= most_permuted) return least_keys(words(count, uint64), wanted);
  // Repeats are rare in so large a population, so they are dropped and drawn again.
  Array drawn = empty(0, int64, queue_);
  while (drawn.size() < wanted) {
    drawn = concatenate({drawn, integers(0, count, wanted - drawn.size())});
    drawn = pick(drawn, sort(unique(drawn, {.indices = true}).indices));
  }
  return drawn;
}

Array Generator::choice(const Array& a, const Shape& shape, bool replace,
                        const std::optional<Array>& weights) {
  const Caller caller("choice");
  check_queue("choice", a, engine_of(queue_));
  return pick(a, choice(a.shape(0), shape, replace, weights));
}

Array Generator::choice(Int population, const Shape& shape, bool replace,
                        const std::optional<Array>& weights) {
  const Caller caller("choice");
  core::check_shape("choice", shape);
  const std::int64_t count = std::max<std::int64_t>(population.value, 0);
  const std::int64_t wanted = core::product(shape);
  std::int64_t eligible = count;
  Array chances;
  if (weights) {
    require_real(*weights);
    chances = as(*weights, queue_.default_float());
    if (weights->shape() != Shape{count} || !all(chances >= 0 && isfinite(chances)).item<bool>()) {
      fail<ValueError>("choice: the weights {} are not {} finite numbers from 0 up",
                       to_string(*weights), count);
    }
    eligible = count_nonzero(chances).item<std::int64_t>();
  }
  if (eligible < (replace ? std::min<std::int64_t>(wanted, 1) : wanted)) {
    fail<ValueError>("choice: cannot pick {} of {} items", wanted, eligible);
  }
  if (wanted == 0) return empty(shape, int64, queue_);
  if (!weights)
    return replace ? integers(0, count, shape) : sample(count, wanted).copy().reshape(shape);
  // With the largest weight near 1, neither their sum nor the times of the clocks can overflow.
  const Array candidates = flatnonzero(chances);
  const Array shares = scaled(pick(chances, candidates), -exponent_of(chances));
  // The first to arrive, of independent exponential clocks, is a weighted draw.
  if (!replace) {
    const Array order = argsort(pick(exponential(1, count), candidates) / shares);
    return pick(candidates, order(slice(wanted))).reshape(shape);
  }
  const Array ends = cumsum(shares);
  const Array places = searchsorted(ends, random(shape) * ends(-1), {.side = Side::Right});
  return pick(candidates, minimum(places, eligible - 1));
}

} // namespace random
} // namespace claret
