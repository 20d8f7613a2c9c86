// Between NumPy's arrays and Claret's.
#pragma once

#include "conversions.hpp"

namespace bindings {

/// A numpy.ndarray, as stubs show it.
struct NumpyArray : nb::object {
  // NOLINTNEXTLINE(readability-redundant-member-init): the macro is nanobind's.
  NB_OBJECT_DEFAULT(NumpyArray, object, "numpy.typing.NDArray[typing.Any]", is_array)
  static bool is_array(nb::handle object);
};

inline bool is_numpy_array(nb::handle object) {
  return NumpyArray::is_array(object);
}

/// numpy.asarray(object, dtype) on a device. Without an order, one in Fortran order keeps it.
Array upload(const Context& context, nb::handle object, MaybeDType dtype, const cr::Queue& queue,
             std::optional<cr::Order> order = {});

/// A NumPy scalar or 0-d array.
std::optional<cr::Item> host_item(const Context& context, nb::handle object);

/// A new NumPy array, in Fortran order if the array is.
NumpyArray download(const Array& array);

// The NumPy array of these three must have the array's dtype and size. The asynchronous ones keep
// it alive until the transfer ends.

void get(const Array& array, const NumpyArray& target);
cr::Event get_async(const Array& array, const NumpyArray& target,
                    const cr::EnqueueOptions& options);
void set(const Array& array, const NumpyArray& source);
cr::Event set_async(const Array& array, const NumpyArray& source,
                    const cr::EnqueueOptions& options);

/// Holds an object for C++ code, which may drop it on any thread and under any lock.
std::shared_ptr<void> keep_alive(nb::object object);

} // namespace bindings
