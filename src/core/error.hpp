// Throwing errors with formatted messages.
#pragma once

#include <claret/error.hpp>
#include <claret/scalar.hpp>
#include <claret/shape.hpp>

#include <fmt/core.h>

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
    return fmt::format_to(context.out(), "{}", to_text(value));
  }
};

/// A message starts with the call that the user made, then says what was wrong.
template <class E, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw E(fmt::format(format, std::forward<Args>(args)...));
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
