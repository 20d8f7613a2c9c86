// Sorting, searching and sets.

#include "bindings.hpp"

namespace bindings {
namespace {

using Kind = std::optional<std::string>;
using Sort = Array (*)(const Array&, cr::Int, const cr::SortOptions&);

/// Every sort is stable, which serves whatever kind is asked for.
template <Sort sort>
Array sorted(const Array& a, cr::OptionalInt axis, const Kind& kind, std::optional<bool> stable,
             bool descending) {
  if (kind && stable) throw cr::ValueError("sort: takes kind or stable, but not both");
  // NumPy looks at the first letter alone.
  if (kind && kind->find_first_of("qhmsQHMS") != 0) {
    choose<int>("sort: kind", *kind, {"quicksort", "heapsort", "mergesort", "stable"});
  }
  return sort(axis ? a : a.reshape(a.size()), axis.value_or(0), {descending});
}

template <Array (*partition)(const Array&, const cr::Dims&, cr::Int)>
Array partitioned(const Array& a, const cr::Dims& kth, cr::OptionalInt axis) {
  return partition(axis ? a : a.reshape(a.size()), kth, axis.value_or(0));
}

Any unique(const Array& ar, bool index, bool inverse, bool counts, cr::OptionalInt axis,
           bool equal_nan) {
  const cr::Unique found = cr::unique(ar, {index, inverse, counts, equal_nan, axis});
  std::vector<Array> results{found.values};
  if (index) results.push_back(found.indices);
  if (inverse) results.push_back(found.inverse_indices);
  if (counts) results.push_back(found.counts);
  return results.size() == 1 ? nb::cast(found.values) : to_tuple(results);
}

void bind_sets(nb::module_& module) {
  def(module, "unique", unique, "ar"_a, "return_index"_a = false, "return_inverse"_a = false,
      "return_counts"_a = false, optional("axis"), nb::kw_only(), "equal_nan"_a = true,
      "The distinct items in sorted order, and what else is asked for.");
  def(module, "unique_values", cr::unique_values, "x"_a,
      "The distinct items in sorted order. Every NaN is distinct.");
  def(
      module, "isin",
      [](cr::Operand element, cr::Operand test_elements, bool /*assume_unique*/, bool invert) {
        const Array found = cr::isin(std::move(element), std::move(test_elements));
        return invert ? !found : found;
      },
      "element"_a, "test_elements"_a, "assume_unique"_a = false, "invert"_a = false,
      "Whether each item is among the others.");
  def(module, "union1d", cr::union1d, "ar1"_a, "ar2"_a, "The distinct items that are in either.");
  def(module, "intersect1d", cr::intersect1d, "ar1"_a, "ar2"_a,
      "The distinct items that are in both.");
  def(module, "setdiff1d", cr::setdiff1d, "ar1"_a, "ar2"_a,
      "The distinct items of the first that are not in the second.");
}

} // namespace

void bind_sorting(nb::module_& module, ArrayClass& array) {
  def(module, "sort", sorted<cr::sort>, "a"_a, "axis"_a.none() = -1, optional("kind"),
      nb::kw_only(), optional("stable"), "descending"_a = false,
      "A copy, stably sorted along an axis, with NaN last.");
  def(
      array, "sort",
      [](Array self, cr::Int axis, const Kind& kind, std::optional<bool> stable, bool descending) {
        self.assign(sorted<cr::sort>(self, axis.value, kind, stable, descending));
      },
      "axis"_a = -1, optional("kind"), nb::kw_only(), optional("stable"), "descending"_a = false,
      "Sorts in place.");
  def_both(module, array, "argsort", sorted<cr::argsort>, "a"_a, "axis"_a.none() = -1,
           optional("kind"), nb::kw_only(), optional("stable"), "descending"_a = false,
           "The positions that would stably sort an axis.");
  def(module, "partition", partitioned<cr::partition>, "a"_a, "kth"_a, "axis"_a.none() = -1,
      "A copy with the kth item in its place. It sorts.");
  def_both(module, array, "argpartition", partitioned<cr::argpartition>, "a"_a, "kth"_a,
           "axis"_a.none() = -1, "The positions that would partition an axis.");
  def(module, "lexsort", cr::lexsort, "keys"_a, "axis"_a = -1,
      "The positions that would sort by the last key, then by the one before.");
  def_both(
      module, array, "searchsorted",
      [](const Array& a, cr::Operand v, std::string_view side, const std::optional<Array>& sorter) {
        return cr::searchsorted(
            a, std::move(v),
            {choose<cr::Side>("searchsorted: side", side, {"left", "right"}), sorter});
      },
      "a"_a, "v"_a, "side"_a = "left", optional("sorter"),
      "Where in a sorted 1-d array each value would have to be inserted.");
  def(module, "digitize", cr::digitize, "x"_a, "bins"_a, "right"_a = false,
      "The bin of each item, between edges that rise or fall.");
  bind_sets(module);
}

} // namespace bindings
