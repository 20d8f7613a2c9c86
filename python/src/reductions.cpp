// Reductions, scans and quantiles.

#include "bindings.hpp"
#include "host.hpp"
#include "sources.hpp"

namespace bindings {
namespace {

using cr::Axes;
using Initial = std::optional<cr::Scalar>;
using MaybeArray = std::optional<Array>;
using Reduction = Array (*)(Array, const Axes&, const cr::ReduceOptions&);
using Scan = Array (*)(const Array&, cr::OptionalInt, const cr::ScanOptions&);

cr::QuantileMethod quantile_method(std::string_view name) {
  return choose<cr::QuantileMethod>("quantile: method", name,
                                    {"inverted_cdf", "closest_observation", "lower", "higher",
                                     "nearest", "midpoint", "averaged_inverted_cdf",
                                     "interpolated_inverted_cdf", "hazen", "weibull", "linear",
                                     "median_unbiased", "normal_unbiased"});
}

cr::Fractions to_fractions(const Context& context, nb::handle q) {
  const nb::object numbers = to_numpy(context, q, cr::float64);
  cr::Fractions fractions(nb::cast<std::vector<double>>(numbers.attr("ravel")().attr("tolist")()));
  fractions.shape = context.to<cr::Shape>(numbers.attr("shape"));
  fractions.dtype = native_dtype(context, numpy("asarray")(q).attr("dtype"));
  fractions.is_weak = has_no_axes(q) && !nb::hasattr(q, "dtype");
  return fractions;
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
        [](Array a, const Axes& axis, MaybeDType dtype, Out out, bool keepdims, Initial initial,
           Like<Array> where) {
          warn_of_cast(a.dtype(), dtype);
          const MaybeArray mask = to_mask(call, a, where);
          return deliver(
              call, reduce(std::move(a), axis, {keepdims, dtype, initial, 0, pointer_to(mask)}),
              out);
        },
        optional("axis"), optional("dtype"), optional("out"), "keepdims"_a = false,
        optional("initial"), "where"_a = true, doc);
  }

  template <Reduction reduce>
  void mean(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](Array a, const Axes& axis, MaybeDType dtype, Out out, bool keepdims, Like<Array> where) {
          warn_of_cast(a.dtype(), dtype);
          const MaybeArray mask = to_mask(call, a, where);
          return deliver(
              call, reduce(std::move(a), axis, {keepdims, dtype, {}, 0, pointer_to(mask)}), out);
        },
        optional("axis"), optional("dtype"), optional("out"), "keepdims"_a = false, nb::kw_only(),
        "where"_a = true, doc);
  }

  template <Reduction reduce>
  void extreme(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](Array a, const Axes& axis, Out out, bool keepdims, Initial initial, Like<Array> where) {
          const MaybeArray mask = to_mask(call, a, where);
          return deliver(
              call, reduce(std::move(a), axis, {keepdims, {}, initial, 0, pointer_to(mask)}), out);
        },
        optional("axis"), optional("out"), "keepdims"_a = false, optional("initial"),
        "where"_a = true, doc);
  }

  template <Reduction reduce>
  void truth(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](Array a, const Axes& axis, Out out, bool keepdims, Like<Array> where) {
          const MaybeArray mask = to_mask(call, a, where);
          return deliver(
              call, reduce(std::move(a), axis, {.keepdims = keepdims, .where = pointer_to(mask)}),
              out);
        },
        optional("axis"), optional("out"), "keepdims"_a = false, nb::kw_only(), "where"_a = true,
        doc);
  }

  template <Reduction reduce>
  void middle(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](Array a, const Axes& axis, Out out, bool /*overwrite_input*/, bool keepdims) {
          return deliver(call, reduce(std::move(a), axis, {keepdims}), out);
        },
        optional("axis"), optional("out"), "overwrite_input"_a = false, "keepdims"_a = false, doc);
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
           Like<Array> where, const MaybeArray& mean, std::optional<double> correction) {
          const MaybeArray mask = to_mask(call, a, where);
          if (correction && ddof != 0)
            throw cr::ValueError(std::string(call) + ": takes ddof or correction, but not both");
          return deliver(call,
                         reduce(std::move(a), axis,
                                {keepdims,
                                 dtype,
                                 {},
                                 correction.value_or(ddof),
                                 pointer_to(mask),
                                 pointer_to(mean)}),
                         out);
        },
        optional("axis"), optional("dtype"), optional("out"), "ddof"_a = 0, "keepdims"_a = false,
        nb::kw_only(), "where"_a = true, optional("mean"), optional("correction"), doc);
  }

  template <Scan scan>
  void running(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](const Array& a, cr::OptionalInt axis, MaybeDType dtype, Out out, bool include_initial) {
          warn_of_cast(a.dtype(), dtype);
          return deliver(call, scan(a, axis, {dtype, include_initial}), out);
        },
        optional("axis"), optional("dtype"), optional("out"), nb::kw_only(),
        "include_initial"_a = false, doc);
  }

  template <auto estimate>
  void quantile(const char* name, const char* doc) const {
    static const char* const call = name;
    define(
        name,
        [](const Array& a, Like<Array> q, const Axes& axis, Out out, bool /*overwrite_input*/,
           std::string_view method, bool keepdims, const MaybeArray& weights) {
          const cr::QuantileRule rule{quantile_method(method), weights};
          return deliver(call, estimate(a, to_fractions({call}, q.object), axis, {keepdims}, rule),
                         out);
        },
        "q"_a, optional("axis"), optional("out"), "overwrite_input"_a = false,
        "method"_a = "linear", "keepdims"_a = false, nb::kw_only(), optional("weights"), doc);
  }
};

