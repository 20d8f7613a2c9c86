// Reductions, scans and statistics.

#include "bindings.hpp"

#include <nanobind/stl/pair.h>

namespace bindings {
namespace {

using cr::Axes;
using Initial = std::optional<cr::Scalar>;
using MaybeArray = std::optional<Array>;
using Reduction = Array (*)(Array, const Axes&, const cr::ReduceOptions&);
using Scan = Array (*)(const Array&, cr::OptionalInt, const cr::ScanOptions&);

/// Whole fractions pick items, which keep their dtype. Others promote with the items, unless they
/// are a plain Python number.
MaybeDType quantile_dtype(const Array& a, nb::handle q, int scale) {
  const bool is_weak = has_no_axes(q) && !nb::hasattr(q, "dtype");
  auto own = Context{"quantile"}.to<DType>(numpy("asarray")(q).attr("dtype"));
  if (own.kind() < cr::Kind::Real && scale == 1) return a.dtype();
  if (is_weak) return std::nullopt;
  if (own.kind() < cr::Kind::Real) own = cr::float64;
  return available(cr::promote_types(a.dtype(), own), a.queue());
}

/// Defines the families of functions that share one of NumPy's signatures.
struct Families {
  nb::module_& module;
  ArrayClass& array;

  /// NumPy's arrays have methods for the plain ones.
  template <class... Rest>
  void define(const char* name, auto function, const Rest&... rest) const {
    def(module, name, function, "a"_a, rest...);
    if (nb::hasattr(numpy("ndarray"), name)) def(array, name, function, rest...);
  }

  template <Reduction reduce>
  void total(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](Array a, const Axes& axis, MaybeDType dtype, Out out, bool keepdims, Initial initial) {
          return deliver(call, reduce(std::move(a), axis, {keepdims, dtype, initial}), out);
        },
        optional("axis"), optional("dtype"), optional("out"), "keepdims"_a = false,
        optional("initial"), doc);
  }

  template <Reduction reduce>
  void mean(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](Array a, const Axes& axis, MaybeDType dtype, Out out, bool keepdims) {
          return deliver(call, reduce(std::move(a), axis, {keepdims, dtype}), out);
        },
        optional("axis"), optional("dtype"), optional("out"), "keepdims"_a = false, doc);
  }

  template <Reduction reduce>
  void extreme(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](Array a, const Axes& axis, Out out, bool keepdims, Initial initial) {
          return deliver(call, reduce(std::move(a), axis, {keepdims, {}, initial}), out);
        },
        optional("axis"), optional("out"), "keepdims"_a = false, optional("initial"), doc);
  }

  template <Reduction reduce>
  void plain(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](Array a, const Axes& axis, Out out, bool keepdims) {
          return deliver(call, reduce(std::move(a), axis, {keepdims}), out);
        },
        optional("axis"), optional("out"), "keepdims"_a = false, doc);
  }

  template <Reduction reduce>
  void spread(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](Array a, const Axes& axis, MaybeDType dtype, Out out, double ddof, bool keepdims,
           std::optional<double> correction) {
          if (correction && ddof != 0)
            throw cr::ValueError(std::string(call) + ": takes ddof or correction, but not both");
          return deliver(
              call, reduce(std::move(a), axis, {keepdims, dtype, {}, correction.value_or(ddof)}),
              out);
        },
        optional("axis"), optional("dtype"), optional("out"), "ddof"_a = 0, "keepdims"_a = false,
        nb::kw_only(), optional("correction"), doc);
  }

  template <Scan scan>
  void running(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](const Array& a, cr::OptionalInt axis, MaybeDType dtype, Out out, bool include_initial) {
          return deliver(call, scan(a, axis, {dtype, include_initial}), out);
        },
        optional("axis"), optional("dtype"), optional("out"), nb::kw_only(),
        "include_initial"_a = false, doc);
  }

  template <bool skip_nans, int scale>
  void quantile(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](const Array& a, Like<Array> q, const Axes& axis, Out out, std::string_view method,
           bool keepdims) {
          choose<int>("method", method, {"linear"});
          const nb::object given = numpy("asarray")(q.object, "float64");
          auto fractions = nb::cast<std::vector<double>>(given.attr("ravel")().attr("tolist")());
          for (double& fraction : fractions) fraction /= scale;
          const cr::ReduceOptions options{keepdims, quantile_dtype(a, q.object, scale)};
          const Array values = skip_nans ? cr::nanquantile(a, fractions, axis, options)
                                         : cr::quantile(a, fractions, axis, options);
          auto shape = Context{call}.to<cr::Shape>(given.attr("shape"));
          for (int k = 1; k < values.ndim(); ++k) shape.push_back(values.shape(k));
          return deliver(call, values.reshape(shape), out);
        },
        "q"_a, optional("axis"), optional("out"), nb::kw_only(), "method"_a = "linear",
        "keepdims"_a = false, doc);
  }
};

