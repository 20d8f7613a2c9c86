// The bridge to raw OpenCL objects and Khronos' C++ classes. Nothing here copies an array's items.
// To use it, link claret::opencl, or pkg-config's claret-opencl.
//
// Handles that you pass in are retained. Handles that you get back are not: they are valid while
// the Claret object lives, and cl::Buffer(handle, true) or clRetain* keeps them longer. Enqueue
// your own commands on command_queue(), or order them against it with events.
#pragma once

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#ifndef CL_HPP_MINIMUM_OPENCL_VERSION
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif

#include <claret/claret.hpp>

#include <CL/opencl.hpp>

#include <memory>
#include <optional>

namespace claret::opencl {

/// Returns the OpenCL object behind a device, an event, a program, a kernel or an image. An Event
/// that stands for no work gives null.
CLARET_API cl_device_id handle(const Device& device);
CLARET_API cl_event handle(const Event& event);
CLARET_API cl_program handle(const Program& program);
CLARET_API cl_kernel handle(const Kernel& kernel);
CLARET_API cl_mem handle(const Image& image);
/// Returns the queue's OpenCL context.
CLARET_API cl_context context(const Queue& queue);
/// Returns the queue's OpenCL command queue.
CLARET_API cl_command_queue command_queue(const Queue& queue);

/// Returns a Queue on an existing in-order command queue. If one is already on it, that one is
/// returned.
CLARET_API Queue adopt(cl_command_queue queue, const QueueOptions& options = {});
/// Returns the Device for an OpenCL device.
CLARET_API Device adopt(cl_device_id device);
/// Returns an Event for an OpenCL event.
CLARET_API Event adopt(cl_event event);
/// Returns a Kernel for one of the queue's context. The arguments that you have set on yours stay
/// as they are. Its program's source is built once more to learn the signature; if there is none,
/// as for a binary, arguments go unchecked, and each number must have its parameter's own type.
CLARET_API Kernel adopt(const Queue& queue, cl_kernel kernel);
/// Returns an Image for a 1-d, 2-d or 3-d image of the queue's context. Its arrays have the
/// channels in the order in which they are stored.
CLARET_API Image adopt(const Queue& queue, cl_mem image);

/// Where an array's items lie in a buffer.
struct WrapOptions {
  /// Bytes from the start of the buffer to the first item.
  Int offset = 0;
  /// Bytes from one item to the next along each axis. Without them, items are packed in `order`.
  std::optional<Strides> strides{};
  Order order = Order::C;
  /// Kept for as long as Claret uses the buffer, such as the lease on one from your own pool.
  std::shared_ptr<void> owner{};
};

/// Returns an array over a buffer of the queue's context. Since you may change the buffer at any
/// time, operations that read or write it are launched at once.
CLARET_API Array wrap(const Queue& queue, cl_mem buffer, const Shape& shape, DType dtype,
                      const WrapOptions& options = {});

/// Returns the buffer behind an array, or null if it has no items. They lie at array.offset() and
/// array.strides(). From now on the array behaves as a wrapped one, which a Borrow avoids.
CLARET_API cl_mem data(const Array& array);

/// Whether the borrower of a buffer only reads it, or also writes it.
enum class Intent : std::uint8_t { Read, Write };

/// Lends an array's buffer for a scope, after which the array is lazy again. By then, commands
/// that use the buffer must have finished or be enqueued on the array's own command queue.
class CLARET_API Borrow {
public:
  /// Evaluates the array, and lends its buffer until this object is destroyed.
  Borrow(Array array, Intent intent);
  Borrow(const Borrow&) = delete;
  Borrow& operator=(const Borrow&) = delete;
  ~Borrow();

  /// Returns the buffer. The items are at the array's offset() and strides().
  cl_mem data() const { return data_; }
  /// Returns the buffer as a retained `cl::Buffer`.
  cl::Buffer buffer() const { return cl::Buffer(data_, true); }

private:
  Array array_;
  Intent intent_;
  cl_mem data_ = nullptr;
};

// Overloads for Khronos' classes, which retain what they hold.

/// Adopts a command queue, a device, an event, a kernel or an image that one of Khronos' classes
/// holds.
inline Queue adopt(const cl::CommandQueue& queue, const QueueOptions& options = {}) {
  return adopt(queue(), options);
}

inline Device adopt(const cl::Device& device) {
  return adopt(device());
}

inline Event adopt(const cl::Event& event) {
  return adopt(event());
}

inline Kernel adopt(const Queue& queue, const cl::Kernel& kernel) {
  return adopt(queue, kernel());
}

inline Image adopt(const Queue& queue, const cl::Image& image) {
  return adopt(queue, image());
}

/// Returns an array over a `cl::Buffer`, as wrap() does for a raw one.
inline Array wrap(const Queue& queue, const cl::Buffer& buffer, const Shape& shape, DType dtype,
                  const WrapOptions& options = {}) {
  return wrap(queue, buffer(), shape, dtype, options);
}

/// Returns data(array) as a retained `cl::Buffer`.
inline cl::Buffer buffer(const Array& array) {
  return cl::Buffer(data(array), true);
}

} // namespace claret::opencl
