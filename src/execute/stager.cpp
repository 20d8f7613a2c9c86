#include "execute/stager.hpp"

#include "execute/slicer.hpp"
#include "execute/tiers.hpp"
#include "plan/tuning.hpp"
#include "stages/forms.hpp"

#include <claret/error.hpp>

#include <algorithm>
#include <cstring>

namespace claret::execute {
namespace {

/// A pass, and as much again to show which of its results are needed.
constexpr std::size_t window = 2 * tuning::passes::most_launches;

/// Whether it writes most of an array that is not small. A write of a border only joins a run.
bool can_begin_run(const plan::Launch& launch, const plan::Traits& traits) {
  const std::int64_t items = core::product(launch.stored_shapes.front());
  return (items >= tuning::passes::least_items || traits.pass_tile > 0) &&
         2 * core::product(launch.extents) > items;
}

std::vector<std::byte> constants_of(const stages::Pass& pass, const HeldRun& run) {
  std::vector<std::byte> bytes(static_cast<std::size_t>(pass.constant_bytes()));
  std::size_t offset = 0;
  for (const stages::Id id : pass.constant_order()) {
    const stages::Constant& constant = pass.constants[id];
    const auto size = static_cast<std::size_t>(stages::constant_size(constant.type));
    std::memcpy(&bytes[offset], &run[constant.member].numbers[constant.offset], size);
    offset += size;
  }
  return bytes;
}

} // namespace

Stager::Stager(Engine& engine)
    : engine_(engine), stream_(engine.stream()), traits_(engine.traits()),
      choices_(engine.kernels(), traits_) {}

bool Stager::try_to_hold(const Command& command, const Arguments& arguments) {
  if (!accepts(command, arguments)) {
    stream_.release_earlier();
    return false;
  }
  // Here Ctrl-C can still end a wait for the device.
  stream_.make_room_for(4 * window);
  if (run_.size() >= window) enqueue_held(true);
  stream_.hold_earlier(this);
  run_.add(command, arguments);
  return true;
}

bool Stager::accepts(const Command& command, const Arguments& arguments) {
  const std::span<const plan::Launch> launches = launches_of(command);
  if (launches.empty() || !command.owner || !traits_.passes) return false;
  if (run_.size() == 0 && !can_begin_run(launches.front(), traits_)) return false;
  if (rest_ > 0) {
    --rest_;
    return false;
  }
  const auto is_tracked = [](const runtime::Buffer* buffer) { return !buffer->self.expired(); };
  return traits_.builds != Builds::Never && std::ranges::all_of(arguments.buffers, is_tracked) &&
         may_be_put_off(stream_, arguments);
}

void Stager::release() {
  enqueue_held(false);
}

void Stager::enqueue_held(bool goes_on) {
  // A signal's handler might call Claret, whose commands would then overtake the held ones.
  const runtime::Uninterrupted uninterrupted;
  stream_.hold_earlier(nullptr); // or the commands below would come back here
  try {
    if (goes_on) return advance();
    while (run_.size() > 0) advance();
    bring_home();
  } catch (...) {
    stream_.hold_earlier(this);
    throw;
  }
}

void Stager::advance() {
  if (run_.size() == 1) {
    note_fruitless(1);
    return enqueue_one_by_one(1);
  }
  const KnownChoice& choice = choices_.find(run_, numbered_);
  // A long run that is no loop will hardly come again.
  const bool is_promising =
      choice.is_prologue ||
      (choice.is_open() && (choice.period > 0 || run_.size() <= tuning::passes::most_launches));
  if (choice.pass) {
    fruitless_ = rest_ = 0;
    if (is_ready(choice) && try_pass(choice)) return run_.drop(choice.length);
  } else if (!is_promising) {
    note_fruitless(choice.length);
  }
  enqueue_one_by_one(choice.length);
}

void Stager::enqueue_one_by_one(std::size_t length) {
  bring_home();
  std::vector<runtime::Buffer*> buffers;
  std::size_t done = 0;
  try {
    for (; done < length; ++done) {
      const HeldLaunch& launch = run_[done];
      buffers.clear();
      for (HeldBuffer* buffer : launch.buffers) buffers.push_back(&buffer->home);
      enqueue_alone(engine_, launch.command, {buffers, launch.numbers});
    }
  } catch (...) {
    run_.drop(done);
    throw;
  }
  run_.drop(done);
}

/// Holding costs a little time, and keeps the device waiting.
void Stager::note_fruitless(std::size_t launches) {
  namespace passes = tuning::passes;
  if (++fruitless_ <= passes::patience || traits_.pass_tile > 0) return;
  rest_ = std::min(launches * (fruitless_ - passes::patience), passes::longest_rest);
}

bool Stager::is_ready(const KnownChoice& choice) {
  Kernel& kernel = *choice.kernel;
  if (!kernel.adopt_build(stream_)) {
    engine_.tiers().add_loss(kernel.build, choice.gain);
    // The host runs far ahead of the device, so a long loop would be on the queue before a build in
    // the background had ended.
    if (traits_.pass_tile > 0 ||
        engine_.tiers().is_overdue(*kernel.build, tuning::passes::build_factor))
      stream_.builder().finish({&kernel.build, 1});
  }
  // A test that asks for passes must not go on without them.
  if (traits_.pass_tile > 0 && kernel.build->has_failed())
    std::rethrow_exception(kernel.build->take_failure());
  return kernel.adopt_build(stream_) && kernel.build->group_size <= kernel.group_limit;
}

/// Returns false if there is no memory for it.
bool Stager::try_pass(const KnownChoice& choice) {
  const stages::Pass& pass = choice.pass.value();
  std::vector<cl_mem> arguments;
  arguments.reserve(pass.inputs.size() + pass.outputs.size() + 1);
  for (const stages::Port& input : pass.inputs)
    arguments.push_back(numbered_[input.buffer]->place());

  std::vector<runtime::BufferPtr> detours;
  runtime::BufferPtr rings;
  try {
    for (const stages::Port& output : pass.outputs) {
      const runtime::Buffer& home = numbered_[output.buffer]->home;
      const bool is_read = std::ranges::count(arguments, home.memory) > 0;
      detours.push_back(is_read ? allocate_apart(home.capacity) : nullptr);
      arguments.push_back(is_read ? detours.back()->memory : home.memory);
    }
    if (!pass.on_gpu) rings = allocate_apart(pass.groups * stages::ring_bytes(pass));
  } catch (const MemoryError&) {
    return false;
  }
  if (rings) arguments.push_back(rings->memory);

  stream_.release_held();
  ArgumentSetter setter(choice.kernel->handle);
  for (cl_mem buffer : arguments) setter.add(buffer);
  if (const std::vector<std::byte> constants = constants_of(pass, run_); !constants.empty())
    setter.add(constants.size(), constants.data());
  launch_in_slices(
      engine_,
      {run_[0].command.name, choice.kernel->handle, pass.groups, pass.group_size, choice.work},
      [&] { return arguments; },
      [] { return runtime::Activity{.name = stages::pass_kernel_name}; });

  for (std::size_t k = 0; k < pass.outputs.size(); ++k) {
    HeldBuffer& buffer = *numbered_[pass.outputs[k].buffer];
    buffer.detour = std::move(detours[k]);
    buffer.detour_bytes = pass.outputs[k].bytes();
    stream_.count_written(buffer.detour_bytes);
  }
  return true;
}

/// The pool takes memory to be free that the held launches still use.
runtime::BufferPtr Stager::allocate_apart(std::int64_t bytes) {
  for (std::vector<runtime::BufferPtr> refused;;) {
    runtime::BufferPtr buffer = stream_.pool().allocate(bytes);
    const auto has_it = [&](const auto& held) { return held->home.memory == buffer->memory; };
    if (std::ranges::none_of(run_.buffers(), has_it)) return buffer;
    refused.push_back(std::move(buffer));
  }
}

void Stager::bring_home() {
  for (const std::unique_ptr<HeldBuffer>& buffer : run_.buffers()) {
    if (!buffer->detour) continue;
    if (run_.needed_until(*buffer) > 0)
      stream_.copy(buffer->detour->memory, buffer->home.memory, buffer->detour_bytes);
    buffer->detour.reset();
  }
  run_.drop(0);
}

std::string Stager::account_of(const plan::Command& what, Kernel* kernel) const {
  const Command command{&what, "explain", kernel};
  const KnownChoice* const choice =
      launches_of(command).empty() ? nullptr : choices_.latest_for(command);
  if (choice == nullptr) return "";
  const std::string_view limit = stages::describe(choice->limit);
  if (!choice->pass) return fmt::format("it shares none with later kernels, since {}", limit);
  const bool is_built = choice->kernel->build->is_ready();
  return fmt::format("{} stages share one{}, and no more, since {}", choice->length,
                     is_built ? "" : " once that is worth building", limit);
}

} // namespace claret::execute