void bind_families(const Families& f) {
  f.total<cr::sum>("sum", "The sum over some axes, or all. Integers add up in 64 bits.");
  f.total<cr::prod>("prod", "The product over some axes, or all.");
  f.total<cr::nansum>("nansum", "The sum, leaving NaNs out.");
  f.total<cr::nanprod>("nanprod", "The product, leaving NaNs out.");
  f.mean<cr::mean>("mean", "The mean over some axes, or all.");
  f.mean<cr::nanmean>("nanmean", "The mean, leaving NaNs out.");
  f.extreme<cr::min>("min", "The least item over some axes, or NaN if any is.");
  f.extreme<cr::max>("max", "The greatest item over some axes, or NaN if any is.");
  f.extreme<cr::nanmin>("nanmin", "The least item, leaving NaNs out.");
  f.extreme<cr::nanmax>("nanmax", "The greatest item, leaving NaNs out.");
  f.plain<cr::argmin>("argmin", "The position of the first NaN or least item.");
  f.plain<cr::argmax>("argmax", "The position of the first NaN or greatest item.");
  f.plain<cr::nanargmin>("nanargmin", "The position of the least item, leaving NaNs out.");
  f.plain<cr::nanargmax>("nanargmax", "The position of the greatest item, leaving NaNs out.");
  f.plain<cr::any>("any", "Whether any item is nonzero.");
  f.plain<cr::all>("all", "Whether all items are nonzero.");
  f.plain<cr::count_nonzero>("count_nonzero", "The number of nonzero items.");
  f.plain<cr::ptp>("ptp", "max - min.");
  f.plain<cr::median>("median", "The middle item, or the mean of the two.");
  f.plain<cr::nanmedian>("nanmedian", "The median, leaving NaNs out.");
  f.spread<cr::var>("var", "The variance: squared deviations, summed, over the count less `ddof`.");
  f.spread<cr::std>("std", "The square root of the variance.");
  f.spread<cr::nanvar>("nanvar", "The variance, leaving NaNs out.");
  f.spread<cr::nanstd>("nanstd", "The standard deviation, leaving NaNs out.");
  f.running<cr::cumulative_sum>("cumulative_sum", "Running sums along an axis.");
  f.running<cr::cumulative_prod>("cumulative_prod", "Running products along an axis.");
  f.running<cr::cumsum>("cumsum", "Running sums along an axis, or of the flattened array.");
  f.running<cr::cumprod>("cumprod", "Running products along an axis, or of the flattened array.");
  f.running<cr::nancumsum>("nancumsum", "Running sums, with NaN as 0.");
  f.running<cr::nancumprod>("nancumprod", "Running products, with NaN as 1.");
  f.quantile<false, 1>("quantile", "The values that a fraction q of the items lie below.");
  f.quantile<true, 1>("nanquantile", "Quantiles, leaving NaNs out.");
  f.quantile<false, 100>("percentile", "The values that q per cent of the items lie below.");
  f.quantile<true, 100>("nanpercentile", "Percentiles, leaving NaNs out.");
}

