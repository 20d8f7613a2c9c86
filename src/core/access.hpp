// The library's one way into the public handles.
#pragma once

#include <claret/detail.hpp>

#include <utility>

namespace claret::detail {

struct Access {
  template <class Handle>
  static auto& state(Handle& handle) {
    return handle.state_;
  }

  template <class Handle>
  static auto& value(Handle& handle) {
    return handle.value_;
  }

  template <class Number>
  static constexpr auto& variable(Number& number) {
    return number.variable_;
  }

  template <class Handle, class State>
  static Handle make(State state) {
    return Handle(std::move(state));
  }
};

} // namespace claret::detail
