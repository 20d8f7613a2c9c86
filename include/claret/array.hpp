// The array handle, and what can stand in for one in an expression.
#pragma once

#include <claret/dtype.hpp>
#include <claret/event.hpp>
#include <claret/host.hpp>
#include <claret/index.hpp>
#include <claret/queue.hpp>
#include <claret/scalar.hpp>
#include <claret/shape.hpp>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <variant>
#include <vector>

namespace claret {

class Array;
class Indexed;
class Operand;
class RowIterator;
class Selection;
struct ReduceOptions;

#define CLARET_REDUCTION_METHODS(X)                                                                \
  X(sum) X(prod) X(mean) X(var) X(std) X(min) X(max) X(argmin) X(argmax) X(any) X(all)

/// An entry of an index list that may also be an array of integers or a mask.
using AnyIndex = std::variant<Int, Slice, NewAxis, Ellipsis, Array, IndexList>;

template <class T>
concept ArrayOrIndex = std::derived_from<T, Array> || std::convertible_to<T, Index> ||
    std::convertible_to<T, IndexList>;

/// An n-dimensional array on a device.
///
/// An Array is a handle, as a name is in Python: copying it shares the items, and `=` rebinds it.
/// Operations are recorded and run, fused, when a result is needed. That shows only in time and
/// memory; the values are those that NumPy would give.
class CLARET_API Array {
public:
  /// A handle to nothing. Bind it with `=` before any other use.
  Array() = default;
  Array(const Array&) = default;
  Array(Array&&) noexcept = default;
  Array& operator=(const Array&) & = default;
  Array& operator=(Array&&) & noexcept = default;
  ~Array() = default;

  const Shape& shape() const;
  /// The extent of one axis; a negative axis counts from the last.
  std::int64_t shape(Int axis) const;
  /// The extents of an array that must have this rank: `auto [rows, columns] = a.shape<2>()`.
  template <std::size_t Rank>
  std::array<std::int64_t, Rank> shape() const {
    std::array<std::int64_t, Rank> extents{};
    std::copy_n(shape_of_rank(Rank).begin(), Rank, extents.begin());
    return extents;
  }
  int ndim() const;
  DType dtype() const;
  std::int64_t size() const;
  std::int64_t itemsize() const;
  std::int64_t nbytes() const;
  /// Bytes from one item to the next along each axis.
  Strides strides() const;
  /// Bytes from the start of the buffer to the first item.
  std::int64_t offset() const;
  bool is_contiguous(Order order = Order::C) const;
  /// False for a broadcast view and the views of one.
  bool is_writable() const;
  Queue queue() const;

  // Views. They share items with this array, so a write to either shows in both.

  /// NumPy's basic indexing, by integers, slice(), newaxis and ellipsis.
  template <std::convertible_to<Index>... Indices>
  Indexed operator()(const Indices&... indices) const;
  /// The same, for a list of indices made at run time.
  Indexed index(std::span<const Index> indices) const;

  /// NumPy's advanced indexing, where some indices are integer arrays or masks. It is no view.
  template <class... Indices>
  requires(!(std::convertible_to<Indices, Index> && ...) &&
           (ArrayOrIndex<Indices> && ...)) Selection
  operator()(const Indices&... indices) const;
  Selection select(std::vector<AnyIndex> indices) const;

  /// One extent may be -1. The result is a copy if no strides can express the new shape.
  Array reshape(const Shape& shape, Order order = Order::C) const;
  template <Integer... More>
  Array reshape(Int first, Int second, More... more) const {
    return reshape(Shape{first, second, more...});
  }
  /// The items along one axis: a view if the array is contiguous, else a copy.
  Array ravel(Order order = Order::C) const;
  /// Reverses the order of the axes.
  Array transpose() const;
  /// Axis i of the result is axis axes[i] of this array.
  Array transpose(const Dims& axes) const;
  /// Runs the first axis backwards, as a[::-1].
  Array reverse() const;
  /// The same bytes as another dtype. If the item size differs, the last axis must be contiguous.
  Array view(DType dtype) const;

