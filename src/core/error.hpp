// Throwing errors with formatted messages.
#pragma once

#include <claret/error.hpp>
#include <claret/scalar.hpp>
#include <claret/shape.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

namespace claret::core {

std::string to_text(const Dims& dims);
std::string to_text(const Scalar& scalar);
inline std::string to_text(DType dtype) {
  return dtype.name();
}
inline std::string to_text(ScalarType type) {
  return DType(type).name();
}

template <class T>
struct TextFormatter {
  constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }
  auto format(const T& value, fmt::format_context& context) const {
    // Not fmt::format_to, whose symbol in fmt 9 differs between GCC and Clang.
    const std::string text = to_text(value);
    return std::copy(text.begin(), text.end(), context.out());
  }
};

/// Names a public function that is composed of others. While the outermost lives on a thread, it
/// takes the blame for their errors.
class Caller {
public:
  explicit Caller(const char* name);
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller();

  /// The name of the outermost, or else `own`.
  static const char* name_or(const char* own);
  /// The message with its leading name replaced by that.
  static std::string blame(std::string message);

private:
  bool is_outermost_;
};

/// A message starts with the call that the user made, then says what was wrong.
template <class E, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw E(Caller::blame(fmt::format(format, std::forward<Args>(args)...)));
}

} // namespace claret::core

template <>
struct fmt::formatter<claret::Dims> : claret::core::TextFormatter<claret::Dims> {};
template <>
struct fmt::formatter<claret::Scalar> : claret::core::TextFormatter<claret::Scalar> {};
template <>
struct fmt::formatter<claret::DType> : claret::core::TextFormatter<claret::DType> {};
template <>
struct fmt::formatter<claret::ScalarType> : claret::core::TextFormatter<claret::ScalarType> {};
