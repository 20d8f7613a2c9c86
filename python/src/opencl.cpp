// The submodule behind claret.opencl: raw OpenCL objects, as integers.

#include "bindings.hpp"
#include "host.hpp"

#include <claret/opencl.hpp>

namespace bindings {
namespace {

namespace bridge = cr::opencl;
using Address = std::uintptr_t;

Address address(const void* handle) {
  return reinterpret_cast<Address>(handle);
}

template <class Handle>
Handle handle_at(Address at) {
  return reinterpret_cast<Handle>(at); // NOLINT(performance-no-int-to-ptr): Python has no pointers
}

/// A Borrow that lasts for a `with` block.
struct Loan {
  Array array;
  bridge::Intent intent;
  std::shared_ptr<bridge::Borrow> borrow{};
};

template <class... Objects>
void def_handles(nb::module_& module) {
  (module.def(
       "handle", [](const Objects& object) { return address(bridge::handle(object)); }, "object"_a,
       "Returns the OpenCL object behind a device, event, program, kernel or image. It is not "
       "retained."),
   ...);
}

} // namespace

void bind_opencl(nb::module_& module) {
  nb::module_ opencl = module.def_submodule("opencl");
  def_handles<cr::Device, cr::Event, cr::Program, cr::Kernel, cr::Image>(opencl);
  opencl.def(
      "context", [](const cr::Queue& queue) { return address(bridge::context(queue)); }, "queue"_a,
      "Returns the queue's cl_context.");
  opencl.def(
      "command_queue", [](const cr::Queue& queue) { return address(bridge::command_queue(queue)); },
      "queue"_a, "Returns the queue's cl_command_queue.");
  opencl.def(
      "adopt_queue",
      [](Address queue, bool fast_math) {
        return bridge::adopt(handle_at<cl_command_queue>(queue), {fast_math});
      },
      "command_queue"_a, nb::kw_only(), "fast_math"_a = false,
      "Returns a Queue on an existing in-order cl_command_queue.");
  opencl.def(
      "adopt_device", [](Address device) { return bridge::adopt(handle_at<cl_device_id>(device)); },
      "device"_a, "Returns the Device for a cl_device_id.");
  opencl.def(
      "adopt_event", [](Address event) { return bridge::adopt(handle_at<cl_event>(event)); },
      "event"_a, "Returns the Event for a cl_event.");
  opencl.def(
      "adopt_kernel",
      [](const cr::Queue& queue, Address kernel) {
        return bridge::adopt(queue, handle_at<cl_kernel>(kernel));
      },
      "queue"_a, "kernel"_a, "Returns a Kernel for a cl_kernel of the queue's context.");
  opencl.def(
      "adopt_image",
      [](const cr::Queue& queue, Address image) {
        return bridge::adopt(queue, handle_at<cl_mem>(image));
      },
      "queue"_a, "image"_a, "Returns an Image for a cl_mem of the queue's context.");
  def<ZeroD::Array>(
      opencl, "wrap",
      [](const cr::Queue& queue, Address buffer, const cr::Shape& shape, DType dtype,
         cr::Int offset, const std::optional<cr::Strides>& strides, cr::Order order,
         nb::object owner) {
        return bridge::wrap(queue, handle_at<cl_mem>(buffer), shape, dtype,
                            {offset, strides, order, keep_alive(std::move(owner))});
      },
      "queue"_a, "buffer"_a, "shape"_a, "dtype"_a, nb::kw_only(), "offset"_a = 0,
      optional("strides"), "order"_a = "C", optional("owner"),
      "Returns an array over a cl_mem, with offset and strides in bytes. Ops on it run at once. "
      "`owner` is kept alive while the buffer is in use.");
  opencl.def(
      "data", [](const Array& array) { return address(bridge::data(array)); }, "array"_a,
      "Returns the cl_mem behind an array, or 0 if it has no items. From now on ops on it run at "
      "once.");

  nb::class_<Loan>(opencl, "borrow",
                   "`with borrow(array) as buffer` lends the array's cl_mem for a block, after "
                   "which the array is lazy again.")
      .def(
          "__init__",
          [](Loan* self, const Array& array, bool write) {
            new (self) Loan{array, write ? bridge::Intent::Write : bridge::Intent::Read};
          },
          "array"_a, nb::kw_only(), "write"_a = true)
      .def("__enter__",
           [](Loan& self) {
             self.borrow = std::make_shared<bridge::Borrow>(self.array, self.intent);
             return address(self.borrow->data());
           })
      .def("__exit__", [](Loan& self, const nb::args& /*error*/) { self.borrow.reset(); });
}

} // namespace bindings