  // New arrays.

  Array copy(Order order = Order::C) const;
  /// A copy with each item cast as NumPy casts it.
  Array astype(DType dtype) const;
  /// This array if it is on `queue`, else a copy there.
  Array to(const Queue& queue) const;

  // Reductions, as the functions of the same names in <claret/reduction.hpp>.

#define CLARET_METHOD(name)                                                                        \
  Array name(const Axes& axes = Axes::all()) const;                                                \
  Array name(const Axes& axes, const ReduceOptions& options) const;
  CLARET_REDUCTION_METHODS(CLARET_METHOD)
#undef CLARET_METHOD

  // A range-for gets the views a(0), a(1), ... along the first axis.

  RowIterator begin() const;
  RowIterator end() const;

  // Writes. The source is read before the target changes, even if the two overlap.

  /// a[...] = source, which is broadcast and cast.
  void assign(Operand source);
  /// Sets every item to one value.
  void fill(Operand value);

  // As in NumPy, the result must cast to this dtype within its kind: int32 += 0.5 is an error.
  Array& operator+=(Operand other);
  Array& operator-=(Operand other);
  Array& operator*=(Operand other);
  Array& operator/=(Operand other);
  Array& operator%=(Operand other);
  Array& operator&=(Operand other);
  Array& operator|=(Operand other);
  Array& operator^=(Operand other);
  Array& operator<<=(Operand other);
  Array& operator>>=(Operand other);

  // Transfers. Host items are in row-major order, and their type must be the array's dtype.

  template <HostItem T>
  std::vector<T> get() const;
  void get(HostTarget target) const;
  /// The value of an array that has one item. A conversion to T may round a float, but throws
  /// ValueError rather than change the value in any other way.
  template <HostItem T>
  T item() const;
  /// Whether the one item of an array is nonzero.
  explicit operator bool() const;
  void set(HostSource source);

  /// Starts a download into contiguous memory. Leave `target` alone until the event completes.
  Event get_async(HostTarget target, const EnqueueOptions& options = {}) const;
  /// Starts an upload from contiguous memory. Keep `source` alive and unchanged until the event
  /// completes.
  Event set_async(HostSource source, const EnqueueOptions& options = {});
  template <TemporaryRange R>
  Event get_async(R&& temporary, const EnqueueOptions& options = {}) const = delete;
  template <TemporaryRange R>
  Event set_async(R&& temporary, const EnqueueOptions& options = {}) = delete;

  /// Evaluates this array and waits for it.
  void finish() const;

private:
  friend detail::Access;
  explicit Array(std::shared_ptr<detail::ArrayState> state) : state_(std::move(state)) {}

  /// The number of items that get<T>() would download, once T is known to be right.
  const Shape& shape_of_rank(std::size_t rank) const;
  std::size_t prepare_get(DType host) const;
  void get_item(void* target, DType host) const;

  std::shared_ptr<detail::ArrayState> state_;
};

/// An argument of an elementwise operation: an array, a number or a vector value.
class Operand {
public:
  Operand(Array array) : value_(std::move(array)) {}
  Operand(Selection&& selection);
  Operand(Item item) : value_(std::move(item)) {}
  Operand(const HostVector auto& vector) : value_(Item(vector)) {}
  template <std::convertible_to<Scalar> T>
  Operand(const T& number) : value_(Scalar(number)) {}

private:
  friend detail::Access;

