#include "runtime/cl.hpp" // first, so that its OpenCL version is the one in force

#include "core/error.hpp"
#include "core/overlap.hpp"
#include "execute/evaluation.hpp"
#include "execute/faults.hpp"
#include "execute/write.hpp"
#include "interop/image.hpp"
#include "interop/program.hpp"
#include "interop/queue.hpp"
#include "ops/call.hpp"
#include "ops/logger.hpp"
#include "runtime/device.hpp"
#include "runtime/event.hpp"
#include "runtime/stream.hpp"

#include <claret/opencl.hpp>

namespace claret::opencl {
namespace {

using graph::Storage;
using ops::Access;
using runtime::query;

void refuse_null(const char* name, const void* handle) {
  runtime::enter_driver();
  if (handle == nullptr) core::fail<ValueError>("{}: the OpenCL handle is null", name);
}

void check_context(const char* name, const char* what, const cl::Context& own, const Queue& queue) {
  if (own() == context(queue)) return;
  core::fail<ValueError>(
      "{}: the {} is of another context than the queue; adopt() a queue in its own", name, what);
}

void remember(detail::Engine& engine, const std::shared_ptr<Storage>& storage) {
  std::erase_if(engine.exposed, [](const auto& entry) { return entry.second.expired(); });
  engine.exposed[storage->value->buffer->memory] = storage;
}

/// Starts a loan of the array's buffer, which is null if the storage has no items.
cl_mem lend(const char* name, const Array& array, Intent intent) {
  const ops::ArrayState& view = ops::state(array);
  const ops::Call call(name, array);
  ops::note_read(name, array, "cannot hand a buffer to other code; do that outside it");
  call.engine().require_items(name);
  Storage& storage = *view.storage;
  execute::evaluate(call.engine(), storage.value);
  execute::raise_faults(call.engine(), *storage.value);
  // The borrower gets the whole buffer, so it may write outside the view.
  const std::int64_t at_risk = intent == Intent::Write ? storage.value->bytes() : 0;
  execute::prepare_write(call.engine(), storage, core::Layout::dense(at_risk), Type::UInt8);
  ++storage.loans;
  if (intent == Intent::Write) ++storage.write_loans;
  if (!storage.value->buffer) return nullptr;
  remember(call.engine(), view.storage);
  return storage.value->buffer->memory;
}

/// The storage of a buffer, on a loan that never ends.
std::shared_ptr<Storage> storage_of(detail::Engine& engine, cl_mem memory,
                                    std::shared_ptr<void> owner) {
  const auto known = engine.exposed.find(memory);
  std::shared_ptr<Storage> storage = known != engine.exposed.end() ? known->second.lock() : nullptr;
  if (storage && storage->loans > 0 && storage->value->buffer->memory == memory) return storage;

  runtime::BufferPtr buffer = runtime::Pool::adopt(memory, std::move(owner));
  auto node =
      std::make_shared<graph::Node>("wrap", graph::NodeKind::Unset, Type::UInt8, buffer->capacity);
  node->become_stored(std::move(buffer));
  storage = std::make_shared<Storage>(Storage{std::move(node), 1, 1});
  remember(engine, storage);
  return storage;
}

/// Checks that the items are aligned and inside a buffer of `bytes` that starts `origin` bytes into
/// its parent, and returns their layout in that parent.
core::Layout layout_in(const Shape& shape, DType dtype, const WrapOptions& options,
                       std::int64_t bytes, std::int64_t origin) {
  core::check_shape("wrap", shape);
  const std::int64_t itemsize = dtype.itemsize();
  core::Layout layout = core::Layout::dense(shape, options.order);
  for (std::int64_t& stride : layout.strides) stride *= itemsize;
  layout.strides = options.strides.value_or(layout.strides);
  layout.offset = options.offset.value;
  const auto refuse = [&, given = layout](std::string_view problem) {
    core::fail<ValueError>("wrap: {} {} with strides {} at offset {} {}", dtype, shape,
                           given.strides, given.offset, problem);
  };
  if (layout.strides.size() != shape.size()) refuse("has not one stride for each axis");
  if (layout.size() == 0) return core::Layout::dense(shape, options.order);

  bool inside = layout.offset >= 0 && layout.offset <= bytes;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) layout.strides[axis] = itemsize;
    const std::int64_t longest = bytes / std::max<std::int64_t>(shape[axis] - 1, 1);
    inside = inside && layout.strides[axis] >= -longest && layout.strides[axis] <= longest;
  }
  if (!inside || layout.lowest() < 0 || layout.highest() + itemsize > bytes) {
    refuse(fmt::format("does not fit in the buffer's {} bytes", bytes));
  }
  const auto to_items = [&](std::int64_t& count) {
    if (count % itemsize != 0) refuse("is not aligned to its items");
    count /= itemsize;
  };
  to_items(layout.offset += origin);
  for (std::int64_t& stride : layout.strides) to_items(stride);
  return layout;
}

} // namespace

