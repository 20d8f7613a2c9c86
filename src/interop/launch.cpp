// Launches a user's kernel: gives it each array as a plain run of a buffer, and lands its writes.

#include "core/error.hpp"
#include "core/overlap.hpp"
#include "execute/evaluation.hpp"
#include "execute/faults.hpp"
#include "execute/write.hpp"
#include "interop/arguments.hpp"
#include "runtime/device.hpp"
#include "runtime/event.hpp"

namespace claret {
namespace {

using detail::KernelState;
using graph::Value;
using interop::Argument;
using plan::Reason;

bool starts_its_buffer(const ops::ArrayState& view) {
  return view.layout.offset == 0 && view.layout.is_contiguous();
}

/// Two pointers see each other's writes only if both are the buffer itself.
void refuse_overlaps(const KernelState& kernel, const std::vector<Argument>& arguments) {
  for (std::size_t second = 0; second < arguments.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const Argument& a = arguments[first];
      const Argument& b = arguments[second];
      if (a.array == nullptr || b.array == nullptr || !(a.written || b.written)) continue;
      const ops::ArrayState& p = ops::state(*a.array);
      const ops::ArrayState& q = ops::state(*b.array);
      if (p.storage != q.storage || (starts_its_buffer(p) && starts_its_buffer(q))) continue;
      if (core::may_overlap(p.layout, p.dtype.itemsize(), q.layout, q.dtype.itemsize())) {
        core::fail<ValueError>(
            "{}: overlaps argument {} ({}), and one of the two may be written; pass a copy()",
            interop::describe_parameter(kernel, second), first + 1, kernel.parameters[first].name);
      }
    }
  }
}

/// Whether the kernel also gets the whole buffer that `view` lies in, and may write to either.
/// OpenCL leaves that undefined for a sub-buffer, even if the items that are used do not overlap.
bool meets_its_parent(const ops::ArrayState& view, const std::vector<Argument>& arguments) {
  bool has_parent = false;
  bool is_written = false;
  for (const Argument& other : arguments) {
    if (other.array == nullptr || ops::state(*other.array).storage != view.storage) continue;
    has_parent = has_parent || starts_its_buffer(ops::state(*other.array));
    is_written = is_written || other.written;
  }
  return has_parent && is_written;
}

/// An array argument for the length of one launch.
class Binding {
public:
  /// Computes the items, and packs them if the kernel cannot be given their own buffer.
  Binding(const KernelState& kernel, const Argument& argument, const std::vector<Argument>& all)
      : engine_(*kernel.engine), view_(ops::state(*argument.array)), written_(argument.written) {
    const bool in_place =
        starts_its_buffer(view_) || (fits_a_sub_buffer() && !meets_its_parent(view_, all));
    if (written_ || in_place) execute::evaluate(engine_, view_.storage->value, Reason::Consumed);
    if (!in_place) {
      packed_ = Value::of(graph::make_copy("packing a kernel's argument", view_.value()));
      execute::evaluate(engine_, packed_.node, Reason::Consumed);
    }
  }

  void prepare_write() const {
    if (written_)
      execute::prepare_write(engine_, *view_.storage, view_.scalar_layout(),
                             view_.dtype.scalar_type());
  }

  /// Valid only after every argument's prepare_write(), which may move a shared value.
  cl::Buffer buffer() const {
    cl::Buffer whole(node().buffer->memory, true);
    if (packed_.node || view_.layout.offset == 0) return whole;
    const cl_buffer_region region{
        static_cast<std::size_t>(view_.layout.offset * view_.dtype.itemsize()),
        static_cast<std::size_t>(view_.layout.size() * view_.dtype.itemsize())};
    cl_int status = CL_SUCCESS;
    cl::Buffer part = whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    runtime::check(status, "making a sub-buffer for a kernel's argument");
    return part;
  }

  /// Returns whether there was anything to copy.
  bool copy_back() {
    if (!written_ || !packed_.node) return false;
    execute::write(engine_, "unpacking a kernel's argument", *view_.storage, view_.scalar_layout(),
                   std::move(packed_));
    return true;
  }

private:
  graph::Node& node() const { return packed_.node ? *packed_.node : *view_.storage->value; }

  bool fits_a_sub_buffer() const {
    const auto bits =
        runtime::query<CL_DEVICE_MEM_BASE_ADDR_ALIGN>(runtime::handle(engine_.device()));
    return view_.layout.is_contiguous() &&
           view_.layout.offset * view_.dtype.itemsize() % (bits / 8) == 0;
  }

  detail::Engine& engine_;
  const ops::ArrayState& view_;
  bool written_;
  Value packed_;
};

} // namespace

Event Kernel::launch(const NDRange& range, const std::vector<KernelArgument>& arguments,
                     const EnqueueOptions& options) const {
  KernelState& kernel = *state_;
  const runtime::WorkSize size = interop::check_range(kernel, range);
  const std::vector<Argument> checked = interop::check_arguments(kernel, arguments);
  refuse_overlaps(kernel, checked);

  const auto lock = kernel.engine->lock();
  runtime::Stream& stream = kernel.engine->stream();
  const auto has_items = [](const Argument& argument) {
    return argument.array != nullptr && argument.array->size() > 0;
  };
  for (const Argument& argument : checked) {
    if (!has_items(argument)) continue;
    execute::check_now(*kernel.engine, ops::state(*argument.array).storage->value);
  }
  stream.wait_for(options.wait_for);
  if (core::product(range.global) == 0) {
    return options.wait_for.empty() ? Event() : runtime::to_event(stream.marker());
  }
  std::vector<Binding> bindings;
  for (const Argument& argument : checked) {
    if (has_items(argument)) bindings.emplace_back(kernel, argument, checked);
  }
  for (const Binding& binding : bindings) binding.prepare_write();

  std::vector<cl::Buffer> buffers; // a kernel does not retain its arguments
  for (cl_uint index = 0; index < checked.size(); ++index) {
    const Argument& argument = checked[index];
    cl_int status = CL_SUCCESS;
    if (has_items(argument)) {
      buffers.push_back(bindings[buffers.size()].buffer());
      status = kernel.kernel.setArg(index, buffers.back());
    } else if (argument.array != nullptr) {
      status = kernel.kernel.setArg(index, sizeof(cl_mem), nullptr);
    } else {
      status = kernel.kernel.setArg(index, argument.size,
                                    argument.bytes.empty() ? nullptr : argument.bytes.data());
    }
    if (status != CL_SUCCESS)
      runtime::throw_status(status, interop::describe_parameter(kernel, index));
  }

  cl::Event done;
  const auto describe = [&] {
    runtime::Activity activity{.name = kernel.name};
    for (const Argument& argument : checked)
      activity.bytes += has_items(argument) ? argument.array->nbytes() : 0;
    return activity;
  };
  stream.launch(kernel.name, kernel.kernel, size, describe, &done);
  bool copied = false;
  for (Binding& binding : bindings) copied = binding.copy_back() || copied;
  return copied ? runtime::to_event(stream.marker_or_wait(), std::move(done))
                : runtime::to_event(std::move(done));
}

} // namespace claret
