// Sorting, searching and sets. The order is NumPy's: NaN comes last, the two zeros are equal, and
// complex numbers go by their real parts first.
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <vector>

namespace claret {

/// The options of sort() and argsort().
struct SortOptions {
  /// Reverses the order, but not that of equal items.
  bool descending = false;
};

/// Returns a copy that is sorted along an axis. The sort is stable.
/// It runs as separate kernels.
CLARET_API Array sort(const Array& a, Int axis = -1, const SortOptions& options = {});
/// Returns the positions that would stably sort an axis.
/// It runs as separate kernels.
CLARET_API Array argsort(const Array& a, Int axis = -1, const SortOptions& options = {});
/// Sorts the last axis, and gives complex numbers. Real floats, and integers of more than 16 bits,
/// become the widest that the device has.
/// It runs as separate kernels.
CLARET_API Array sort_complex(const Array& a);
/// Returns the positions that would sort by the last key, then among equals by the one before, and
/// so on.
/// It runs as separate kernels.
CLARET_API Array lexsort(const std::vector<Array>& keys, Int axis = -1);

/// Returns a copy with, at each of the places `kth`, the item that a sort would put there. None
/// before it is larger, and none after it is smaller.
/// It runs as separate kernels.
/// Unlike NumPy, it may leave the items between the chosen places in another order.
CLARET_API Array partition(const Array& a, const Dims& kth, Int axis = -1);
/// Returns the positions that would partition an axis.
/// It runs as separate kernels.
/// Unlike NumPy, it may leave the items between the chosen places in another order.
CLARET_API Array argpartition(const Array& a, const Dims& kth, Int axis = -1);

/// The end of a run of equal items at which a value is inserted.
enum class Side : std::uint8_t { Left, Right };

/// The options of searchsorted().
struct SearchOptions {
  /// Which end of a run of equal items to give.
  Side side = Side::Left;
  /// The argsort of an array that is not sorted.
  std::optional<Array> sorter{};
};

/// Returns where in a sorted 1-d array each value would have to be inserted.
/// It runs as separate kernels.
/// Unlike NumPy, it gives a plain number the array's dtype, as the Array API standard says.
CLARET_API Array searchsorted(const Array& sorted, Operand values,
                              const SearchOptions& options = {});
/// Returns the bin of each item, between edges that rise or fall.
/// It waits for the device to see whether the edges rise or fall.
CLARET_API Array digitize(const Array& a, const Array& edges, bool right = false);
/// Returns whether each item is among the candidates.
/// It runs as separate kernels.
/// Unlike NumPy, it gives a plain number the array's dtype, as the Array API standard says.
CLARET_API Array isin(Operand items, Operand candidates);

/// The distinct items in sorted order. The three other members are empty handles unless they were
/// asked for.
struct Unique {
  Array values;
  /// Where each first occurs.
  Array indices{};
  /// For each item of the input, in its shape, the place of its value.
  Array inverse_indices{};
  Array counts{};
};

/// The options of unique(). The first three ask for the members of Unique with those names.
struct UniqueOptions {
  bool indices = false;
  bool inverse_indices = false;
  bool counts = false;
  /// Whether all NaNs are one value.
  bool equal_nan = true;
  /// Looks for distinct slices along this axis, rather than items.
  OptionalInt axis{};
};

/// Returns the distinct items in sorted order, and whatever else the options ask for.
/// It waits for the device to count them.
CLARET_API Unique unique(const Array& a, const UniqueOptions& options = {});

/// Returns the distinct items in sorted order. Every NaN is distinct.
/// It waits for the device to count them.
CLARET_API Array unique_values(const Array& a);
/// Returns the distinct items, and how often each occurs. Every NaN is distinct.
/// It waits for the device to count them.
CLARET_API Unique unique_counts(const Array& a);
/// Returns the distinct items, and each item's place among them. Every NaN is distinct.
/// It waits for the device to count them.
CLARET_API Unique unique_inverse(const Array& a);
/// Returns the distinct items with all the other members of Unique. Every NaN is distinct.
/// It waits for the device to count them.
CLARET_API Unique unique_all(const Array& a);

/// Returns the distinct items that are in either array, sorted.
/// It waits for the device to count them.
CLARET_API Array union1d(const Array& a, const Array& b);
/// Returns the distinct items that are in both arrays, sorted.
/// It waits for the device to count them.
CLARET_API Array intersect1d(const Array& a, const Array& b);
/// Returns the distinct items of `a` that are not in `b`, sorted.
/// It waits for the device to count them.
CLARET_API Array setdiff1d(const Array& a, const Array& b);
/// Returns the distinct items that are in exactly one of the two.
/// It waits for the device to count them.
CLARET_API Array setxor1d(const Array& a, const Array& b);

} // namespace claret
