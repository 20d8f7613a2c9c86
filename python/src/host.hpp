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

bool is_numpy_scalar(nb::handle object);

/// Whether the object computes by rules of its own, as arrays with units or masks and NumPy's
/// matrices do. They would be lost if it were read as a plain array.
bool has_own_rules(nb::handle object);

/// Raises TypeError for such an object.
void require_plain(const Context& context, nb::handle object);

/// numpy.asarray(object, dtype) for an operand, which must be plain.
nb::object to_numpy(const Context& context, nb::handle object, MaybeDType dtype = {});

/// The same on a device. Without an order, an array in Fortran order keeps it.
Array upload(const Context& context, nb::handle object, MaybeDType dtype, const cr::Queue& queue,
             std::optional<cr::Order> order = {});

/// The memory of a row-major NumPy array in native byte order.
class HostMemory {
public:
  HostMemory(const Context& context, nb::handle array, bool written)
      : dtype_(native_dtype(context, array.attr("dtype"))) {
    if (PyObject_GetBuffer(array.ptr(), &view_, written ? PyBUF_WRITABLE : PyBUF_SIMPLE) != 0) {
      throw nb::python_error();
    }
  }
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory() { PyBuffer_Release(&view_); }

  cr::HostSource source() const { return {view_.buf, size(), dtype_}; }
  cr::HostTarget target() const { return {view_.buf, size(), dtype_}; }

private:
  std::size_t size() const { return static_cast<std::size_t>(view_.len / dtype_.itemsize()); }

  DType dtype_;
  Py_buffer view_{};
};

/// The items of a NumPy array as HostMemory needs them, which is a copy only if it must be.
nb::object packed(const Context& context, nb::handle array);

/// A view that cannot be written to.
inline Array read_only(const Array& array) {
  return cr::broadcast_to(array, array.shape());
}

/// A NumPy scalar or 0-d array.
std::optional<cr::Item> host_item(const Context& context, nb::handle object);

/// A new NumPy array, in Fortran order if the array is.
NumpyArray download(const Array& array);

/// A download that stands in for the array's own memory. It is read-only, since a write to it would
/// not reach the array.
NumpyArray download_in_place_of(const Array& array);

/// Raises TypeError for an array whose bytes differ from those that NumPy's would have.
void require_own_byte_order(const char* name, const Array& array);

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
