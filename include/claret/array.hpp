// The array handle, and what can stand in for one in an expression.
#pragma once

#include <claret/detail/field_types.hpp>
#include <claret/dtype.hpp>
#include <claret/event.hpp>
#include <claret/host.hpp>
#include <claret/index.hpp>
#include <claret/queue.hpp>
#include <claret/scalar.hpp>
#include <claret/shape.hpp>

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
struct Limits;
struct ReduceOptions;

#define CLARET_REDUCTION_METHODS(X)                                                                \
  X(sum) X(prod) X(mean) X(var) X(std) X(min) X(max) X(argmin) X(argmax) X(any) X(all)

/// An entry of an index list that may also be an array of integers or a mask.
using AnyIndex = std::variant<Int, Slice, NewAxis, Ellipsis, Array, IndexList>;

/// A type that can stand between the parentheses of `a(...)`.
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
  /// Makes a handle to nothing. Bind it with `=` before any other use.
  Array() = default;
  Array(const Array&) = default;
  Array(Array&&) noexcept = default;
  Array& operator=(const Array&) & = default;
  Array& operator=(Array&&) & noexcept = default;
  ~Array() = default;

  /// Returns the extent of each axis.
  const Shape& shape() const;
  /// Returns the extent of one axis; a negative axis counts from the last.
  std::int64_t shape(Int axis) const;
  /// Returns the extents of an array that must have this rank: `auto [rows, columns] =
  /// a.shape<2>()`.
  template <std::size_t Rank>
  std::array<std::int64_t, Rank> shape() const {
    std::array<std::int64_t, Rank> extents{};
    const Shape& all = shape_of_rank(Rank);
    for (std::size_t axis = 0; axis != Rank; ++axis) extents[axis] = all[axis];
    return extents;
  }
  /// Returns the number of axes.
  int ndim() const;
  /// Returns the type of the items.
  DType dtype() const;
  /// Returns the number of items.
  std::int64_t size() const;
  /// Returns the size of one item in bytes.
  std::int64_t itemsize() const;
  /// Returns the size of all the items in bytes.
  std::int64_t nbytes() const;
  /// Returns the distance in bytes from one item to the next along each axis.
  Strides strides() const;
  /// Returns the distance in bytes from the start of the buffer to the first item.
  std::int64_t offset() const;
  /// Returns whether the items lie in this order in memory, with no gaps.
  bool is_contiguous(Order order = Order::C) const;
  /// Returns whether the array can be written to. A broadcast view and its views cannot.
  bool is_writable() const;
  /// Returns the queue that the array lives on.
  Queue queue() const;

  // Views. They share items with this array, so a write to either shows in both.

  /// Returns a view by NumPy's basic indexing: integers, slice(), newaxis and ellipsis.
  /// In C++, unlike NumPy, `a(0)` of a 1-d array is a 0-d view and not a scalar.
  template <std::convertible_to<Index>... Indices>
  Indexed operator()(const Indices&... indices) const;
  /// Returns a view by basic indexing, for a list of indices that is made at run time.
  Indexed index(std::span<const Index> indices) const;

  /// Selects items by NumPy's advanced indexing, where some indices are integer arrays or masks.
  /// The result is not a view.
  template <class... Indices>
  requires(!(std::convertible_to<Indices, Index> && ...) &&
           (ArrayOrIndex<Indices> && ...)) Selection
  operator()(const Indices&... indices) const;
  /// Selects items by advanced indexing, for a list of indices that is made at run time.
  Selection select(std::vector<AnyIndex> indices) const;

  /// Returns the items in a new shape, one extent of which may be -1. The result is a view, or a
  /// copy if no strides can express the new shape.
  Array reshape(const Shape& shape, Order order = Order::C) const;
  template <Integer... More>
  Array reshape(Int first, Int second, More... more) const {
    return reshape(Shape{first, second, more...});
  }
  /// Returns the items along one axis: a view if the array is contiguous, else a copy.
  Array ravel(Order order = Order::C) const;
  /// Returns a view with the axes in reverse order.
  Array transpose() const;
  /// Returns transpose().
  Array T() const;
  /// Returns a view whose axis i is axis axes[i] of this array.
  Array transpose(const Dims& axes) const;
  /// Returns a view whose first axis runs backwards, like a[::-1].
  Array reverse() const;
  /// Returns a view of the same bytes as another dtype. If the item size differs, the last axis
  /// must be contiguous.
  /// Unlike NumPy, it refuses a view whose items would be misaligned.
  Array view(DType dtype) const;
  /// Returns a view without these axes of extent 1, or without all such axes.
  Array squeeze(const Axes& axes = Axes::all()) const;
  /// Returns a view of one field of an array of structs, as in `particles.field(&Particle::mass)`.
  /// A field that is a C array or a std::array adds its axes at the end. So does a struct, which
  /// gives its numbers if they are all of one type, and else opaque bytes; field() applies to those
  /// too.
  template <class Field, HostStruct Struct>
  Indexed field(Field Struct::*member) const;

  // New arrays.

  /// Returns a copy, which takes no memory until it or the original is written to.
  Array copy(Order order = Order::C) const;
  /// Returns a copy with each item cast as NumPy casts it.
  Array astype(DType dtype) const;
  /// Returns a copy of the items along one axis.
  Array flatten(Order order = Order::C) const;
  /// Each of these calls the function of the same name on this array.
  Array clip(Operand low, Operand high) const;
  Array clip(const Limits& limits) const;
  Array cumsum(OptionalInt axis = {}) const;
  Array dot(const Array& other) const;
  /// Returns this array if it is on `queue`, and otherwise a copy on that queue.
  Array to(const Queue& queue) const;