void bind_families(const Families& f) {
  f.total<cr::sum>("sum", "Returns the sum over some axes, or all. Integers add up in 64 bits.");
  f.total<cr::prod>("prod", "Returns the product over some axes, or all.");
  f.total<cr::nansum>("nansum", "Returns the sum, leaving NaNs out.");
  f.total<cr::nanprod>("nanprod", "Returns the product, leaving NaNs out.");
  f.mean<cr::mean>("mean", "Returns the mean over some axes, or all.");
  f.mean<cr::nanmean>("nanmean", "Returns the mean, leaving NaNs out.");
  f.extreme<cr::min>("min", "Returns the least item over some axes, or NaN if any is.");
  f.extreme<cr::max>("max", "Returns the greatest item over some axes, or NaN if any is.");
  f.extreme<cr::nanmin>("nanmin", "Returns the least item, leaving NaNs out.");
  f.extreme<cr::nanmax>("nanmax", "Returns the greatest item, leaving NaNs out.");
  f.plain<cr::argmin>("argmin", "Returns the position of the first NaN or least item.");
  f.plain<cr::argmax>("argmax", "Returns the position of the first NaN or greatest item.");
  f.plain<cr::nanargmin>("nanargmin", "Returns the position of the least item, leaving NaNs out.");
  f.plain<cr::nanargmax>("nanargmax",
                         "Returns the position of the greatest item, leaving NaNs out.");
  f.truth<cr::any>("any", "Returns whether any item is nonzero.");
  f.truth<cr::all>("all", "Returns whether all items are nonzero.");
  f.plain<cr::count_nonzero>("count_nonzero", "Returns the number of nonzero items.");
  f.plain<cr::ptp>("ptp",
                   "Returns the range of the items, which is their maximum minus their minimum.");
  f.middle<cr::median>("median", "Returns the middle item, or the mean of the middle two.");
  f.middle<cr::nanmedian>("nanmedian", "Returns the median, leaving NaNs out.");
  f.spread<cr::var>("var", "Returns the variance: the sum of the squared deviations from the mean, "
                           "divided by the count minus `ddof`.");
  f.spread<cr::std>("std",
                    "Returns the standard deviation, which is the square root of the variance.");
  f.spread<cr::nanvar>("nanvar", "Returns the variance, leaving NaNs out.");
  f.spread<cr::nanstd>("nanstd", "Returns the standard deviation, leaving NaNs out.");
  f.running<cr::cumulative_sum>("cumulative_sum", "Returns the running sums along an axis.");
  f.running<cr::cumulative_prod>("cumulative_prod", "Returns the running products along an axis.");
  f.running<cr::cumsum>("cumsum",
                        "Returns the running sums along an axis, or of the flattened array.");
  f.running<cr::cumprod>("cumprod",
                         "Returns the running products along an axis, or of the flattened array.");
  f.running<cr::nancumsum>("nancumsum", "Returns the running sums, with NaN as 0.");
  f.running<cr::nancumprod>("nancumprod", "Returns the running products, with NaN as 1.");
  f.quantile<cr::quantile>("quantile",
                           "Returns the values that a fraction q of the items lie below.");
  f.quantile<cr::nanquantile>("nanquantile", "Returns quantiles, leaving NaNs out.");
  f.quantile<cr::percentile>("percentile",
                             "Returns the values that q per cent of the items lie below.");
  f.quantile<cr::nanpercentile>("nanpercentile", "Returns percentiles, leaving NaNs out.");
}

} // namespace

void bind_reductions(nb::module_& module, ArrayClass& array) {
  bind_families({module, array});
  def(module, "subset_min", cr::subset_min, "subset"_a, "a"_a,
      "Returns the least of the items at the row-major positions `subset`.");
  def(module, "subset_max", cr::subset_max, "subset"_a, "a"_a,
      "Returns the greatest of the items at the row-major positions `subset`.");
  def(module, "subset_sum", cr::subset_sum, "subset"_a, "a"_a,
      "Returns the sum of the items at the row-major positions `subset`.");
  def(module, "subset_dot", cr::subset_dot, "subset"_a, "a"_a, "b"_a,
      "Returns the sum of a * b over the row-major positions `subset`.");
}

} // namespace bindings
