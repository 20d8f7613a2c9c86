// Making arrays. A dtype may follow the arguments that say what the items are, and the options come
// last. Where a function takes CreateOptions, a Queue will do too.
#pragma once

#include <claret/array.hpp>

#include <initializer_list>
#include <optional>

namespace claret {

/// Uploads a range as a 1-d array, or an mdspan with its extents. With a dtype, it casts the items.
CLARET_API Array to_device(const HostSource& items, const CreateOptions& options = {});
CLARET_API Array to_device(const HostSource& items, DType dtype, const CreateOptions& options = {});

/// Uploads a range that holds an array of this shape, stored in options.order.
CLARET_API Array to_device(const HostSource& items, const Shape& shape,
                           const CreateOptions& options = {});
CLARET_API Array to_device(const HostSource& items, const Shape& shape, DType dtype,
                           const CreateOptions& options = {});

/// Uploads a vector of bools or a braced list as a 1-d array.
CLARET_API Array to_device(const std::vector<bool>& items, const CreateOptions& options = {});
CLARET_API Array to_device(const std::vector<bool>& items, DType dtype,
                           const CreateOptions& options = {});

template <Storable T>
Array to_device(std::initializer_list<T> items, const CreateOptions& options = {}) {
  return to_device(HostSource(items), options);
}
template <HostItem T>
Array to_device(std::initializer_list<T> items, DType dtype, const CreateOptions& options = {}) {
  return to_device(HostSource(items), dtype, options);
}

namespace detail {

template <class T, class Rows>
Array rows_to_device(const Rows& rows, std::size_t width, DType dtype,
                     const CreateOptions& options) {
  // std::vector<bool> has no data(), so bools go through bytes.
  std::vector<std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>> items;
  items.reserve(rows.size() * width);
  for (const auto& row : rows) {
    if (row.size() != width) throw ValueError("to_device: the rows differ in length");
    items.insert(items.end(), row.begin(), row.end());
  }
  const Array matrix = to_device(HostSource(items.data(), items.size(), dtype_of<T>()),
                                 {rows.size(), width}, dtype, {Order::C, options.queue});
  return matrix.copy(options.order);
}

} // namespace detail

/// Uploads a matrix from its rows, as in `to_device({{1, 2}, {3, 4}})`.
template <HostItem T>
Array to_device(std::initializer_list<std::initializer_list<T>> rows, DType dtype,
                const CreateOptions& options = {}) {
  return detail::rows_to_device<T>(rows, rows.begin()->size(), dtype, options);
}
template <HostItem T>
Array to_device(std::initializer_list<std::initializer_list<T>> rows,
                const CreateOptions& options = {}) {
  return to_device(rows, dtype_of<T>(), options);
}
template <HostItem T, std::size_t N>
Array to_device(const std::vector<std::array<T, N>>& rows, DType dtype,
                const CreateOptions& options = {}) {
  return detail::rows_to_device<T>(rows, N, dtype, options);
}
template <HostItem T, std::size_t N>
Array to_device(const std::vector<std::array<T, N>>& rows, const CreateOptions& options = {}) {
  return to_device(rows, dtype_of<T>(), options);
}
template <HostItem T>
Array to_device(const std::vector<std::vector<T>>& rows, DType dtype,
                const CreateOptions& options = {}) {
  return detail::rows_to_device<T>(rows, rows.empty() ? 0 : rows[0].size(), dtype, options);
}
template <HostItem T>
Array to_device(const std::vector<std::vector<T>>& rows, const CreateOptions& options = {}) {
  return to_device(rows, dtype_of<T>(), options);
}

/// @cond
// This only explains a mistake, where the compiler would list every overload that failed.
template <class T>
requires(!Storable<T> && !HostRange<T>) Array
    to_device(const std::vector<T>& /*items*/, const CreateOptions& /*options*/ = {}) {
  static_assert(sizeof(T) == 0,
                "to_device: the items must be numbers, or structs that are trivially "
                "copyable and have a default constructor");
  return {};
}
/// @endcond

/// Returns an array whose items are unspecified until they are written. Without a dtype, it has the
/// queue's default_float().
CLARET_API Array empty(const Shape& shape, DType dtype, const CreateOptions& options = {});
CLARET_API Array empty(const Shape& shape, const CreateOptions& options = {});
/// Returns an array of zeros. Without a dtype, it has the queue's default_float().
CLARET_API Array zeros(const Shape& shape, DType dtype, const CreateOptions& options = {});
CLARET_API Array zeros(const Shape& shape, const CreateOptions& options = {});
/// Returns an array of ones. Without a dtype, it has the queue's default_float().
CLARET_API Array ones(const Shape& shape, DType dtype, const CreateOptions& options = {});
CLARET_API Array ones(const Shape& shape, const CreateOptions& options = {});

/// Returns `value` broadcast to `shape`. Without a dtype, the value decides it.
CLARET_API Array full(const Shape& shape, Operand value, DType dtype,
                      const CreateOptions& options = {});
CLARET_API Array full(const Shape& shape, Operand value, const CreateOptions& options = {});

/// Returns an array of unspecified items with the shape, dtype and queue of `like`.
CLARET_API Array empty_like(const Array& like, std::optional<DType> dtype = {});
/// Returns an array of zeros with the shape, dtype and queue of `like`.
CLARET_API Array zeros_like(const Array& like, std::optional<DType> dtype = {});
/// Returns an array of ones with the shape, dtype and queue of `like`.
CLARET_API Array ones_like(const Array& like, std::optional<DType> dtype = {});
/// Returns `value` broadcast to the shape of `like`, with its dtype and queue.
CLARET_API Array full_like(const Array& like, Operand value, std::optional<DType> dtype = {});

/// Returns start, start + step, ... up to but not including stop. Without a dtype, integer
/// arguments give int64, and others give the queue's default_float().
CLARET_API Array arange(Scalar start, Scalar stop, Scalar step, DType dtype,
                        const CreateOptions& options = {});
CLARET_API Array arange(Scalar start, Scalar stop, Scalar step, const CreateOptions& options = {});
CLARET_API Array arange(Scalar start, Scalar stop, DType dtype, const CreateOptions& options = {});
CLARET_API Array arange(Scalar start, Scalar stop, const CreateOptions& options = {});
CLARET_API Array arange(Scalar stop, DType dtype, const CreateOptions& options = {});
CLARET_API Array arange(Scalar stop, const CreateOptions& options = {});

/// The options of linspace(), logspace() and geomspace().
struct SpaceOptions {
  /// Whether the last item is `stop`, or one step short of it.
  bool endpoint = true;
  /// By default the queue's default_float(), or its complex type for complex ends.
  std::optional<DType> dtype{};
  std::optional<Queue> queue{};
};

/// Returns `count` evenly spaced numbers from `start` to `stop`.
CLARET_API Array linspace(Scalar start, Scalar stop, Int count, const SpaceOptions& options = {});
CLARET_API Array linspace(Scalar start, Scalar stop, Int count, DType dtype,
                          SpaceOptions options = {});
/// Returns `base` to the powers linspace(start, stop, count).
CLARET_API Array logspace(Scalar start, Scalar stop, Int count, double base = 10,
                          const SpaceOptions& options = {});
CLARET_API Array logspace(Scalar start, Scalar stop, Int count, DType dtype,
                          SpaceOptions options = {});
CLARET_API Array logspace(Scalar start, Scalar stop, Int count, double base, DType dtype,
                          SpaceOptions options = {});

/// Returns `count` evenly spaced values between two arrays, which broadcast, along a new first
/// axis. They are computed in the dtype of the ends if that is a floating one.
CLARET_API Array linspace(const Array& start, const Array& stop, Int count,
                          const SpaceOptions& options = {});
CLARET_API Array linspace(const Array& start, const Array& stop, Int count, DType dtype,
                          SpaceOptions options = {});
/// Returns `base` to the powers linspace(start, stop, count), for ends that are arrays.
CLARET_API Array logspace(const Array& start, const Array& stop, Int count, Operand base = 10.0,
                          const SpaceOptions& options = {});
CLARET_API Array logspace(const Array& start, const Array& stop, Int count, DType dtype,
                          SpaceOptions options = {});

/// Returns `count` numbers with equal ratios, from `start` to `stop`.
/// It waits for the device to check that neither end is zero.
CLARET_API Array geomspace(const Array& start, const Array& stop, Int count,
                           const SpaceOptions& options = {});
CLARET_API Array geomspace(const Array& start, const Array& stop, Int count, DType dtype,
                           SpaceOptions options = {});
CLARET_API Array geomspace(Scalar start, Scalar stop, Int count, const SpaceOptions& options = {});
CLARET_API Array geomspace(Scalar start, Scalar stop, Int count, DType dtype,
                           SpaceOptions options = {});

/// The options of eye() and tri().
struct DiagonalOptions {
  /// As many as the rows if not given.
  OptionalInt columns{};
  /// Which diagonal: 0 is the main one, and positive ones lie above it.
  Int k = 0;
  std::optional<DType> dtype{};
  std::optional<Queue> queue{};
};

/// Returns a matrix with ones on a diagonal, and zeros elsewhere.
CLARET_API Array eye(Int rows, const DiagonalOptions& options = {});
CLARET_API Array eye(Int rows, DType dtype, DiagonalOptions options = {});
/// Returns a matrix with ones on and below a diagonal, and zeros above it.
CLARET_API Array tri(Int rows, const DiagonalOptions& options = {});
CLARET_API Array tri(Int rows, DType dtype, DiagonalOptions options = {});
/// Returns a copy of the matrices with zeros above diagonal k.
CLARET_API Array tril(Array a, Int k = 0);
/// Returns a copy of the matrices with zeros below diagonal k.
CLARET_API Array triu(Array a, Int k = 0);
/// Returns a matrix with a 1-d array on diagonal k or, given a matrix, that diagonal.
CLARET_API Array diag(const Array& a, Int k = 0);

/// The options of meshgrid().
struct GridOptions {
  /// Whether the first two axes are swapped, as x and y are in a picture.
  bool cartesian = true;
  /// Whether each result keeps extent 1 on the others' axes.
  bool sparse = false;
};

/// A vector of N arrays, which structured bindings can take apart.
template <std::size_t N>
struct Grids : std::vector<Array> {
  /// Returns one of the arrays.
  template <std::size_t K>
  Array get() const {
    return (*this)[K];
  }
};

/// Returns the coordinate arrays of the grid that some 1-d arrays span, one for each, as in
/// `auto [x, y] = meshgrid(columns, rows)`.
CLARET_API std::vector<Array> meshgrid(const std::vector<Array>& arrays,
                                       const GridOptions& options = {});
template <std::size_t N>
Grids<N> meshgrid(const Array (&arrays)[N], const GridOptions& options = {}) {
  return {meshgrid(std::vector<Array>(arrays, arrays + N), options)};
}
CLARET_API Grids<2> meshgrid(const Array& x, const Array& y, const GridOptions& options = {});
CLARET_API Grids<3> meshgrid(const Array& x, const Array& y, const Array& z,
                             const GridOptions& options = {});

} // namespace claret

/// @cond
template <std::size_t N>
struct std::tuple_size<claret::Grids<N>> : std::integral_constant<std::size_t, N> {};

template <std::size_t K, std::size_t N>
struct std::tuple_element<K, claret::Grids<N>> : std::type_identity<claret::Array> {};
/// @endcond