/// The variables of cov() and corrcoef(), as rows.
Array variables(const Array& m, const MaybeArray& y, bool rowvar) {
  const auto rows = [&](const Array& x) { return cr::atleast_nd(rowvar ? x : x.transpose(), 2); };
  return y ? cr::concat({rows(m), rows(*y)}) : rows(m);
}

std::pair<Array, Array> histogram(const Array& a, Like<Array> bins, nb::handle range,
                                  std::optional<bool> density, const MaybeArray& weights) {
  const Context context{"histogram"};
  cr::HistogramOptions options{.weights = weights, .density = density == true};
  if (!range.is_none()) {
    if (has_no_axes(range) || nb::len(range) != 2)
      context.refuse(range, "a pair of numbers as the range");
    const nb::object low = range[nb::int_(0)];
    const nb::object high = range[nb::int_(1)];
    options.range = {context.to<cr::Scalar>(low).real(), context.to<cr::Scalar>(high).real()};
    if (nb::hasattr(low, "dtype") || nb::hasattr(high, "dtype"))
      options.range_dtype = result_type(nb::make_tuple(low, high));
  }
  const bool is_count = has_no_axes(bins.object) || nb::isinstance<nb::str>(bins.object);
  const auto [counts, edges] =
      is_count ? cr::histogram(a, Context{"histogram"}.to<cr::Int>(bins.object), options)
               : cr::histogram(a, beside("histogram", a, bins.object), options);
  return {counts, edges};
}

} // namespace

void bind_reductions(nb::module_& module, ArrayClass& array) {
  bind_families({module, array});
  def(
      module, "average",
      [](const Array& a, const Axes& axis, const MaybeArray& weights, bool keepdims) {
        return weights ? cr::average(a, *weights, axis, {keepdims}) : cr::mean(a, axis, {keepdims});
      },
      "a"_a, optional("axis"), optional("weights"), nb::kw_only(), "keepdims"_a = false,
      "A weighted mean.");
  def<ZeroD::Array>(
      module, "cov",
      [](const Array& m, const MaybeArray& y, bool rowvar, bool bias, std::optional<double> ddof) {
        return cr::cov(variables(m, y, rowvar), ddof.value_or(bias ? 0 : 1));
      },
      "m"_a, optional("y"), "rowvar"_a = true, "bias"_a = false, optional("ddof"),
      "The covariances between rows.");
  def(
      module, "corrcoef",
      [](const Array& x, const MaybeArray& y, bool rowvar) {
        return cr::corrcoef(variables(x, y, rowvar));
      },
      "x"_a, optional("y"), "rowvar"_a = true, "The correlation coefficients between rows.");
  def(
      module, "bincount",
      [](const Array& x, const MaybeArray& weights, cr::Int minlength) {
        return cr::bincount(x, {weights, minlength});
      },
      "x"_a, optional("weights"), "minlength"_a = 0,
      "How often each integer from 0 up occurs, or the sums of their weights.");
  def(module, "histogram", histogram, "a"_a, "bins"_a = 10, optional("range"), optional("density"),
      optional("weights"), "The counts in equal bins or between given edges, and those edges.");

  def(module, "subset_min", cr::subset_min, "subset"_a, "a"_a, "min(take(a, subset)).");
  def(module, "subset_max", cr::subset_max, "subset"_a, "a"_a, "max(take(a, subset)).");
  def(module, "subset_sum", cr::subset_sum, "subset"_a, "a"_a, "sum(take(a, subset)).");
  def(module, "subset_dot", cr::subset_dot, "subset"_a, "a"_a, "b"_a,
      "dot(take(a, subset), take(b, subset)).");
}

} // namespace bindings
