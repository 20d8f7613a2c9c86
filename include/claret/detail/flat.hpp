// Takes the arguments and the results of a compiled function apart, and puts them together again.
// Nothing here is part of the API.
#pragma once

#include <claret/array.hpp>
#include <claret/detail/fields.hpp>

#include <cstring>
#include <optional>
#include <string>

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

template <class T>
concept Growable = requires(T& list, const typename T::value_type& element) {
  list.push_back(element);
};

template <class T>
concept TupleLike = !Growable<T> && requires {
  std::tuple_size<T>::value;
};

template <class T>
concept PlainStruct = std::is_class_v<T> && std::is_aggregate_v<T> && !Growable<T> && !TupleLike<T>;

template <class T, class... Elements>
inline constexpr bool is_tuple_of = std::same_as<T, std::tuple<Elements...>>;

template <class A, class B>
inline constexpr bool is_tuple_of<std::pair<A, B>, A, B> = true;

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

/// A value that the form holds as its bytes.
template <class T>
concept Constant = HostItem<T> || std::is_enum_v<T>;

CLARET_API bool is_bound(const Array& array);

template <class T>
void append(Flat& flat, const T& value) {
  if constexpr (std::derived_from<T, Array>) {
    flat.form += is_bound(value) ? 'a' : '-';
    if (flat.form.back() == 'a') flat.arrays.push_back(value);
  } else if constexpr (std::same_as<T, Scalar>) {
    flat.numbers.push_back(value);
  } else if constexpr (Constant<T>) {
    flat.form.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (Optional<T>) {
    append(flat, value.has_value());
    if (value) append(flat, *value);
  } else if constexpr (TupleLike<T>) {
    std::apply([&](const auto&... elements) { (append(flat, elements), ...); }, value);
  } else if constexpr (PlainStruct<T>) {
    append(flat, fields_of(value));
  } else if constexpr (Growable<T>) {
    append(flat, value.size());
    for (const typename T::value_type& element : value) append(flat, element);
  } else {
    static_assert(
        sizeof(T) == 0,
        "an argument or a result must be an Array, a Scalar, a number, or a vector, tuple "
        "or struct of those, with no constructor or private field; capture anything else");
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
  /// If `reals` is given, it takes the place of every floating-point number.
  explicit FlatReader(const Flat& flat, std::optional<double> reals = {})
      : array_(flat.arrays.data()), number_(flat.numbers.data()), byte_(flat.form.data() + 1),
        reals_(reals) {}

  template <class T>
  T take() {
    if constexpr (std::derived_from<T, Array>) {
      return T(*byte_++ == 'a' ? *array_++ : Array());
    } else if constexpr (std::same_as<T, Scalar>) {
      const Scalar& number = *number_++;
      return reals_ && number.kind() >= Kind::Real ? *reals_ : number;
    } else if constexpr (Optional<T>) {
      return take<bool>() ? T(take<typename T::value_type>()) : T();
    } else if constexpr (Constant<T>) {
      T value;
      std::memcpy(static_cast<void*>(&value), byte_, sizeof value);
      byte_ += sizeof value;
      if constexpr (std::floating_point<T>) {
        if (reals_) value = static_cast<T>(*reals_);
      } else if constexpr (ComplexNumber<T>) {
        if (reals_) value = static_cast<typename T::value_type>(*reals_);
      }
      return value;
    } else if constexpr (TupleLike<T>) {
      return take_each<T, T>(std::make_index_sequence<std::tuple_size_v<T>>());
    } else if constexpr (PlainStruct<T>) {
      using Fields = decltype(fields_of(std::declval<T>()));
      return take_each<T, Fields>(std::make_index_sequence<std::tuple_size_v<Fields>>());
    } else if constexpr (!Growable<T>) {
      throw TypeError("unreachable: append() has refused this type");
    } else {
      T elements;
      for (auto left = take<std::size_t>(); left > 0; --left)
        elements.push_back(take<typename T::value_type>());
      return elements;
    }
  }

private:
  /// Braces evaluate their elements in order.
  template <class T, class Fields, std::size_t... K>
  T take_each(std::index_sequence<K...> /*positions*/) {
    return T{take<std::remove_cvref_t<std::tuple_element_t<K, Fields>>>()...};
  }

  const Array* array_;
  const Scalar* number_;
  const char* byte_;
  std::optional<double> reals_;
};

template <class T>
T unflatten(const Flat& flat, std::optional<double> reals = {}) {
  return FlatReader(flat, reals).take<T>();
}

/// Whether two have the very same arrays and numbers, in the same form.
CLARET_API bool are_same(const Flat& a, const Flat& b);

} // namespace claret::compiling
