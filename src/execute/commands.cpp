#include "execute/commands.hpp"

#include "core/assert.hpp"
#include "execute/batcher.hpp"
#include "execute/description.hpp"
#include "execute/interpreter.hpp"
#include "execute/memory.hpp"
#include "execute/slicer.hpp"
#include "execute/stager.hpp"

#include <algorithm>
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
    const int run = stream_.small_run();
    Batcher& batcher = engine_.batcher();
    const bool is_watched = batcher.accepts(*command_.kernel, launch, left_);
    bool is_small = is_watched;
    if (!is_watched || !batcher.try_to_hold(command_, left_, run))
      is_small |= run_or_list(launch, run);
    if (is_small) stream_.continue_small_run(run);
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
    finish_launch(*command_.kernel, launch.groups, std::max<std::int64_t>(launch.group_size, 1),
                  launch.work, [&] { return activity_of(launch, command_.reason, command_.name); });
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
    finish_launch(*command_.kernel, groups, launch.spec.group_size, work,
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
  /// Runs a launch that no batch kernel takes, after `run` small ones. Returns whether it is small.
  bool run_or_list(const plan::Launch& launch, int run) {
    namespace limits = tuning::interpreter;
    Kernel& kernel = *command_.kernel;
    Interpreter& interpreter = engine_.interpreter();
    const bool is_built = can_launch(kernel, *command_.what);
    const bool may_be_brief = engine_.traits().builds == Builds::Background &&
                              launch.geometry.work_items <= std::max(launch.spec.schedule.group, 1);
    const auto step = !is_built || may_be_brief
                          ? InterpretedStep::of(kernel, launch, engine_.traits())
                          : std::nullopt;
    Kernel* const variant = step ? interpreter.built_variant_for(*step) : nullptr;
    const bool is_small = step && variant != nullptr &&
                          interpreter.can_hold(*step, *variant, left_,
                                               is_built ? limits::most_listed_time_of_built
                                                        : limits::most_listed_time);
    const auto describe = [&] { return activity_of(launch, command_.reason, !is_built); };

    if (is_small && (!is_built || interpreter.is_holding() || run >= limits::least_run_of_built)) {
      interpreter.hold(*step, *variant, command_, left_);
      stream_.count_interpreted();
    } else if (is_built) {
      ArgumentSetter setter = start_launch();
      set_arguments(setter, launch);
      const std::int64_t group_size = kernel.build->group_size;
      finish_launch(kernel, launch.geometry.work_items / group_size, group_size, launch.work,
                    describe);
    } else {
      CLARET_ASSERT(step && variant != nullptr); // the plan has been prepared
      const std::int64_t groups = interpreter.prepare_launch(*step, *variant, left_);
      finish_launch(*variant, groups, variant->build->group_size, step->work(), describe);
      stream_.count_interpreted();
    }
    return is_small;
  }

  ArgumentSetter start_launch() {
    stream_.release_held();
    return ArgumentSetter(command_.kernel->handle);
  }

  template <class Describe>
  void finish_launch(const Kernel& kernel, std::int64_t groups, std::int64_t group_size,
                     double work, const Describe& describe) {
    launch_in_slices(
        engine_,
        {command_.name, kernel.handle, groups, group_size, work, command_.kernel->has_open_loops},
        [&] { return all_buffers(); }, describe);
  }

  std::vector<cl_mem> all_buffers() const {
    std::vector<cl_mem> all;
    all.reserve(buffers_.size() + scratch_.size());
    for (const runtime::Buffer* buffer : buffers_) all.push_back(buffer->memory);
    for (const runtime::BufferPtr& buffer : scratch_) all.push_back(buffer->memory);
    return all;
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
  if (!engine.stager().try_to_hold(command, arguments)) enqueue_alone(engine, command, arguments);
}

void enqueue_alone(Engine& engine, const Command& command, const Arguments& arguments) {
  std::visit(Enqueuer(engine, command, arguments), *command.what);
}

bool may_be_put_off(runtime::Stream& stream, const Arguments& arguments) {
  return std::ranges::none_of(arguments.buffers, &runtime::Buffer::escaped) &&
         !stream.backlog().is_shared() && !runtime::profiling();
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
