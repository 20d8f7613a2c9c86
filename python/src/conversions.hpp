// From Python's objects to the arguments of the C++ API, and back.
#pragma once

#include <claret/claret.hpp>
#include <claret/interpreter.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

namespace bindings {

namespace nb = nanobind;
namespace cr = claret;
using namespace nb::literals;
using cr::Array;
using cr::DType;
using ArrayClass = nb::class_<Array>;
using MaybeDType = std::optional<DType>;
using MaybeQueue = std::optional<cr::Queue>;

/// Has the type's `name` in stubs, and `convert(object, context)`, which may throw.
template <class T>
struct From {};

/// The call that an argument is converted for.
struct Context {
  const char* name;
  std::span<const nb::handle> arguments{};

  template <class T>
  T to(nb::handle object) const {
    return From<T>::convert(object, *this);
  }

  /// That of the first Array or Queue among the arguments, or else the default one.
  cr::Queue queue() const;

  /// Raises TypeError.
  [[noreturn]] void refuse(nb::handle object, const char* wanted) const;
};

/// The base of the objects that stand for numbers while a compiled function is recorded.
struct Variable {
  /// Another thread, or any code after the recording, gets the plain number.
  cr::Scalar scalar() const { return cr::compiling::as_current(tagged); }

  cr::Scalar tagged;
  /// That of a NumPy scalar. Python's own numbers are weak, and have none.
  MaybeDType dtype{};
};

/// An out= argument: None, an Array, or a NumPy array that gets a download.
struct Out {
  nb::handle object;
};

/// A device= argument. For None, it is the context's queue.
struct Placement {
  cr::Queue queue;
  bool given;
};

#define CLARET_FROM(Type, python_name)                                                             \
  template <>                                                                                      \
  struct From<Type> {                                                                              \
    static constexpr auto name = nb::detail::const_name(python_name);                              \
    static Type convert(nb::handle object, const Context& context);                                \
  }

CLARET_FROM(Array, "numpy.typing.ArrayLike");
CLARET_FROM(cr::Operand, "numpy.typing.ArrayLike");
CLARET_FROM(std::vector<Array>, "collections.abc.Sequence[numpy.typing.ArrayLike] | Array");
CLARET_FROM(cr::Scalar, "complex");
CLARET_FROM(bool, "bool");
CLARET_FROM(cr::Int, "typing.SupportsIndex");
CLARET_FROM(cr::OptionalInt, "typing.SupportsIndex");
CLARET_FROM(cr::Dims, "typing.SupportsIndex | collections.abc.Sequence[typing.SupportsIndex]");
CLARET_FROM(cr::Axes, "typing.SupportsIndex | collections.abc.Sequence[typing.SupportsIndex]");
CLARET_FROM(DType, "numpy.typing.DTypeLike");
CLARET_FROM(cr::Order, "str");
CLARET_FROM(cr::Casting, "str");
CLARET_FROM(Placement, "Queue | Device | str");
CLARET_FROM(Out, "Array | numpy.typing.NDArray[typing.Any]");

#undef CLARET_FROM

template <class T>
requires requires {
  From<T>::name;
}
struct From<std::optional<T>> {
  static constexpr auto name = From<T>::name;
  static std::optional<T> convert(nb::handle object, const Context& context) {
    return object.is_none() ? std::nullopt : std::optional(context.to<T>(object));
  }
};

struct Unconverted {
  nb::handle object;
};

/// Any object, which stubs show as what From<T> takes.
template <class T>
struct Like : Unconverted {};

/// Null if the object is not an Array.
const Array* as_array(nb::handle object);
/// Null for a user's subclass too. It is the quicker of the two.
const Array* as_own_array(nb::handle object);
const Variable* as_variable(nb::handle object);

/// Whether an operator should take the object, rather than leave the op to its class.
bool is_operand(nb::handle object);

/// Whether the object is of a subclass of NumPy's array that has an __array_ufunc__ of its own.
bool overrides_ufuncs(nb::handle object);
/// An operator with such an object, as a call of NumPy's ufunc, which gives its class a turn.
nb::object ask_numpy(const char* ufunc, nb::handle self, nb::handle other, bool reflected,
                     bool in_place);

/// A computed array for Python. If it is 0-d, it is a scalar, as in NumPy.
nb::object as_result(Array array);

/// The object as an array; host data goes to the queue of `other`.
Array beside(const char* name, const Array& other, nb::handle object);

/// Whether the object is no sequence, or is an array with no axes.
bool has_no_axes(nb::handle object);

/// An integer of any size, modulo a positive period. Converting it to an Int would saturate it.
std::int64_t modulo(const char* name, nb::handle integer, std::int64_t period);

/// The dtype that arrays, dtypes and Python numbers promote to.
DType result_type(const nb::tuple& arguments);

/// The dtype that host items of this one get on a device, whatever their byte order.
DType native_dtype(const Context& context, nb::handle object);

/// The dtype, or its 32-bit stand-in on a device without doubles.
DType available(DType dtype, const cr::Queue& queue);

/// Sets Python's error for the exception that is being handled.
void raise_current_exception() noexcept;

/// An attribute of the numpy module.
nb::object numpy(const char* name);

/// An ndarray, or a scalar of the class for its dtype.
nb::object to_python(Array array);
nb::handle to_python(DType dtype);
nb::tuple to_python(const cr::Dims& dims);

} // namespace bindings

namespace nanobind::detail {

template <class T>
struct type_caster<bindings::Like<T>> {
  NB_TYPE_CASTER(bindings::Like<T>, bindings::From<T>::name)

  bool from_python(handle source, std::uint32_t, cleanup_list*) noexcept {
    value.object = source;
    return true;
  }
};

/// An Array goes to Python as an instance of one of its subclasses.
template <>
struct type_caster<claret::Array> : type_caster_base<claret::Array> {
  template <class T>
  static handle from_cpp(T&& array, rv_policy policy, cleanup_list* cleanup) noexcept try {
    if constexpr (is_pointer_v<T>) {
      return type_caster_base::from_cpp(array, policy, cleanup);
    } else {
      return bindings::to_python(claret::Array(std::forward<T>(array))).release();
    }
  } catch (...) {
    bindings::raise_current_exception();
    return {};
  }
};

/// For results that to_python() converts.
template <class T>
struct result_caster {
  static handle from_cpp(const T& result, rv_policy, cleanup_list*) noexcept try {
    return bindings::to_python(result).inc_ref();
  } catch (python_error& error) {
    error.restore();
    return {};
  }
};

template <>
struct type_caster<claret::DType> : result_caster<claret::DType> {
  static constexpr auto Name = const_name("numpy.dtype[typing.Any]");
};

template <>
struct type_caster<claret::Dims> : result_caster<claret::Dims> {
  static constexpr auto Name = const_name("tuple[int, ...]");
};

} // namespace nanobind::detail