  std::variant<Array, Scalar, Item> value_;
};

/// The view that indexing returns. `a(i) = x` writes through it. Once it has a name, `=` could
/// mean either a write or a rebinding, so it does not compile: call assign().
class Indexed : public Array {
public:
  explicit Indexed(Array view) : Array(std::move(view)) {}
  Indexed(const Indexed&) = default;
  Indexed(Indexed&&) noexcept = default;
  ~Indexed() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator): a write has no result to chain.
  void operator=(Operand source) && { assign(std::move(source)); }
  void operator=(const Indexed& source) && { assign(source); }
  // NOLINTEND(misc-unconventional-assign-operator)
  void operator=(Operand) & = delete;
  void operator=(const Indexed&) & = delete;
};

/// What indexing by arrays returns. Use it at once: assign to it, or convert it to an Array, which
/// is a copy of the items. Where an index repeats, the last value written wins.
///
/// Reading through a mask waits for the number of true items. Writing one value does not.
class CLARET_API Selection {
public:
  Selection(const Selection&) = delete;
  ~Selection() = default;

  operator Array() &&;
  /// This only explains the mistake, where the compiler would list every overload that failed.
  template <class To>
  requires std::same_as<To, Array> || std::same_as<To, Operand>
  operator To() const& {
    static_assert(sizeof(To) == 0,
                  "a(indices) is a temporary; declare its result as Array, not auto");
    return Array();
  }
  template <HostItem T>
  std::vector<T> get() && {
    return Array(std::move(*this)).get<T>();
  }

  // NOLINTBEGIN(misc-unconventional-assign-operator,performance-noexcept-*,bugprone-exception-*)
  void operator=(Operand source) &&;
  void operator=(Selection&& source) && { std::move(*this) = Operand(std::move(source)); }
  // NOLINTEND(misc-unconventional-assign-operator,performance-noexcept-*,bugprone-exception-*)

  // As in NumPy, these change an item once, however often it is picked. Ufunc::at counts repeats.
  void operator+=(Operand other) && { update(&Array::operator+=, std::move(other)); }
  void operator-=(Operand other) && { update(&Array::operator-=, std::move(other)); }
  void operator*=(Operand other) && { update(&Array::operator*=, std::move(other)); }
  void operator/=(Operand other) && { update(&Array::operator/=, std::move(other)); }

private:
  friend Array;
  Selection(Array base, std::vector<AnyIndex> indices)
      : base_(std::move(base)), indices_(std::move(indices)) {}

  void update(Array& (Array::*change)(Operand), Operand other);

  Array base_;
  std::vector<AnyIndex> indices_;
};

class RowIterator {
public:
  RowIterator(Array array, std::int64_t row) : array_(std::move(array)), row_(row) {}

  Array operator*() const { return array_(row_); }
  RowIterator& operator++() {
    ++row_;
    return *this;
  }
  bool operator==(const RowIterator& other) const { return row_ == other.row_; }

private:
  Array array_;
  std::int64_t row_;
};

inline RowIterator Array::begin() const {
  return {*this, 0};
}
inline RowIterator Array::end() const {
  return {*this, shape(0)};
}

inline Operand::Operand(Selection&& selection) : value_(Array(std::move(selection))) {}

template <class... Indices>
requires(!(std::convertible_to<Indices, Index> && ...) &&
         (ArrayOrIndex<Indices> &&
          ...)) Selection Array::operator()(const Indices&... indices) const {
  return select({AnyIndex(indices)...});
}

template <std::convertible_to<Index>... Indices>
Indexed Array::operator()(const Indices&... indices) const {
  return index(std::array<Index, sizeof...(Indices)>{Index(indices)...});
}

template <HostItem T>
std::vector<T> Array::get() const {
  const std::size_t count = prepare_get(dtype_of<T>());
  // std::vector<bool> packs its items, so bools go through bytes.
  std::vector<std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>> items(count);
  get(HostTarget(items.data(), count, dtype_of<T>()));
  if constexpr (std::same_as<T, bool>) {
    return std::vector<bool>(items.begin(), items.end());
  } else {
    return items;
  }
}

template <HostItem T>
T Array::item() const {
  T value{};
  get_item(&value, dtype_of<T>());
  return value;
}

} // namespace claret
