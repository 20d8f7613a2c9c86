// The rules for matrix products, correlations, recursive filters and Fourier transforms.

#include "ops/linalg/stacks.hpp"
#include "ops/manipulation/padding.hpp"
#include "transform/rules/rule.hpp"

namespace claret::transform {
namespace {

using ops::conjugated;
using ops::rank_of;

/// A stack of matrices as one tall matrix.
Array stacked_rows(const Array& a) {
  return a.reshape(core::product(core::part(a.shape(), 0, rank_of(a) - 1)), a.shape(-1));
}

void pull_product(const Pull& pull) {
  const bool has_row = pull.shape(0).size() == 1;
  const bool has_column = pull.shape(1).size() == 1;
  Array g = pull.cotangents[0];
  if (has_column) g = expand_dims(g, -1);
  if (has_row) g = expand_dims(g, -2);
  if (pull.wants(0)) {
    const Array b = has_column ? expand_dims(pull.operands[1], -1) : pull.operands[1];
    const Array own = matmul(g, ops::adjoint(b));
    pull.add(0, has_row ? squeeze(own, -2) : own);
  }
  if (pull.wants(1)) {
    const Array a = atleast_nd(pull.operands[0], 2);
    // One product then also adds up the stack.
    const Array own = pull.shape(1).size() <= 2
                          ? matmul(ops::adjoint(stacked_rows(a)), stacked_rows(g))
                          : matmul(ops::adjoint(a), g);
    pull.add(1, has_column ? squeeze(own, -1) : own);
  }
}

Arrays multiply_examples(const Batch& batch) {
  const Array& a = batch.operands[0];
  const Array& b = batch.operands[1];
  if (!batch.is_batched[1] && b.ndim() <= 2) {
    const Shape rows = core::part(a.shape(), 0, rank_of(a) - 1);
    return {matmul(stacked_rows(a), b)
                .reshape(core::joined(rows, core::part(b.shape(), 1, rank_of(b))))};
  }
  if (!batch.is_batched[0] && a.ndim() <= 2 && batch.rank(1) == 1)
    return {matmul(b, a.transpose())};
  const bool has_row = batch.rank(0) == 1;
  const bool has_column = batch.rank(1) == 1;
  const Batch matrices{batch.operation,
                       {has_row ? expand_dims(a, -2) : a, has_column ? expand_dims(b, -1) : b},
                       batch.is_batched,
                       batch.size};
  Array product = apply_aligned(matrices)[0];
  if (has_row) product = squeeze(product, -2);
  return {has_column ? squeeze(product, -1) : product};
}

/// Items `first` up to first + count of the last axis, which is continued with zeros both ways.
Array stretch(const Array& a, std::int64_t first, std::int64_t count) {
  const std::int64_t before = std::max<std::int64_t>(-first, 0);
  const std::int64_t after = std::max<std::int64_t>(first + count - a.shape(-1), 0);
  return ops::pad_along(a, -1, before, after)(ellipsis,
                                              slice(first + before, first + before + count));
}

/// result[k] = sum of signal[k + j + first] * weights[j].
Array correlated(const Array& signal, const Array& weights, std::int64_t first,
                 std::int64_t count) {
  return ops::slide(stretch(signal, first, count + weights.size() - 1), weights, 0, count);
}

Rule correlation_rule(const Array& /*longer*/, const Array& /*shorter*/, std::int64_t lead,
                      std::int64_t /*count*/) {
  return bilinear([lead](const Pull& pull) {
    const Array& g = pull.cotangents[0];
    const std::int64_t taps = pull.shape(1)[0];
    if (pull.wants(0))
      pull.add(
          0, correlated(g, flip(conjugated(pull.operands[1])), lead + 1 - taps, pull.shape(0)[0]));
    if (pull.wants(1)) pull.add(1, correlated(conjugated(pull.operands[0]), g, -lead, taps));
  });
}

Rule filter_rule(const Array& /*padded*/, const Array& /*weights*/, std::size_t axis,
                 bool skips_zeros) {
  const auto pull_back = [=](const Pull& pull) {
    const Array& g = pull.cotangents[0];
    const std::int64_t taps = pull.shape(1)[0];
    if (pull.wants(0)) {
      pull.add(0, ops::filtered_along(ops::pad_along(g, axis, taps - 1, taps - 1),
                                      flip(pull.operands[1]), axis, skips_zeros));
    }
    if (!pull.wants(1)) return;
    const Array windows = sliding_window_view(pull.operands[0], taps, axis);
    pull.add(1, ops::weigh(expand_dims(g, -1), windows));
  };
  return bilinear(pull_back, [=](const Batch& batch) {
    if (batch.is_batched[1]) return Arrays();
    return Arrays{ops::filtered_along(batch.operands[0], batch.operands[1], axis + 1, skips_zeros)};
  });
}

/// For each result of a recursive filter, the earlier ones that its factors multiply.
Array earlier_results(const Array& y, std::int64_t order) {
  return flip(sliding_window_view(stretch(y, -order, y.shape(-1) + order - 1), order, -1), -1);
}

Rule recursion_rule() {
  return {.push =
              [](const Site& site, const Arrays& tangents) {
                const Array& factors = site.operands[1];
                Array input = tangents[0];
                if (is_bound(tangents[1]))
                  input = plus(
                      input,
                      -sum(earlier_results(site.results[0], factors.size()) * tangents[1], -1));
                return Arrays{ops::recurred(input, factors)};
              },
          .pull =
              [](const Pull& pull) {
                const Array& factors = pull.operands[1];
                const Array g =
                    flip(ops::recurred(flip(pull.cotangents[0], -1), conjugated(factors)), -1);
                pull.add(0, g);
                if (pull.wants(1))
                  pull.add(1, expand_dims(-g, -1) *
                                  earlier_results(conjugated(pull.results[0]), factors.size()));
              },
          .batch =
              [](const Batch& batch) {
                return batch.is_batched[1] ? Arrays() : batch.operation.apply(batch.operands);
              }};
}

/// How many items of a whole spectrum each one of its first half stands for.
Array multiplicities(std::int64_t length, const Array& like) {
  const Array k = arange(length / 2 + 1, int64, like.queue());
  return where(k == 0 || 2 * k == length, 1, 2).astype(ops::real_dtype(like));
}

Rule transform_rule(const Array& /*a*/, const primitives::Transform& transform) {
  const auto pull_back = [&transform](const Pull& pull) {
    const Array& g = pull.cotangents[0];
    Dims axes;
    for (auto axis = -std::ssize(transform.lengths); axis < 0; ++axis) axes.push_back(axis);
    // The adjoint goes the other way, with the same factor.
    const bool divides = transform.inverse && transform.divides;
    const fft::OptionsN options{transform.lengths, axes,
                                divides == transform.inverse ? fft::Norm::Forward
                                                             : fft::Norm::Backward};
    if (!transform.real)
      return pull.add(0, (transform.inverse ? fft::fftn : fft::ifftn)(g, options));
    const Array counts = multiplicities(transform.lengths.back(), g);
    pull.add(0, transform.inverse ? fft::rfftn(g, options) * counts
                                  : fft::irfftn(g / counts, options));
  };
  return linear(Needs::None, pull_back, apply_spread);
}

} // namespace

void add_product_rules(Rulebook& book) {
  book.add_fixed<Array, const Array&, const Array&>(matmul,
                                                    bilinear(pull_product, multiply_examples));
  book.add(ops::slide, correlation_rule);
  book.add(ops::filtered_along, filter_rule);
  book.add_fixed(ops::recurred, recursion_rule());
  book.add(ops::transformed_by_primitive, transform_rule);
}

} // namespace claret::transform