#define CLARET_METHOD(name)                                                                        \
  Array name(const Axes& axes = Axes::all()) const;                                                \
  Array name(const Axes& axes, const ReduceOptions& options) const;                                \
  template <class = void>                                                                          \
  Array name(const ReduceOptions& options) const {                                                 \
    return name(Axes::all(), options);                                                             \
  }
  /// Each of these calls the function of the same name in <claret/reduction.hpp> on this array.
  CLARET_REDUCTION_METHODS(CLARET_METHOD) /* without this, Doxygen miscounts lines */
#undef CLARET_METHOD

  /// Starts a range-for, which yields the views a(0), a(1), ... along the first axis.
  RowIterator begin() const;
  /// Returns the iterator that follows the last view along the first axis.
  RowIterator end() const;

  // Writes. The source is read before the target changes, even if the two overlap.

  /// Writes `source` to the items, broadcast and cast, like NumPy's a[...] = source.
  void assign(Operand source);
  /// Sets every item to one value.
  void fill(Operand value);

  /// These update the items in place. As in NumPy, the result must cast to this dtype within its
  /// kind, so adding 0.5 to an int32 array is an error.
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

  /// Waits for the items, and downloads them into a new vector.
  template <Storable Host>
  std::vector<Host> get() const;
  /// Waits for the items, and downloads them into host memory of the same size.
  void get(const HostTarget& target) const;
  /// Returns the value of an array that has one item. A conversion may round a float, but throws
  /// ValueError rather than change the value in any other way.
  template <Storable Host>
  Host item() const;
  /// Waits for the only item of an array, and returns whether it is nonzero.
  explicit operator bool() const;
  /// Uploads new items from host memory of the same size.
  void set(const HostSource& source);

  /// Starts a download into contiguous memory. Leave `target` alone until the event completes.
  Event get_async(const HostTarget& target, const EnqueueOptions& options = {}) const;
  /// Starts an upload from contiguous memory. Keep `source` alive and unchanged until the event
  /// completes.
  Event set_async(const HostSource& source, const EnqueueOptions& options = {});
  template <TemporaryRange R>
  Event get_async(R&& temporary, const EnqueueOptions& options = {}) const = delete;
  template <TemporaryRange R>
  Event set_async(R&& temporary, const EnqueueOptions& options = {}) = delete;

  /// Evaluates this array and waits for it.
  void finish() const;

  /// @cond
  // These only explain a mistake, where the compiler would list every overload that failed.
  template <class Key>
  Indexed operator[](const Key& key) const;
  template <int... None>
  std::vector<float> get() const {
    static_assert(sizeof...(None) > 0, "name the type of the items, as in a.get<float>()");
    return {};
  }
  template <int... None>
  float item() const {
    static_assert(sizeof...(None) > 0, "name the type of the item, as in a.item<float>()");
    return {};
  }
  /// @endcond

private:
  friend detail::Access;
  explicit Array(std::shared_ptr<detail::ArrayState> state) : state_(std::move(state)) {}

  const Shape& shape_of_rank(std::size_t rank) const;
  /// The number of items that get<T>() would download, once T is known to be right.
  std::size_t prepare_get(DType host) const;
  void get_item(void* target, DType host) const;
  Indexed field_at(DType whole, std::ptrdiff_t offset, DType dtype, const Shape& extents) const;

  std::shared_ptr<detail::ArrayState> state_;
};

/// An argument of an elementwise operation: an array, a number or a vector value.
class Operand {
public:
  /// Converts implicitly from an array, a selection, a typed item, a vector value or a number.
  Operand(Array array) : value_(std::move(array)) {}
  Operand(Selection&& selection);
  Operand(Item item) : value_(std::move(item)) {}
  Operand(const HostVector auto& vector) : value_(Item(vector)) {}
  template <std::convertible_to<Scalar> T>
  Operand(const T& number) : value_(Scalar(number)) {}
  /// @cond
  template <HostRange R>
  Operand(const R& /*items*/) {
    static_assert(sizeof(R) == 0, "host items are no operand; upload them with to_device()");
  }
  /// @endcond

private:
  friend detail::Access;

