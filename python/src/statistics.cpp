// Weighted means, covariances and histograms.

#include "bindings.hpp"

#include <nanobind/stl/pair.h>

namespace bindings {
namespace {

using MaybeArray = std::optional<Array>;

/// The variables of cov() and corrcoef(), as rows.
Array variables(const Array& m, const MaybeArray& y, bool rowvar) {
  const auto rows = [&](const Array& x) { return cr::atleast_nd(rowvar ? x : x.transpose(), 2); };
  return y ? cr::concat({rows(m), rows(*y)}) : rows(m);
}

Array as_given(const Array& a, MaybeDType dtype) {
  return dtype ? a.astype(*dtype) : a;
}

Any average(const Array& a, const cr::Axes& axis, const MaybeArray& weights, bool returned,
            bool keepdims) {
  const Array mean =
      weights ? cr::average(a, *weights, axis, {keepdims}) : cr::mean(a, axis, {keepdims});
  if (!returned) return as_result(mean);
  const bool is_whole = !weights || weights->shape() == a.shape();
  const Array totals =
      is_whole ? cr::sum(weights.value_or(cr::ones_like(a)), axis, {keepdims, mean.dtype()})
               : cr::full_like(mean, cr::sum(*weights));
  return nb::make_tuple(as_result(mean), as_result(totals));
}

cr::HistogramOptions options_for(nb::handle range, const MaybeArray& weights,
                                 bool density = false) {
  const Context context{"histogram"};
  cr::HistogramOptions options{.weights = weights, .density = density};
  if (!range.is_none()) {
    if (has_no_axes(range) || nb::len(range) != 2)
      context.refuse(range, "a pair of numbers as the range");
    const nb::object low = range[nb::int_(0)];
    const nb::object high = range[nb::int_(1)];
    options.range = {context.to<cr::Scalar>(low).real(), context.to<cr::Scalar>(high).real()};
    if (nb::hasattr(low, "dtype") || nb::hasattr(high, "dtype"))
      options.range_dtype = result_type(nb::make_tuple(low, high));
  }
  return options;
}

/// The number of bins, unless they are given as edges.
cr::OptionalInt count_of(const Array& a, nb::handle bins, const cr::HistogramOptions& options) {
  if (nb::isinstance<nb::str>(bins)) {
    return cr::count_bins(
        a,
        choose<cr::BinRule>("histogram: bins", nb::cast<std::string_view>(bins),
                            {"auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges"}),
        options);
  }
  if (!has_no_axes(bins)) return {};
  return Context{"histogram"}.to<cr::Int>(bins).value;
}

std::pair<Array, Array> histogram(const Array& a, Like<Array> bins, nb::handle range,
                                  std::optional<bool> density, const MaybeArray& weights) {
  const cr::HistogramOptions options = options_for(range, weights, density == true);
  const cr::OptionalInt count = count_of(a, bins.object, options);
  const auto [counts, edges] = count
                                   ? cr::histogram(a, *count, options)
                                   : cr::histogram(a, beside("histogram", a, bins.object), options);
  return {counts, edges};
}

Array bin_edges(const Array& a, Like<Array> bins, nb::handle range, const MaybeArray& weights) {
  const cr::HistogramOptions options = options_for(range, weights);
  if (const cr::OptionalInt count = count_of(a, bins.object, options))
    return cr::histogram_bin_edges(a, *count, options);
  return cr::histogram(a, beside("histogram_bin_edges", a, bins.object)).edges;
}

} // namespace

void bind_statistics(nb::module_& module) {
  def(module, "average", average, "a"_a, optional("axis"), optional("weights"),
      "returned"_a = false, nb::kw_only(), "keepdims"_a = false,
      "Returns a weighted mean, and if `returned` the sum of its weights.");
  def<ZeroD::Array>(
      module, "cov",
      [](const Array& m, const MaybeArray& y, bool rowvar, bool bias, std::optional<double> ddof,
         const MaybeArray& fweights, const MaybeArray& aweights, MaybeDType dtype) {
        return as_given(cr::weighted_cov(variables(m, y, rowvar),
                                         {ddof.value_or(bias ? 0 : 1), fweights, aweights}),
                        dtype);
      },
      "m"_a, optional("y"), "rowvar"_a = true, "bias"_a = false, optional("ddof"),
      optional("fweights"), optional("aweights"), nb::kw_only(), optional("dtype"),
      "Returns the covariances between rows.");
  def(
      module, "corrcoef",
      [](const Array& x, const MaybeArray& y, bool rowvar, MaybeDType dtype) {
        return as_given(cr::corrcoef(variables(x, y, rowvar)), dtype);
      },
      "x"_a, optional("y"), "rowvar"_a = true, nb::kw_only(), optional("dtype"),
      "Returns the correlation coefficients between rows.");
  def(
      module, "bincount",
      [](const Array& x, const MaybeArray& weights, cr::Int minlength) {
        return cr::bincount(x, {weights, minlength});
      },
      "x"_a, optional("weights"), "minlength"_a = 0,
      "Returns how often each integer from 0 up occurs, or the sums of their weights.");
  def(module, "histogram", histogram, "a"_a, "bins"_a = 10, optional("range"), optional("density"),
      optional("weights"),
      "Returns the counts in equal bins or between given edges, and those edges.");

  def(module, "histogram_bin_edges", bin_edges, "a"_a, "bins"_a = 10, optional("range"),
      optional("weights"), "Returns the edges that histogram would use.");
  def(
      module, "_histogramdd",
      [](const Array& points, const std::vector<Array>& edges, bool density,
         const MaybeArray& weights) {
        return cr::histogramdd(points, edges, {.weights = weights, .density = density});
      },
      "points"_a, "edges"_a, "density"_a, optional("weights"));
}

} // namespace bindings
