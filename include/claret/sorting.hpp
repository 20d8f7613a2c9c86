// Sorting, searching and sets. The order is NumPy's: NaN comes last, the two zeros are equal, and
// complex numbers go by their real parts first.
#pragma once

#include <claret/array.hpp>

#include <optional>
#include <vector>

namespace claret {

struct SortOptions {
  /// Reverses the order, but not that of equal items.
  bool descending = false;
};

// Sorts are stable.

CLARET_API Array sort(const Array& a, Int axis = -1, const SortOptions& options = {});
/// The positions that would sort an axis.
CLARET_API Array argsort(const Array& a, Int axis = -1, const SortOptions& options = {});
/// The positions that would sort by the last key, then among equals by the one before, and so on.
CLARET_API Array lexsort(const std::vector<Array>& keys, Int axis = -1);

/// Puts at each of the places `kth` the item that a sort would, with none larger before it and none
/// smaller after it.
CLARET_API Array partition(const Array& a, const Dims& kth, Int axis = -1);
/// The positions that would partition an axis.
CLARET_API Array argpartition(const Array& a, const Dims& kth, Int axis = -1);

enum class Side : std::uint8_t { Left, Right };

struct SearchOptions {
  /// Which end of a run of equal items to give.
  Side side = Side::Left;
  /// The argsort of an array that is not sorted.
  std::optional<Array> sorter{};
};

/// Where in a sorted 1-d array each value would have to be inserted.
CLARET_API Array searchsorted(const Array& sorted, Operand values,
                              const SearchOptions& options = {});
/// The bin of each item, between edges that rise or fall. It waits to see which.
CLARET_API Array digitize(const Array& a, const Array& edges, bool right = false);
/// Whether each item is among the candidates.
CLARET_API Array isin(Operand items, Operand candidates);

/// The distinct items in sorted order. The three other members are null unless they were asked for.
struct Unique {
  Array values;
  /// Where each first occurs.
  Array indices{};
  /// For each item of the input, in its shape, the place of its value.
  Array inverse_indices{};
  Array counts{};
};

struct UniqueOptions {
  bool indices = false;
  bool inverse_indices = false;
  bool counts = false;
  /// Whether all NaNs are one value.
  bool equal_nan = true;
  /// Looks for distinct slices along this axis, rather than items.
  OptionalInt axis{};
};

// These wait for the number of distinct items.

CLARET_API Unique unique(const Array& a, const UniqueOptions& options = {});

// In the standard's four, every NaN is distinct.

CLARET_API Array unique_values(const Array& a);
CLARET_API Unique unique_counts(const Array& a);
CLARET_API Unique unique_inverse(const Array& a);
CLARET_API Unique unique_all(const Array& a);

CLARET_API Array union1d(const Array& a, const Array& b);
CLARET_API Array intersect1d(const Array& a, const Array& b);
CLARET_API Array setdiff1d(const Array& a, const Array& b);
/// The distinct items that are in exactly one of the two.
CLARET_API Array setxor1d(const Array& a, const Array& b);

} // namespace claret