  std::variant<Array, Scalar, Item> value_;
};

/// The view that indexing returns. `a(i) = x` writes through it. Once it has a name, `=` could
/// mean either a write or a rebinding, so it does not compile: call assign().
class Indexed : public Array {
public:
  /// Wraps a view.
  explicit Indexed(Array view) : Array(std::move(view)) {}
  Indexed(const Indexed&) = default;
  Indexed(Indexed&&) noexcept = default;
  ~Indexed() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator): a write has no result to chain.
  /// Writes the source to the view's items.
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
  ~Selection();

  /// Returns a copy of the selected items.
  operator Array() &&;
  /// This only explains the mistake, where the compiler would list every overload that failed.
  template <class To>
  requires std::same_as<To, Array> || std::same_as<To, Operand>
  operator To() const& {
    static_assert(sizeof(To) == 0,
                  "a(indices) is a temporary; declare its result as Array, not auto");
    return Array();
  }
  /// Waits for the selected items, and downloads them into a new vector.
  template <Storable Host>
  std::vector<Host> get() && {
    return Array(std::move(*this)).get<Host>();
  }

  // NOLINTBEGIN(misc-unconventional-assign-operator,performance-noexcept-*,bugprone-exception-*)
  /// Writes the source to the selected items.
  void operator=(Operand source) &&;
  void operator=(Selection&& source) && { std::move(*this) = Operand(std::move(source)); }
  // NOLINTEND(misc-unconventional-assign-operator,performance-noexcept-*,bugprone-exception-*)

  /// These update the selected items. As in NumPy, an item changes once, however often it is
  /// selected. Use Ufunc::at to count the repeats.
  void operator+=(Operand other) && { update(&Array::operator+=, std::move(other)); }
  void operator-=(Operand other) && { update(&Array::operator-=, std::move(other)); }
  void operator*=(Operand other) && { update(&Array::operator*=, std::move(other)); }
  void operator/=(Operand other) && { update(&Array::operator/=, std::move(other)); }

#define CLARET_METHOD(name)                                                                        \
  Array name(const Axes& axes = Axes::all())&&;                                                    \
  Array name(const Axes& axes, const ReduceOptions& options)&&;
  /// Each of these reduces the selected items, as in `u(mask).sum()`.
  CLARET_REDUCTION_METHODS(CLARET_METHOD) /* without this, Doxygen miscounts lines */
#undef CLARET_METHOD

private:
  friend Array;
  Selection(Array base, std::vector<AnyIndex> indices);

  void update(Array& (Array::*change)(Operand), Operand other);

  Array base_;
  std::vector<AnyIndex> indices_;
};

/// The iterator of a range-for over an array's first axis.
class RowIterator {
public:
  /// Points at one position of the array's first axis.
  RowIterator(Array array, std::int64_t row) : array_(std::move(array)), row_(row) {}

  /// Returns the view at this position.
  CLARET_API Array operator*() const;
  /// Moves to the next position.
  RowIterator& operator++() {
    ++row_;
    return *this;
  }
  /// Returns whether two iterators are at the same position.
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

/// @cond
template <class Key>
Indexed Array::operator[](const Key& /*key*/) const {
  static_assert(sizeof(Key) == 0, "index an Array with parentheses, as in a(i, j)");
  return Indexed(*this);
}
/// @endcond

template <class Field, HostStruct Struct>
Indexed Array::field(Field Struct::*member) const {
  static const Struct sample{};
  const std::ptrdiff_t offset = reinterpret_cast<const std::byte*>(&(sample.*member)) -
                                reinterpret_cast<const std::byte*>(&sample);
  Shape extents;
  const DType own = detail::describe_field<std::remove_cv_t<Field>>(extents);
  return field_at(dtype_of<Struct>(), offset, own, extents);
}

template <Storable Host>
std::vector<Host> Array::get() const {
  const std::size_t count = prepare_get(dtype_of<Host>());
  // std::vector<bool> packs its items, so bools go through bytes.
  std::vector<std::conditional_t<std::same_as<Host, bool>, std::uint8_t, Host>> items(count);
  get(HostTarget(items.data(), count, dtype_of<Host>()));
  if constexpr (std::same_as<Host, bool>) {
    return std::vector<bool>(items.begin(), items.end());
  } else {
    return items;
  }
}

template <Storable Host>
Host Array::item() const {
  Host value{};
  get_item(&value, dtype_of<Host>());
  return value;
}

} // namespace claret
