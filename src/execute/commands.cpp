#include "execute/commands.hpp"

#include "core/assert.hpp"
#include "execute/batcher.hpp"
#include "execute/description.hpp"
#include "execute/memory.hpp"
#include "execute/slicer.hpp"
#include "plan/work.hpp"

#include <cstring>

namespace claret::execute {
namespace {

/// Enqueues one command. It takes its arguments from the front of what is left of them.
class Enqueuer {
public:
  Enqueuer(Engine& engine, const Command& command, const Arguments& arguments)
      : engine_(engine), stream_(engine.stream()), command_(command), buffers_(arguments.buffers),
        left_(arguments) {}

  void operator()(const plan::Launch& launch) {
    const auto launch_alone = [&] {
      ArgumentSetter setter = start_launch();
      set_arguments(setter, launch);
      const std::int64_t group_size = std::max(launch.spec.schedule.group, 1);
      finish_launch(launch.geometry.work_items / group_size, group_size, launch.work,
                    [&] { return activity_of(launch, command_.reason); });
    };
    if (engine_.batcher().accepts(*command_.kernel, launch, left_)) {
      engine_.batcher().add(command_, left_, launch_alone);
    } else {
      launch_alone();
    }
    stream_.count_written(launch.bytes_written);
  }

  void operator()(const plan::HandwrittenLaunch& launch) {
    ArgumentSetter setter = start_launch();
    for (const auto& argument : launch.arguments) {
      if (const auto* number = std::get_if<std::int64_t>(&argument)) {
        setter.add(launch.spec.wide ? 8 : 4, number); // a narrow one is the low half
      } else {
        setter.add(std::get<std::optional<plan::Memory>>(argument) ? next_buffer() : nullptr);
      }
    }
    for (const plan::Launch& map : launch.maps) set_arguments(setter, map);
    finish_launch(launch.groups, std::max<std::int64_t>(launch.group_size, 1), launch.work,
                  [&] { return activity_of(launch, command_.reason, command_.name); });
  }

  void operator()(const plan::JointLaunch& launch) {
    ArgumentSetter setter = start_launch();
    std::int64_t groups = 0;
    double work = 0;
    for (const plan::Launch& part : launch.parts) {
      set_arguments(setter, part);
      groups += core::ceil_div(part.geometry.rows, launch.spec.group_size);
      work += part.work;
    }
    finish_launch(groups, launch.spec.group_size, work,
                  [&] { return activity_of(launch, command_.reason); });
    for (const plan::Launch& part : launch.parts) stream_.count_written(part.bytes_written);
  }

  void operator()(const plan::Copy& copy) {
    cl_mem source = next_buffer();
    stream_.copy(source, next_buffer(), copy.target.bytes);
  }

  void operator()(const plan::Zero& zero) { stream_.zero(next_buffer(), zero.target.bytes); }

  void operator()(const plan::LibraryCall& call) {
    std::vector<cl_mem> buffers;
    buffers.reserve(left_.buffers.size());
    while (!left_.buffers.empty()) buffers.push_back(next_buffer());
    call.run(engine_, command_.name, buffers, left_.numbers);
  }

private:
  ArgumentSetter start_launch() {
    stream_.release_held();
    return ArgumentSetter(command_.kernel->handle);
  }

  /// Launches the kernel once its arguments are set, in slices if it has too much work.
  template <class Describe>
  void finish_launch(std::int64_t groups, std::int64_t group_size, double work,
                     const Describe& describe) {
    const Kernel& kernel = *command_.kernel;
    const std::int64_t slice = plan::groups_per_slice(groups, work, engine_.traits());
    if (slice < groups) {
      return engine_.slicer().launch({command_.name, kernel.handle, retained_buffers(), describe(),
                                      groups, group_size, slice});
    }
    stream_.launch_generated(command_.name, kernel.handle,
                             {static_cast<std::size_t>(groups * group_size),
                              static_cast<std::size_t>(group_size), cl::NullRange,
                              kernel.has_open_loops ? runtime::Backlog::unknown : work},
                             describe);
  }

  std::vector<cl::Buffer> retained_buffers() const {
    std::vector<cl::Buffer> retained;
    retained.reserve(buffers_.size() + scratch_.size());
    for (const runtime::Buffer* buffer : buffers_) retained.emplace_back(buffer->memory, true);
    for (const runtime::BufferPtr& buffer : scratch_) retained.emplace_back(buffer->memory, true);
    return retained;
  }

  cl_mem next_buffer() {
    return std::exchange(left_.buffers, left_.buffers.subspan(1)).front()->memory;
  }

  void set_arguments(ArgumentSetter& setter, const plan::Launch& launch) {
    for (std::size_t k = 0; k < launch.buffers.size(); ++k) setter.add(next_buffer());
    if (launch.check) setter.add(next_buffer());

    const std::span numbers = left_.numbers.first(launch.numbers.size());
    left_.numbers = left_.numbers.subspan(numbers.size());
    if (!launch.spec.numbers_in_memory) return setter.add(numbers.size(), numbers.data());
    cl_mem buffer =
        scratch_.emplace_back(allocate_scratch(engine_, std::ssize(numbers), command_.name))
            ->memory;
    const cl::Event sent = stream_.transfers().upload(buffer, 0, numbers);
    CLARET_ASSERT(sent() == nullptr); // an upload this small is copied aside
    setter.add(buffer);
  }

  Engine& engine_;
  runtime::Stream& stream_;
  const Command& command_;
  std::span<runtime::Buffer* const> buffers_;
  Arguments left_;
  std::vector<runtime::BufferPtr> scratch_;
};

} // namespace

void enqueue(Engine& engine, const Command& command, const Arguments& arguments) {
  std::visit(Enqueuer(engine, command, arguments), *command.what);
}

void put_constant(std::byte* place, const core::ItemBytes& constant, Type type) {
  // A kernel computes float16 as float32, and takes such constants that way.
  const core::ItemBytes bytes =
      type != Type::Float16 ? constant
                            : core::encode("", core::decode(constant.data(), type), Type::Float32);
  std::memcpy(place, bytes.data(),
              static_cast<std::size_t>(core::size_of(core::computed_as(type))));
}

} // namespace claret::execute
