// Launches a user's kernel: gives it each array as a plain run of a buffer, and lands its writes.

#include "core/error.hpp"
#include "core/overlap.hpp"
#include "execute/evaluation.hpp"
#include "execute/faults.hpp"
#include "execute/tape_writer.hpp"
#include "execute/write.hpp"
#include "interop/arguments.hpp"
#include "ops/logged.hpp"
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
  Binding(detail::Engine& engine, const Argument& argument, const std::vector<Argument>& all)
      : engine_(engine), view_(ops::state(*argument.array)), written_(argument.written) {
    const bool in_place =
        starts_its_buffer(view_) || (fits_a_sub_buffer() && !meets_its_parent(view_, all));
    view_.check_user();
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
  runtime::Buffer* buffer() const { return node().buffer.get(); }

  /// The part of that buffer which the kernel gets. Its origin is 0 if that is all of it.
  cl_buffer_region region() const {
    const std::int64_t itemsize = view_.dtype.itemsize();
    return {static_cast<std::size_t>(packed_.node ? 0 : view_.layout.offset * itemsize),
            static_cast<std::size_t>(view_.layout.size() * itemsize)};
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

/// A launch that lacks only its buffers and the bytes of its values, so that a tape can keep it.
struct PreparedLaunch {
  enum class Passed : std::uint8_t { Buffer, Null, LocalMemory, Value };
  struct Place {
    Passed passed;
    cl_buffer_region region;
  };

  void enqueue(std::span<const cl_mem> buffers, std::span<const std::byte> values,
               cl::Event* done) const {
    std::vector<cl::Buffer> sub_buffers; // a kernel does not retain its arguments
    std::int64_t bytes = 0;
    for (cl_uint index = 0; index < places.size(); ++index) {
      const auto& [passed, region] = places[index];
      cl_mem buffer = nullptr;
      const void* value = passed == Passed::Value ? values.data() : nullptr;
      if (passed == Passed::Value) values = values.subspan(region.size);
      if (passed == Passed::Buffer) {
        buffer = std::exchange(buffers, buffers.subspan(1)).front();
        if (region.origin != 0) buffer = sub_buffers.emplace_back(part_of(buffer, region))();
        value = &buffer;
        bytes += Int(region.size).value;
      }
      const bool is_pointer = passed == Passed::Buffer || passed == Passed::Null;
      const cl_int status =
          kernel->kernel.setArg(index, is_pointer ? sizeof(cl_mem) : region.size, value);
      if (status != CL_SUCCESS)
        runtime::throw_status(status, interop::describe_parameter(*kernel, index));
    }
    kernel->engine->stream().launch(
        kernel->name, kernel->kernel, size,
        [&] { return runtime::Activity{.name = kernel->name, .bytes = bytes}; }, done);
  }

  static cl::Buffer part_of(cl_mem whole, const cl_buffer_region& region) {
    cl_int status = CL_SUCCESS;
    cl::Buffer part =
        cl::Buffer(whole, true).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    runtime::check(status, "making a sub-buffer for a kernel's argument");
    return part;
  }

  std::shared_ptr<KernelState> kernel;
  runtime::WorkSize size;
  std::vector<Place> places{};
};

bool has_items(const Argument& argument) {
  return argument.array != nullptr && argument.array->size() > 0;
}

/// Enqueues the launch and returns its event, or puts it on the engine's tape.
cl::Event submit(detail::Engine& engine, PreparedLaunch launch,
                 const std::vector<Argument>& arguments, const std::vector<Binding>& bindings) {
  using Passed = PreparedLaunch::Passed;
  const char* const name = launch.kernel->name.c_str();
  std::vector<runtime::Buffer*> buffers;
  std::vector<std::byte> values;
  std::vector<execute::Tape::Blank> blanks;
  for (const Argument& argument : arguments) {
    if (has_items(argument)) {
      const Binding& binding = bindings[buffers.size()];
      launch.places.push_back({Passed::Buffer, binding.region()});
      buffers.push_back(binding.buffer());
      continue;
    }
    const Passed passed = argument.array != nullptr ? Passed::Null
                          : argument.bytes.empty()  ? Passed::LocalMemory
                                                    : Passed::Value;
    launch.places.push_back({passed, {0, argument.size}});
    if (argument.variable)
      blanks.push_back({values.size(), *argument.variable, argument.type, name});
    values.insert(values.end(), argument.bytes.begin(), argument.bytes.end());
  }

  cl::Event done;
  if (engine.tape == nullptr) {
    std::vector<cl_mem> memory(buffers.size());
    std::ranges::transform(buffers, memory.begin(), &runtime::Buffer::memory);
    launch.enqueue(memory, values, &done);
    return done;
  }
  const auto run = [kept = std::move(launch)](detail::Engine& /*engine*/, const char* /*name*/,
                                              std::span<const cl_mem> memory,
                                              std::span<const std::byte> bytes) {
    kept.enqueue(memory, bytes, nullptr);
  };
  const auto command = std::make_shared<plan::Command>(plan::LibraryCall{name, {}, run, true});
  engine.tape->add({.what = command.get(), .name = name, .owner = command}, {buffers, values},
                   std::move(blanks));
  if (engine.tape->description) engine.tape->description->add_kernel(name);
  return done;
}

void log_launch(const Kernel& kernel, const NDRange& range,
                const std::vector<KernelArgument>& arguments,
                const std::vector<Argument>& checked) {
  std::vector<std::size_t> targets;
  std::size_t arrays = 0;
  for (const Argument& argument : checked) {
    if (argument.written) targets.push_back(arrays);
    if (argument.array != nullptr) ++arrays;
  }
  const auto again = [](const Kernel& self, const NDRange& size,
                        const std::vector<KernelArgument>& given) { self.launch(size, given); };
  ops::log_call("launch", std::move(targets), +again, {kernel, range, arguments});
}

/// A launch with handles cannot be made again, since what they hold may change. To the log it is
/// outside code, which reads its arrays and uploads the ones that it writes.
Event launch_beside_the_log(const Kernel& kernel, const NDRange& range,
                            std::vector<KernelArgument> arguments,
                            const std::vector<Argument>& checked, const EnqueueOptions& options) {
  constexpr const char* problem = "cannot pass an image, a sampler or a cl_mem to a kernel";
  const char* const name = kernel.name().c_str();
  ops::cannot_replay(name, problem);
  for (const Argument& argument : checked) {
    if (argument.array != nullptr) ops::note_read(name, *argument.array, problem);
  }
  // Whole storages are copied, so that arguments which overlap still do.
  std::map<const graph::Storage*, Array> copies;
  Event done;
  {
    const ops::AudienceScope unlogged({});
    for (const Argument& argument : checked) {
      if (argument.written)
        copies.try_emplace(ops::state(*argument.array).storage.get(),
                           ops::whole_storage_of(*argument.array).copy());
    }
    for (std::size_t k = 0; k < checked.size(); ++k) {
      if (checked[k].array == nullptr) continue;
      const ops::ArrayState& view = ops::state(*checked[k].array);
      if (const auto copy = copies.find(view.storage.get()); copy != copies.end())
        arguments[k] = ops::view_of(copy->second, view.layout, view.dtype, view.writable);
    }
    done = kernel.launch(range, arguments, options);
  }
  for (const auto& entry : copies) ops::current_logger()->log_upload(entry.second);
  for (std::size_t k = 0; k < checked.size(); ++k) {
    if (checked[k].written)
      Array(*checked[k].array).assign(std::get<Array>(ops::Access::value(arguments[k])));
  }
  return done;
}

} // namespace

Event Kernel::launch(const NDRange& range, const std::vector<KernelArgument>& arguments,
                     const EnqueueOptions& options) const {
  const KernelState& kernel = *state_;
  const runtime::WorkSize size = interop::check_range(kernel, range);
  const std::vector<Argument> checked = interop::check_arguments(kernel, arguments);
  refuse_overlaps(kernel, checked);
  if (ops::is_logging()) {
    if (std::ranges::any_of(checked, &Argument::is_handle))
      return launch_beside_the_log(*this, range, arguments, checked, options);
    const auto lock = kernel.engine->lock();
    kernel.engine->stream().wait_for(options.wait_for);
    log_launch(*this, range, arguments, checked);
    return runtime::to_event(kernel.engine->stream().marker());
  }

  detail::Engine& engine = *ops::stand_in_for(kernel.engine);
  const auto lock = engine.lock();
  runtime::Stream& stream = kernel.engine->stream();
  for (const Argument& argument : checked) {
    if (has_items(argument)) execute::check_now(engine, ops::state(*argument.array).storage->value);
  }
  stream.wait_for(options.wait_for);
  if (core::product(range.global) == 0) {
    return options.wait_for.empty() ? Event() : runtime::to_event(stream.marker());
  }
  std::vector<Binding> bindings;
  for (const Argument& argument : checked) {
    if (has_items(argument)) bindings.emplace_back(engine, argument, checked);
  }
  for (const Binding& binding : bindings) binding.prepare_write();

  cl::Event done = submit(engine, {state_, size}, checked, bindings);
  bool copied = false;
  for (Binding& binding : bindings) copied = binding.copy_back() || copied;
  if (engine.tape != nullptr) return {};
  return copied ? runtime::to_event(stream.marker_or_wait(), std::move(done))
                : runtime::to_event(std::move(done));
}

} // namespace claret
