// Sorting, searching and sets.

#include "bindings.hpp"

namespace bindings {
namespace {

using Kind = std::optional<std::string>;
using Sort = Array (*)(const Array&, cr::Int, const cr::SortOptions&);

void refuse_fields(nb::handle order) {
  if (!order.is_none())
    throw cr::ValueError("sort: order names fields, which no array on a device has");
}

/// Every sort is stable, which serves whatever kind is asked for.
template <Sort sort>
Array sorted(const Array& a, cr::OptionalInt axis, const Kind& kind, nb::handle order,
             std::optional<bool> stable, bool descending) {
  refuse_fields(order);
  if (kind && stable) throw cr::ValueError("sort: takes kind or stable, but not both");
  // NumPy looks at the first letter alone.
  if (kind && kind->find_first_of("qhmsQHMS") != 0) {
    choose<int>("sort: kind", *kind, {"quicksort", "heapsort", "mergesort", "stable"});
  }
  return sort(axis ? a : a.reshape(a.size()), axis.value_or(0), {descending});
}

template <Array (*partition)(const Array&, const cr::Dims&, cr::Int)>
Array partitioned(const Array& a, const cr::Dims& kth, cr::OptionalInt axis, std::string_view kind,
                  nb::handle order) {
  choose<int>("partition: kind", kind, {"introselect"});
  refuse_fields(order);
  return partition(axis ? a : a.reshape(a.size()), kth, axis.value_or(0));
}

Any unique(const Array& ar, bool index, bool inverse, bool counts, cr::OptionalInt axis,
           bool equal_nan, bool /*sorted*/) {
  const cr::Unique found = cr::unique(ar, {index, inverse, counts, equal_nan, axis});
  std::vector<Array> results{found.values};
  if (index) results.push_back(found.indices);
  if (inverse) results.push_back(found.inverse_indices);
  if (counts) results.push_back(found.counts);
  return results.size() == 1 ? nb::cast(found.values) : to_tuple(results);
}

Any intersect(const Array& ar1, const Array& ar2, bool /*assume_unique*/, bool return_indices) {
  const Array common = cr::intersect1d(ar1, ar2);
  if (!return_indices) return nb::cast(common);
  const auto first_places = [&](const Array& a) {
    const cr::Unique own = cr::unique(a, {.indices = true});
    return cr::take(own.indices, cr::searchsorted(own.values, common));
  };
  return to_tuple({common, first_places(ar1), first_places(ar2)});
}

void bind_sets(nb::module_& module) {
  def(module, "unique", unique, "ar"_a, "return_index"_a = false, "return_inverse"_a = false,
      "return_counts"_a = false, optional("axis"), nb::kw_only(), "equal_nan"_a = true,
      "sorted"_a = true,
      "Returns the distinct items in sorted order, and whatever else the flags ask for.");
  def(module, "unique_values", cr::unique_values, "x"_a,
      "Returns the distinct items in sorted order. Every NaN is distinct.");
  def(
      module, "isin",
      [](cr::Operand element, cr::Operand test_elements, bool /*assume_unique*/, bool invert,
         const Kind& kind) {
        if (kind) choose<int>("isin: kind", *kind, {"sort", "table"});
        const Array found = cr::isin(std::move(element), std::move(test_elements));
        return invert ? !found : found;
      },
      "element"_a, "test_elements"_a, "assume_unique"_a = false, "invert"_a = false, nb::kw_only(),
      optional("kind"), "Returns whether each item is among `test_elements`.");
  def(module, "union1d", cr::union1d, "ar1"_a, "ar2"_a,
      "Returns the distinct items that are in either.");
  def(module, "intersect1d", intersect, "ar1"_a, "ar2"_a, "assume_unique"_a = false,
      "return_indices"_a = false,
      "Returns the distinct items that are in both, and if asked where each first occurs.");
  def(
      module, "setdiff1d",
      [](const Array& ar1, const Array& ar2, bool assume_unique) {
        // Items that are known to be distinct keep their order.
        return assume_unique ? cr::compress(!cr::isin(ar1.ravel(), ar2), ar1)
                             : cr::setdiff1d(ar1, ar2);
      },
      "ar1"_a, "ar2"_a, "assume_unique"_a = false,
      "Returns the distinct items of the first that are not in the second.");
  def(
      module, "setxor1d",
      [](const Array& ar1, const Array& ar2, bool /*assume_unique*/) {
        return cr::setxor1d(ar1, ar2);
      },
      "ar1"_a, "ar2"_a, "assume_unique"_a = false,
      "Returns the distinct items that are in exactly one of the two.");
}

} // namespace

void bind_sorting(nb::module_& module, ArrayClass& array) {
  def(module, "sort", sorted<cr::sort>, "a"_a, "axis"_a.none() = -1, optional("kind"),
      optional("order"), nb::kw_only(), optional("stable"), "descending"_a = false,
      "Returns a copy, stably sorted along an axis, with NaN last.");
  def(
      array, "sort",
      [](Array self, cr::Int axis, const Kind& kind, nb::handle order, std::optional<bool> stable,
         bool descending) {
        self.assign(sorted<cr::sort>(self, axis.value, kind, order, stable, descending));
      },
      "axis"_a = -1, optional("kind"), optional("order"), nb::kw_only(), optional("stable"),
      "descending"_a = false, "Sorts an axis in place.");
  def(module, "sort_complex", cr::sort_complex, "a"_a,
      "Sorts the last axis, and gives complex numbers.");
  def_both(module, array, "argsort", sorted<cr::argsort>, "a"_a, "axis"_a.none() = -1,
           optional("kind"), optional("order"), nb::kw_only(), optional("stable"),
           "descending"_a = false, "Returns the positions that would stably sort an axis.");
  def(module, "partition", partitioned<cr::partition>, "a"_a, "kth"_a, "axis"_a.none() = -1,
      "kind"_a = "introselect", optional("order"),
      "Returns a copy with the kth item in its place, none larger before it and none smaller after "
      "it.");
  def(
      array, "partition",
      [](Array self, const cr::Dims& kth, cr::Int axis, std::string_view kind, nb::handle order) {
        self.assign(partitioned<cr::partition>(self, kth, axis.value, kind, order));
      },
      "kth"_a, "axis"_a = -1, "kind"_a = "introselect", optional("order"),
      "Partitions an axis in place.");
  def_both(module, array, "argpartition", partitioned<cr::argpartition>, "a"_a, "kth"_a,
           "axis"_a.none() = -1, "kind"_a = "introselect", optional("order"),
           "Returns the positions that would partition an axis.");
  def(module, "lexsort", cr::lexsort, "keys"_a, "axis"_a = -1,
      "Returns the positions that would sort by the last key, then by the one before.");
  def_both(
      module, array, "searchsorted",
      [](const Array& a, cr::Operand v, std::string_view side, const std::optional<Array>& sorter) {
        return cr::searchsorted(
            a, std::move(v),
            {choose<cr::Side>("searchsorted: side", side, {"left", "right"}), sorter});
      },
      "a"_a, "v"_a, "side"_a = "left", optional("sorter"),
      "Returns where in a sorted 1-d array each value would have to be inserted.");
  def(module, "digitize", cr::digitize, "x"_a, "bins"_a, "right"_a = false,
      "Returns the bin of each item, between edges that rise or fall.");
  bind_sets(module);
}

} // namespace bindings
