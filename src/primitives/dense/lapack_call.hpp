// Calls LAPACK by Fortran's convention, on column-major copies of mapped matrices.
#pragma once

#include "primitives/dense/matrices.hpp"
#include "primitives/host_library.hpp"

#include <complex>
#include <limits>
#include <memory>

namespace claret::primitives::dense {

template <class T>
using RealOf = decltype(std::real(T()));
template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, RealOf<T>>;

/// An array that LAPACK gets a pointer to. Its items start out unspecified.
template <class T>
class HostArray {
public:
  explicit HostArray(std::int64_t count)
      : items_(std::make_unique_for_overwrite<T[]>(static_cast<std::size_t>(count + 1))) {}

  T* data() const { return items_.get(); }
  T& operator[](std::int64_t k) const { return data()[k]; }

private:
  std::unique_ptr<T[]> items_;
};

/// A column-major matrix, whose leading dimension is `rows`.
template <class T>
struct HostMatrix : HostArray<T> {
  HostMatrix(std::int64_t row_count, std::int64_t column_count)
      : HostArray<T>(row_count * column_count), rows(row_count), columns(column_count) {}
  explicit HostMatrix(const Matrices& like) : HostMatrix(like.rows, like.columns) {}

  T& operator()(std::int64_t i, std::int64_t j) const { return (*this)[i + j * rows]; }

  bool is_finite() const {
    return std::all_of(this->data(), this->data() + rows * columns, [](const T& item) {
      return std::isfinite(std::real(item)) && std::isfinite(std::imag(item));
    });
  }

  void fill(T value) const { std::fill_n(this->data(), rows * columns, value); }
  void fill_with_nan() const { fill(std::numeric_limits<RealOf<T>>::quiet_NaN()); }

  std::int64_t rows;
  std::int64_t columns;
};

/// Workspace of the size that a routine asks for. Until then its length is -1, which is the query.
template <class T>
struct Workspace : HostArray<T> {
  Workspace() : HostArray<T>(1) { (*this)[0] = 1; }

  void take_answer() {
    // A float32 may have rounded the answer down.
    const double wanted = static_cast<double>(std::real((*this)[0])) * (1 + 0x1p-22) + 1;
    length = static_cast<std::int64_t>(std::min<double>(wanted, INT32_MAX));
    static_cast<HostArray<T>&>(*this) = HostArray<T>(length);
  }

  std::int64_t length = -1;
};

/// Returns call(), after a first call that sizes the workspaces if none has done so yet.
template <class Call, class First, class... More>
int with_workspaces(const Call& call, First& first, More&... more) {
  if (first.length < 0) {
    call();
    (first.take_answer(), ..., more.take_answer());
  }
  return call();
}

/// A routine for items of type T. Its name is given without the letter for that type.
template <class T>
class LapackRoutine {
public:
  LapackRoutine(const OpenBlas& library, const std::string& name)
      : function_(library.function<void()>(letter + name + '_')) {}

  /// Takes all the arguments but `info`, and returns that.
  template <class... Args>
  int operator()(const Args&... args) const {
    return call(lowered(args)...);
  }

private:
  static constexpr char letter = "sdcz"[(is_complex<T> ? 2 : 0) + sizeof(RealOf<T>) / 8];

  static char lowered(char option) { return option; }
  static int lowered(std::int64_t extent) { return static_cast<int>(extent); }
  static RealOf<T> lowered(RealOf<T> number) { return number; }
  template <class Item>
  static Item* lowered(const HostArray<Item>& array) {
    return array.data();
  }

  template <class Arg>
  static auto address(Arg& arg) {
    if constexpr (std::is_pointer_v<Arg>) {
      return arg;
    } else {
      return &arg;
    }
  }

  /// Fortran wants the length of each string after the other arguments. No routine here has more
  /// than three, and C's convention lets it ignore those that it does not need.
  template <class... Args>
  int call(Args... args) const {
    using std::size_t;
    using Function = void(decltype(address(args))..., int*, size_t, size_t, size_t);
    int info = 0;
    reinterpret_cast<Function*>(function_)(address(args)..., &info, 1, 1, 1);
    return info;
  }

  void (*function_)();
};

} // namespace claret::primitives::dense
