// Extents, strides and axes, written with any integer types.
#pragma once

#include <claret/dtype.hpp>

#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <vector>

namespace claret {

/// The most axes that an array can have.
inline constexpr int max_rank = 32;

/// The order of items in memory: row-major or column-major.
enum class Order : std::uint8_t { C, F };

/// An integer argument. It takes any integer type without narrowing, and nothing else.
struct Int {
  /// Converts implicitly from any integer type.
  template <Integer T>
  constexpr Int(T integer) : value(static_cast<std::int64_t>(integer)) {
    // A huge size_t must stay out of range, not turn into an index from the end.
    if (std::is_unsigned_v<T> && value < 0) value = INT64_MAX;
  }

  std::int64_t value;
};

/// A container of integers, such as std::vector<int>.
template <class R>
concept IntegerRange = Integer<typename R::value_type> && requires(const R& range) {
  range.begin();
  range.end();
};

/// One integer for each axis. The first few are held without allocating.
class Dims {
public:
  /// The types that the standard library expects of a container.
  using value_type = std::int64_t;
  using iterator = std::int64_t*;
  using const_iterator = const std::int64_t*;

  Dims() = default;
  /// Converts implicitly from one integer, a braced list or a container of integers.
  Dims(Integer auto only) { push_back(Int(only).value); }
  Dims(std::initializer_list<Int> values) {
    for (const Int entry : values) push_back(entry.value);
  }
  template <IntegerRange R>
  Dims(const R& values) {
    for (const Int entry : values) push_back(entry.value);
  }

  Dims(const Dims& other) : store_(other.store_) {
    if (spilled()) store_.heap = copy_to_heap(store_.capacity);
  }
  Dims(Dims&& other) noexcept : store_(other.store_) { other.forget(); }
  Dims& operator=(const Dims& other) {
    if (spilled() || other.spilled()) return *this = Dims(other);
    store_ = other.store_;
    return *this;
  }
  Dims& operator=(Dims&& other) noexcept {
    if (this == &other) return *this;
    if (spilled()) delete[] store_.heap;
    store_ = other.store_;
    other.forget();
    return *this;
  }
  ~Dims() {
    if (spilled()) delete[] store_.heap;
  }

  /// Returns the number of entries.
  std::size_t size() const { return store_.size; }
  /// Returns whether there are no entries.
  bool empty() const { return size() == 0; }

  /// Returns a pointer to the first entry.
  iterator begin() { return spilled() ? store_.heap : store_.local; }
  const_iterator begin() const { return spilled() ? store_.heap : store_.local; }
  /// Returns a pointer past the last entry.
  iterator end() { return begin() + size(); }
  const_iterator end() const { return begin() + size(); }

  /// Returns the entry of an axis, which is not checked.
  std::int64_t& operator[](Integer auto axis) { return begin()[axis]; }
  std::int64_t operator[](Integer auto axis) const { return begin()[axis]; }
  /// Returns the last entry.
  std::int64_t& back() { return end()[-1]; }
  std::int64_t back() const { return end()[-1]; }

  /// Appends an entry.
  void push_back(std::int64_t value) {
    if (store_.size == store_.capacity) grow();
    begin()[store_.size++] = value;
  }

  /// Removes the last entry.
  void pop_back() { --store_.size; }

  /// Cuts the list to `count` entries, or extends it with `value`.
  void resize(std::size_t count, std::int64_t value = 0) {
    while (size() > count) pop_back();
    while (size() < count) push_back(value);
  }

  /// Returns whether two lists have the same entries.
  friend bool operator==(const Dims& a, const Dims& b) {
    if (a.size() != b.size()) return false;
    for (std::size_t axis = 0; axis < a.size(); ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }

private:
  static constexpr std::uint32_t local_capacity = 4;

  bool spilled() const { return store_.capacity > local_capacity; }
  void forget() {
    store_.size = 0;
    store_.capacity = local_capacity;
  }
  CLARET_API std::int64_t* copy_to_heap(std::size_t capacity) const;
  CLARET_API void grow();

  // Every op copies a dozen of these, which a plain struct makes a few moves.
  struct Store {
    std::uint32_t size = 0;
    std::uint32_t capacity = local_capacity;
    union {
      std::int64_t local[local_capacity] = {};
      std::int64_t* heap;
    };
  } store_;
};

/// The extent of each axis.
using Shape = Dims;
/// The distance in bytes from one item to the next along each axis.
using Strides = Dims;

/// Prints as a Python tuple: (3, 4) or (5,).
CLARET_API std::ostream& operator<<(std::ostream& out, const Dims& dims);

/// The axes to work along: one, a list such as {0, 2}, {} for none, or Axes::all().
/// Negative axes count from the last.
class Axes {
public:
  Axes() = default;
  // With a constructor from an initializer_list, GCC 12 would take {.correction = 1} for axis 1.
  /// Converts implicitly from one axis, a braced list or a container of axes.
  template <std::convertible_to<Int>... More>
  Axes(std::convertible_to<Int> auto axis, More... more) : list_{Int(axis), Int(more)...} {}
  template <IntegerRange R>
  Axes(const R& axes) : list_(axes) {}

  /// Returns the value that stands for all the axes of any array.
  static Axes all() {
    Axes axes;
    axes.all_ = true;
    return axes;
  }

  /// Returns whether this is Axes::all().
  bool is_all() const { return all_; }
  /// Returns the axes that were listed. The list of Axes::all() is empty.
  const Dims& list() const { return list_; }

private:
  Dims list_;
  bool all_ = false;
};

} // namespace claret
