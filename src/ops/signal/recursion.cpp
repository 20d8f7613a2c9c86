// Recursive filters. The numerator is a convolution, and the denominator a recurrence from rest.

#include "ops/checks.hpp"
#include "ops/entries.hpp"
#include "ops/manipulation/padding.hpp"
#include "ops/ndimage/windows.hpp"

#include <claret/signal.hpp>

namespace claret::signal {

using namespace ops;

namespace {

/// Zeros after the last axis up to this length, or else its start.
Array with_length(const Array& a, std::int64_t length) {
  return pad_along(a(ellipsis, slice(length)), -1, 0,
                   std::max<std::int64_t>(length - a.shape(-1), 0));
}

/// Items `first` to first + count of the full convolution along the last axis.
Array convolved(const Array& x, const Array& taps, std::int64_t first, std::int64_t count) {
  Window window{core::filled(rank_of(x), 1),
                core::filled(rank_of(x), 0),
                x.shape(),
                {rank_of(x), Mode::Constant}};
  window.size.back() = taps.size();
  window.lead.back() = taps.size() - 1 - first;
  window.result.back() = count;
  if (x.size() == 0) return zeros(window.result, taps.dtype(), x.queue());
  return weighted_sums(x, window, flip(taps).reshape(window.size));
}

DType filtered_dtype(const Array& x, std::initializer_list<std::optional<Array>> others) {
  require_scalars(x);
  DType dtype = x.dtype();
  for (const std::optional<Array>& other : others)
    dtype = other ? promote_types(dtype, other->dtype()) : dtype;
  return dtype.kind() < Kind::Real ? x.queue().default_float()
                                   : available(x, computed_as(dtype).scalar_type());
}

void require_coefficients(const Array& b, const Array& a) {
  for (const Array& coefficients : {b, a}) {
    if (coefficients.ndim() > 1 || coefficients.size() == 0)
      fail<ValueError>("lfilter: needs one axis of coefficients, not shape {}",
                       coefficients.shape());
  }
  refuse_now(atleast_nd(a, 1)(0) == 0, Failure::ZeroDenominator);
}

void require_sections(const Array& sections) {
  if (sections.ndim() != 2 || sections.shape(0) == 0 || sections.shape(1) != 6)
    fail<ValueError>("sections: needs a row of 6 numbers for each section, not shape {}",
                     sections.shape());
  refuse_now(sections(slice(), 3) == 0, Failure::ZeroDenominator);
}

/// It waits for the device.
std::int64_t margin_for(const Array& sections) {
  const std::vector<float> is_nonzero = (sections != 0).astype(float32).get<float>();
  return default_margin({is_nonzero.begin(), is_nonzero.end()});
}

/// The state in which a constant input of 1 leaves a filter, with its coefficients along the last
/// axis.
Array steady_state(const Array& b, const Array& a) {
  const std::int64_t length = std::max(a.shape(-1), b.shape(-1));
  const Array gain = sum(b, -1, keepdims) / sum(a, -1, keepdims);
  const Array excess =
      (with_length(b, length) - gain * with_length(a, length)) / a(ellipsis, slice(1));
  return flip(cumsum(excess(ellipsis, slice({}, 0, -1)), -1), -1).copy();
}

/// The same for sections in a row, each of which gets what the earlier ones make of the 1.
Array steady_states(const Array& sections) {
  const Array b = sections(slice(), slice(3));
  const Array a = sections(slice(), slice(3, 6));
  const Array gains = sum(b, 1, keepdims) / sum(a, 1, keepdims);
  return cumulative_prod(gains, 0, {.include_initial = true})(slice(-1)) * steady_state(b, a);
}

/// Extends both ends of a signal, and calls `filter` on the lines and then on their reverse.
template <class Filter>
Array there_and_back(const Array& x, std::int64_t margin, Int axis, const PadOptions& extension,
                     const Filter& filter) {
  const std::int64_t length = x.shape(axis);
  if (margin < 0 || margin >= length)
    fail<ValueError>(
        "filtfilt: the padding of {} items must be from 0 up, and shorter than the signal's {}",
        margin, length);
  const Array lines = pad_along(moveaxis(x, axis.value, -1), -1, margin, margin, extension);
  const Array y = flip(filter(flip(filter(lines), -1)), -1);
  return moveaxis(y(ellipsis, slice(margin, margin + length)), -1, axis.value).copy();
}

Filtered filtered(const Array& b, const Array& a, const Array& x, const RecursionOptions& options) {
  const DType dtype = filtered_dtype(x, {b, a, options.state});
  const Array denominator = as(atleast_nd(a, 1), dtype);
  const Array taps = as(atleast_nd(b, 1), dtype) / denominator(0);
  const Array factors = denominator(slice(1, {})) / denominator(0);
  const std::int64_t order = std::max(a.size(), b.size()) - 1;
  const Array lines = moveaxis(x, options.axis.value, -1);
  const std::int64_t length = lines.shape(-1);

  // A state is what the past adds to the next few inputs of the recurrence.
  Array input = convolved(lines, taps, 0, length);
  Array state = convolved(lines, taps, length, order);
  if (options.state) {
    Shape shape = x.shape();
    shape[axis_of(x, options.axis)] = order;
    if (options.state->ndim() != x.ndim() || options.state->shape(options.axis) != order)
      fail<ValueError>("lfilter: needs a state of shape {}, not {}", shape, options.state->shape());
    const Array past = moveaxis(broadcast_to(*options.state, shape), options.axis.value, -1);
    input = input + with_length(past, length);
    state = state + with_length(past(ellipsis, slice(length, {})), order);
  }
  const Array y = recurred(input, factors);
  if (factors.size() > 0) state = state - convolved(y, factors, length - 1, order);
  return {moveaxis(y, -1, options.axis.value).copy(),
          moveaxis(state, -1, options.axis.value).copy()};
}

Filtered in_sections(const Array& sections, const Array& x, const RecursionOptions& options) {
  if (options.state && (options.state->ndim() == 0 || options.state->shape(0) != sections.shape(0)))
    fail<ValueError>("sosfilt: needs a state for each of {} sections, not shape {}",
                     sections.shape(0), options.state->shape());
  Array y = x;
  std::vector<Array> states;
  for (const Array& section : sections) {
    RecursionOptions own{options.axis};
    if (options.state) own.state = (*options.state)(states.size());
    const Filtered result = filtered(section(slice(3)), section(slice(3, 6)), y, own);
    y = result.y;
    // A pending state would keep this section's whole input and output alive.
    eval(y, result.state);
    states.push_back(result.state);
  }
  return {y, stack(states)};
}

} // namespace

Filtered lfilter(const Array& b, const Array& a, const Array& x, const RecursionOptions& options) {
  const Caller caller("lfilter");
  require_coefficients(b, a);
  return filtered(b, a, x, options);
}

Array lfilter_zi(const Array& b, const Array& a) {
  const Caller caller("lfilter_zi");
  require_coefficients(b, a);
  const DType dtype = filtered_dtype(b, {a});
  return steady_state(as(atleast_nd(b, 1), dtype), as(atleast_nd(a, 1), dtype));
}

Array filtfilt(const Array& b, const Array& a, const Array& x, OptionalInt margin, Int axis,
               const PadOptions& extension) {
  const Caller caller("filtfilt");
  const Array steady = lfilter_zi(b, a);
  return there_and_back(
      as(x, filtered_dtype(x, {steady})), margin.value_or(3 * std::max(a.size(), b.size())), axis,
      extension, [&](const Array& lines) {
        return filtered(b, a, lines, {.state = steady * lines(ellipsis, slice(1))}).y;
      });
}

Array sosfilt_zi(const Array& sections) {
  const Caller caller("sosfilt_zi");
  require_sections(sections);
  return steady_states(as(sections, filtered_dtype(sections, {})));
}

Filtered sosfilt(const Array& sections, const Array& x, const RecursionOptions& options) {
  const Caller caller("sosfilt");
  require_sections(sections);
  return in_sections(sections, x, options);
}

std::int64_t default_margin(const std::vector<double>& sections) {
  // A section whose last coefficient is 0 adds only one to the order.
  std::int64_t order_of_b = 0;
  std::int64_t order_of_a = 0;
  for (std::size_t row = 0; row + 6 <= sections.size(); row += 6) {
    order_of_b += sections[row + 2] == 0 ? 1 : 2;
    order_of_a += sections[row + 5] == 0 ? 1 : 2;
  }
  return 3 * (std::max(order_of_b, order_of_a) + 1);
}

Array sosfiltfilt(const Array& sections, const Array& x, OptionalInt margin, Int axis,
                  const PadOptions& extension) {
  const Caller caller("sosfiltfilt");
  require_sections(sections);
  const DType dtype = filtered_dtype(x, {sections});
  Shape shape = core::filled(rank_of(x) + 1, 1);
  shape[0] = sections.shape(0);
  shape.back() = 2;
  const Array steady = steady_states(as(sections, dtype)).reshape(shape);
  return there_and_back(
      as(x, dtype), margin ? *margin : margin_for(sections), axis, extension,
      [&](const Array& lines) {
        return in_sections(sections, lines, {.state = steady * lines(ellipsis, slice(1))}).y;
      });
}

} // namespace claret::signal

namespace claret {

Array ops::recurred(const Array& x, const Array& factors) {
  if (factors.size() == 0 || x.size() == 0) return x;
  if (is_logging()) return logged("lfilter", recurred, x, factors);
  Call call("lfilter", x);
  return call
      .result(primitives::recur(site_of(call), call.capture(x.reshape(-1, x.shape(-1))),
                                call.capture(factors)))
      .reshape(x.shape());
}

} // namespace claret
