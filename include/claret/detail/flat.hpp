// What compile() is made of, for its templates and for bindings. Nothing here is part of the API.
#pragma once

#include <claret/array.hpp>

#include <cstring>
#include <functional>
#include <string>
#include <tuple>

namespace claret::compiling {

/// The arguments or the results of a function, with their nesting taken off.
struct Flat {
  std::vector<Array> arrays{};
  std::vector<Scalar> numbers{};
  /// All else about them, in any encoding. It is empty only for the results of a function that has
  /// none. Results must have the form that they would have as the next call's arguments.
  std::string form{};
  /// Whatever a binding wants to know about results beyond their form.
  std::int64_t note = 0;
};

using Body = std::function<Flat(const Flat&)>;

/// The recordings of one function, of which it keeps a bounded number.
class CLARET_API Recordings {
public:
  Recordings();

  Flat call(const Body& body, const Flat& arguments) const;
  Flat repeat(const Body& body, Int count, Flat state) const;
  static std::string explain(const Body& body, const Flat& arguments);
  std::size_t count() const;

private:
  std::shared_ptr<detail::RecordingCache> state_;
};

// For a binding whose language lets a function do arithmetic on its numbers.

/// Whether this thread is recording a function.
CLARET_API bool is_recording();

/// The value that a number has in this recording, which may differ in later calls.
CLARET_API Scalar recorded_value(const Scalar& number);

/// Marks a number that the function has computed from its arguments.
CLARET_API Scalar derived_number(const Scalar& value);

/// From a later call's numbers, it computes all the derived ones in order. It returns fewer if the
/// function would fail to.
using Derivation = std::function<std::vector<Scalar>(const std::vector<Scalar>&)>;
CLARET_API void set_derivation(Derivation derivation);

// Flattening C++ values.

template <class T>
concept TupleLike = requires {
  std::tuple_size<T>::value;
};

template <class T, class... Elements>
inline constexpr bool is_tuple_of = std::same_as<T, std::tuple<Elements...>>;

template <class A, class B>
inline constexpr bool is_tuple_of<std::pair<A, B>, A, B> = true;

template <class T>
void append(Flat& flat, const T& value) {
  if constexpr (std::derived_from<T, Array>) {
    flat.arrays.push_back(value);
  } else if constexpr (std::same_as<T, Scalar>) {
    flat.numbers.push_back(value);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    flat.form.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (TupleLike<T>) {
    std::apply([&](const auto&... elements) { (append(flat, elements), ...); }, value);
  } else {
    append(flat, value.size());
    for (const typename T::value_type& element : value) append(flat, element);
  }
}

template <class... T>
Flat flatten(const T&... values) {
  Flat flat{.form = "("};
  (append(flat, values), ...);
  return flat;
}

/// Takes values out of a Flat in the order in which append() put them in.
class FlatReader {
public:
  explicit FlatReader(const Flat& flat)
      : array_(flat.arrays.data()), number_(flat.numbers.data()), byte_(flat.form.data() + 1) {}

  template <class T>
  T take() {
    if constexpr (std::derived_from<T, Array>) {
      return T(*array_++);
    } else if constexpr (std::same_as<T, Scalar>) {
      return *number_++;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      T value;
      std::memcpy(&value, byte_, sizeof value);
      byte_ += sizeof value;
      return value;
    } else if constexpr (TupleLike<T>) {
      return take_each<T>(std::make_index_sequence<std::tuple_size_v<T>>());
    } else {
      T elements;
      for (auto left = take<std::size_t>(); left > 0; --left)
        elements.push_back(take<typename T::value_type>());
      return elements;
    }
  }

private:
  /// Braces evaluate their elements in order.
  template <class T, std::size_t... K>
  T take_each(std::index_sequence<K...> /*positions*/) {
    return T{take<std::tuple_element_t<K, T>>()...};
  }

  const Array* array_;
  const Scalar* number_;
  const char* byte_;
};

template <class T>
T unflatten(const Flat& flat) {
  return FlatReader(flat).take<T>();
}

} // namespace claret::compiling
