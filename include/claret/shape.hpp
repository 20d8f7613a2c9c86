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
  using value_type = std::int64_t;
  using iterator = std::int64_t*;
  using const_iterator = const std::int64_t*;

  Dims() = default;
  Dims(Integer auto only) { push_back(Int(only).value); }
  Dims(std::initializer_list<Int> values) {
    for (const Int entry : values) push_back(entry.value);
  }
  template <IntegerRange R>
  Dims(const R& values) {
    for (const Int entry : values) push_back(entry.value);
  }

  std::size_t size() const { return spilled_.empty() ? count_ : spilled_.size(); }
  bool empty() const { return size() == 0; }

  iterator begin() { return spilled_.empty() ? local_ : spilled_.data(); }
  const_iterator begin() const { return spilled_.empty() ? local_ : spilled_.data(); }
  iterator end() { return begin() + size(); }
  const_iterator end() const { return begin() + size(); }

  std::int64_t& operator[](Integer auto axis) { return begin()[axis]; }
  std::int64_t operator[](Integer auto axis) const { return begin()[axis]; }
  std::int64_t& back() { return end()[-1]; }
  std::int64_t back() const { return end()[-1]; }

  void push_back(std::int64_t value) {
    if (spilled_.empty() && count_ < local_capacity) {
      local_[count_++] = value;
      return;
    }
    if (spilled_.empty()) spilled_.assign(local_, local_ + count_);
    spilled_.push_back(value);
    count_ = 0;
  }

  void pop_back() {
    if (spilled_.empty()) {
      --count_;
    } else {
      spilled_.pop_back();
    }
  }

  void resize(std::size_t count, std::int64_t value = 0) {
    while (size() > count) pop_back();
    while (size() < count) push_back(value);
  }

  friend bool operator==(const Dims& a, const Dims& b) {
    if (a.size() != b.size()) return false;
    for (std::size_t axis = 0; axis < a.size(); ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }

private:
  static constexpr std::size_t local_capacity = 4;

  std::size_t count_ = 0;
  std::int64_t local_[local_capacity] = {};
  std::vector<std::int64_t> spilled_;
};

using Shape = Dims;
using Strides = Dims;

/// Prints as a Python tuple: (3, 4) or (5,).
CLARET_API std::ostream& operator<<(std::ostream& out, const Dims& dims);

/// The axes to work along: one, a list such as {0, 2}, {} for none, or Axes::all().
/// Negative axes count from the last.
class Axes {
public:
  Axes() = default;
  Axes(Integer auto axis) : list_(axis) {}
  Axes(std::initializer_list<Int> axes) : list_(axes) {}
  template <IntegerRange R>
  Axes(const R& axes) : list_(axes) {}

  static Axes all() {
    Axes axes;
    axes.all_ = true;
    return axes;
  }

  bool is_all() const { return all_; }
  const Dims& list() const { return list_; }

private:
  Dims list_;
  bool all_ = false;
};

} // namespace claret