cl_device_id handle(const Device& device) {
  return runtime::handle(device)();
}
cl_event handle(const Event& event) {
  return runtime::handle(event);
}
cl_program handle(const Program& program) {
  return Access::state(program)->binary.program();
}
cl_kernel handle(const Kernel& kernel) {
  return Access::state(kernel)->kernel();
}
cl_mem handle(const Image& image) {
  return Access::state(image)->image();
}
cl_context context(const Queue& queue) {
  return Access::state(queue)->stream().context()();
}
cl_command_queue command_queue(const Queue& queue) {
  const ops::EnginePtr& engine = ops::engine_of(queue);
  const auto lock = engine->lock();
  runtime::Stream& stream = engine->stream();
  stream.backlog().lose_track();
  return stream.queue()();
}

Queue adopt(cl_command_queue queue, const QueueOptions& options) {
  refuse_null("adopt", queue);
  const cl::CommandQueue wrapper(queue, true);
  if ((query<CL_QUEUE_PROPERTIES>(wrapper) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw ValueError(
        "adopt: the command queue is out of order; make an in-order one in its context");
  }
  return Access::make<Queue>(
      interop::engine_on(runtime::describe(query<CL_QUEUE_DEVICE>(wrapper)), queue, options));
}

Device adopt(cl_device_id device) {
  refuse_null("adopt", device);
  return runtime::describe(cl::Device(device, true));
}

Event adopt(cl_event event) {
  refuse_null("adopt", event);
  return runtime::to_event(cl::Event(event, true));
}

Kernel adopt(const Queue& queue, cl_kernel kernel) {
  refuse_null("adopt", kernel);
  const cl::Kernel given(kernel, true);
  check_context("adopt", "kernel", query<CL_KERNEL_CONTEXT>(given), queue);
  const ops::EnginePtr& engine = Access::state(queue);
  return interop::make_kernel(engine, query<CL_KERNEL_PROGRAM>(given),
                              query<CL_KERNEL_FUNCTION_NAME>(given),
                              interop::signature_of(*engine, given));
}

Image adopt(const Queue& queue, cl_mem image) {
  refuse_null("adopt", image);
  const cl::Memory given(image, true);
  check_context("adopt", "image", query<CL_MEM_CONTEXT>(given), queue);
  return interop::adopt_image(Access::state(queue), given);
}

Array wrap(const Queue& queue, cl_mem buffer, const Shape& shape, DType dtype,
           const WrapOptions& options) {
  refuse_null("wrap", buffer);
  const ops::EnginePtr& engine = ops::engine_of(queue);
  const ops::Call call("wrap", engine);
  ops::cannot_replay("wrap", "cannot take a buffer from other code; do that outside it");
  call.require(dtype.scalar_type());
  const cl::Buffer given(buffer, true);
  if (query<CL_MEM_TYPE>(given) != CL_MEM_OBJECT_BUFFER) {
    throw TypeError("wrap: the memory object is an image, not a buffer; adopt() it");
  }
  check_context("wrap", "buffer", query<CL_MEM_CONTEXT>(given), queue);

  // A sub-buffer is wrapped as a view of its parent, so that the two are known to overlap.
  cl_mem parent = query<CL_MEM_ASSOCIATED_MEMOBJECT>(given)();
  core::Layout layout = layout_in(shape, dtype, options, Int(query<CL_MEM_SIZE>(given)).value,
                                  Int(query<CL_MEM_OFFSET>(given)).value);
  const bool is_read_only = (query<CL_MEM_FLAGS>(given) & CL_MEM_READ_ONLY) != 0;
  const bool writable = !is_read_only && !core::may_repeat_items(layout);
  std::shared_ptr<Storage> storage =
      storage_of(*engine, parent != nullptr ? parent : buffer, options.owner);
  storage->value->buffer->is_read_only |= is_read_only;
  // A buffer from the pool is larger than the array that it was made for.
  if (layout.size() > 0 && (layout.highest() + 1) * dtype.itemsize() > storage->value->bytes()) {
    core::fail<ValueError>(
        "wrap: {} {} at offset {} does not fit in the {} bytes of the array that owns the buffer",
        dtype, shape, options.offset.value, storage->value->bytes());
  }
  Array array = Access::make<Array>(std::make_shared<ops::ArrayState>(
      engine, std::move(storage), std::move(layout), dtype, writable));
  data(array);
  return array;
}

cl_mem data(const Array& array) {
  const ops::Call call("data", array);
  const Storage& storage = *ops::state(array).storage;
  if (storage.value->buffer && storage.value->buffer->escaped) return storage.value->buffer->memory;
  cl_mem memory = lend("data", array, Intent::Write);
  if (memory != nullptr) storage.value->buffer->escaped = true;
  return memory;
}

Borrow::Borrow(Array array, Intent intent) : array_(std::move(array)), intent_(intent) {
  if (intent == Intent::Write) ops::check_writable("Borrow", array_);
  data_ = lend("Borrow", array_, intent);
}

Borrow::~Borrow() {
  if (!runtime::may_release()) return;
  const ops::ArrayState& view = *Access::state(array_);
  const auto lock = view.engine->lock();
  --view.storage->loans;
  if (intent_ == Intent::Write) --view.storage->write_loans;
}

} // namespace claret::opencl
