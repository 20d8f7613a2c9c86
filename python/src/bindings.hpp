// The parts of the module, and the way they define functions.
//
// Bindings are written against C++ types. `def` and `def_both` give each parameter that has a
// From<T> the Python forms of that type, and upload host data to the queue of the other arguments.
#pragma once

#include "conversions.hpp"

namespace bindings {

void bind_errors(nb::module_& module);
void bind_runtime(nb::module_& module);
ArrayClass bind_array(nb::module_& module);
void bind_ufuncs(nb::module_& module, ArrayClass& array);
void bind_operators(ArrayClass& array);
/// Lets a call of a ufunc with just its operands go straight to the library.
void speed_up_ufuncs(nb::handle type);
void bind_indexing(nb::module_& module, ArrayClass& array);
void bind_creation(nb::module_& module);
void bind_manipulation(nb::module_& module, ArrayClass& array);
void bind_reductions(nb::module_& module, ArrayClass& array);
void bind_statistics(nb::module_& module);
void bind_joining(nb::module_& module, ArrayClass& array);
void bind_sorting(nb::module_& module, ArrayClass& array);
void bind_linalg(nb::module_& module, ArrayClass& array);
void bind_decompositions(nb::module_& module);
void bind_ndimage(nb::module_& module);
void bind_signal(nb::module_& module);
void bind_special(nb::module_& module);
void bind_interpolate(nb::module_& module);
void bind_emath(nb::module_& module);
void bind_series(nb::module_& module);
void bind_sparse(nb::module_& module);
void bind_numeric(nb::module_& module, ArrayClass& array);
void bind_dtypes(nb::module_& module);
void bind_files(nb::module_& module);
void bind_parts(nb::module_& module);
void bind_fft(nb::module_& module);
void bind_dlpack(nb::module_& module, ArrayClass& array);
void bind_images(nb::module_& module);
void bind_messages(nb::module_& module);
void bind_kernels(nb::module_& module);
void bind_snippets(nb::module_& module);
void bind_compile(nb::module_& module);
void bind_derivatives(nb::module_& module);
void bind_optimize(nb::module_& module);
void bind_watching(nb::module_& module);
void bind_profiles(nb::module_& module);
void bind_random(nb::module_& module);
void bind_opencl(nb::module_& module);
/// The subclasses inherit the slots that Array has by then, so this comes last.
void bind_subclasses(nb::module_& module, ArrayClass& array);

/// asarray(object), which may be written to.
Array to_own_array(const char* name, nb::handle object);

/// a[key], and a[key] = value.
Array get_item(const Array& self, nb::handle key);
void set_item(const Array& self, nb::handle key, nb::handle value);

template <class T>
concept Converted = requires {
  From<std::remove_cvref_t<T>>::name;
};

/// What nanobind is asked for in place of a T.
template <class T>
using Parameter = std::conditional_t<Converted<T>, Like<std::remove_cvref_t<T>>, T>;

using Arrays = nb::typed<nb::tuple, Array, nb::ellipsis>;

inline Arrays to_tuple(const std::vector<Array>& arrays) {
  return nb::borrow<Arrays>(nb::tuple(nb::cast(arrays)));
}

template <class R>
using Returned = std::conditional_t<std::same_as<R, std::vector<Array>>, Arrays, R>;

/// What a 0-d result is. In NumPy most are scalars, but creating or viewing gives an array.
enum class ZeroD : std::uint8_t { Scalar, Array };

/// Turns the 0-d arrays in a result into scalars.
template <class R>
R with_scalars(R result) {
  if constexpr (std::same_as<R, Array>) {
    return cr::as_scalar(std::move(result));
  } else if constexpr (std::same_as<R, std::pair<Array, Array>>) {
    return {with_scalars(std::move(result.first)), with_scalars(std::move(result.second))};
  } else if constexpr (std::same_as<R, std::vector<Array>>) {
    for (Array& array : result) array = with_scalars(std::move(array));
    return result;
  } else {
    return result;
  }
}

template <ZeroD zero_d = ZeroD::Scalar, class R, class... Args>
auto lifted(const char* name, R (*function)(Args...)) {
  return [name, function](Parameter<Args>... args) -> Returned<R> {
    const auto handle = []<class T>(const T& arg) {
      if constexpr (std::derived_from<T, Unconverted>)
        return arg.object;
      else if constexpr (std::same_as<T, Array*>)
        return nb::handle(nb::find(arg));
      else
        return nb::handle();
    };
    const std::array<nb::handle, sizeof...(Args)> handles{handle(args)...};
    [[maybe_unused]] const Context context{name, handles};
    const auto convert = [&]<class T>(Parameter<T>& arg) -> decltype(auto) {
      if constexpr (Converted<T>)
        return context.to<std::remove_cvref_t<T>>(arg.object);
      else
        return std::forward<T>(arg);
    };
    const auto call = [&]() -> R {
      if constexpr (zero_d == ZeroD::Scalar && !std::is_void_v<R>)
        return with_scalars(function(convert.template operator()<Args>(args)...));
      else
        return function(convert.template operator()<Args>(args)...);
    };
    if constexpr (std::same_as<R, std::vector<Array>>) {
      return to_tuple(call());
    } else {
      return call();
    }
  };
}

/// Defines a function of a module or a method of a class, from a function or a plain lambda.
template <ZeroD zero_d = ZeroD::Scalar, class Scope, class Function, class... Extra>
void def(Scope& scope, const char* name, Function function, const Extra&... extra) {
  scope.def(name, lifted<zero_d>(name, +function), extra...);
}

/// Defines a function, and the method of Array that calls it with `first` as self.
template <ZeroD zero_d = ZeroD::Scalar, class Function, class... Extra>
void def_both(nb::module_& module, ArrayClass& array, const char* name, Function function,
              const nb::arg& first, const Extra&... extra) {
  def<zero_d>(module, name, function, first, extra...);
  def<zero_d>(array, name, function, extra...);
}

/// Defines a class whose objects Python only passes from one function to another.
template <class Class>
void def_opaque(nb::module_& module, const char* name) {
  const nb::class_<Class> type(module, name);
}

/// Gives a class of plain fields a repr that shows them.
template <class Class>
void show_fields(Class& type) {
  type.def("__repr__", [](nb::handle self) {
    nb::list fields;
    for (const nb::handle name : nb::getattr(self.type(), "__dict__")) {
      if (nb::str(name).c_str()[0] == '_') continue;
      fields.append(nb::str("{}={!r}").format(name, nb::getattr(self, name)));
    }
    return nb::str("{}({})").format(self.type().attr("__name__"),
                                    nb::str(", ").attr("join")(fields));
  });
}

/// A parameter whose default is None.
inline auto optional(const char* name) {
  return nb::arg(name) = nb::none();
}

/// An Array that Python may already know, so that it keeps its identity.
struct Result : nb::object {
  static constexpr auto Name = nb::detail::const_name<Array>();
  Result(nb::object array) : object(std::move(array)) {}
  using object::object;
};

/// A result whose type depends on the arguments.
struct Any : nb::object {
  static constexpr auto Name = nb::detail::const_name("typing.Any");
  Any(nb::object value) : object(std::move(value)) {}
  using object::object;
};

/// The arrays of *args.
inline std::vector<Array> arrays_of(const char* name, const nb::args& arguments) {
  return Context{name, std::array<nb::handle, 1>{arguments}}.to<std::vector<Array>>(arguments);
}

/// The position of `text` among the names of an enum's values, as that enum.
template <class Enum>
Enum choose(const char* parameter, std::string_view text,
            std::initializer_list<std::string_view> names) {
  std::string known;
  for (const std::string_view& name : names) {
    if (name == text) return static_cast<Enum>(&name - names.begin());
    known.append(known.empty() ? "'" : ", '").append(name) += '\'';
  }
  throw cr::ValueError(
      nb::str("{} must be one of {}, not '{}'").format(parameter, known, text).c_str());
}

/// A where= argument, which is True for no mask.
inline std::optional<Array> to_mask(const char* name, const Array& a, Like<Array> where) {
  return where.object.is(Py_True) || where.object.is_none()
             ? std::nullopt
             : std::optional(beside(name, a, where.object));
}

inline const Array* pointer_to(const std::optional<Array>& array) {
  return array ? &*array : nullptr;
}

/// The entries of a[key], with host data uploaded beside `a`.
std::vector<cr::AnyIndex> to_indices(const Array& a, nb::handle key);

/// Calls write(target), where the target's views show in `self`. A scalar's own views are copies.
template <class Write>
void write_through_views(Array self, const Write& write) {
  if (!cr::is_scalar(self)) return write(self);
  const Array target = self.copy();
  write(target);
  self.assign(target);
}

/// Returns the result, or writes it to `out`, which must have its shape, and returns that.
Result deliver(const char* name, Array result, const Out& out);

} // namespace bindings
