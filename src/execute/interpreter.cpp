#include "execute/interpreter.hpp"

#include "bytecode/kernel.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace claret::execute {
namespace {

namespace limits = tuning::interpreter;

constexpr std::size_t numbers_per_word = sizeof(bytecode::Word) / sizeof(std::int64_t);

std::int64_t largest_group(const plan::Traits& traits) {
  if (!traits.gpu_schedule) return 1;
  const std::int64_t room = traits.local_memory_bytes - bytecode::local_bytes_per_buffer *
                                                            Int(interpreter_buffers(traits)).value;
  const std::int64_t most = std::min(
      {tuning::gpu::group, traits.max_work_group_size, room / bytecode::local_bytes_per_item});
  return Int(std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(most, 1)))).value;
}

} // namespace

Interpreter::Interpreter(runtime::Stream& stream, const KernelCache& kernels,
                         const plan::Traits& traits)
    : stream_(stream), kernels_(kernels),
      traits_(traits), variants_{make_variants(false), make_variants(true)},
      list_(stream, interpreter_buffers(traits)) {}

Interpreter::Variants Interpreter::make_variants(bool wide) const {
  Variants variants;
  for (std::size_t k = 0; k < variants.size(); ++k) {
    const bytecode::InterpreterSpec spec{traits_.target, traits_.gpu_schedule, wide,
                                         static_cast<bytecode::Repertoire>(k),
                                         interpreter_buffers(traits_)};
    const auto build = std::make_shared<runtime::Build>();
    build->title = {"interpreter", "the interpreter kernel"};
    build->options = kernels_.build_options(traits_.target);
    build->write = [spec](std::int64_t group_size) { return bytecode::generate(spec, group_size); };
    build->group_size = largest_group(traits_);
    build->can_shrink = traits_.gpu_schedule;
    build->kernels.emplace_back(runtime::KernelCall{bytecode::kernel_name, build->group_size})
        .add_buffers(1 + spec.buffers);
    variants[k] = {build, bytecode::kernel_name};
  }
  return variants;
}

std::span<Kernel> Interpreter::variants_for(const InterpretedStep& step) {
  return std::span(variants_[step.launch().spec.schedule.wide ? 1 : 0])
      .subspan(static_cast<std::size_t>(step.routine().needs));
}

Kernel* Interpreter::built_variant_for(const InterpretedStep& step) {
  Kernel* smallest = nullptr;
  for (Kernel& variant : variants_for(step)) {
    if (!variant.is_built() || variant.build->group_size < step.launch().geometry.team) continue;
    if (&variant == variant_ && is_holding()) return variant_;
    if (smallest == nullptr) smallest = &variant;
  }
  return smallest;
}

bool Interpreter::can_hold(const InterpretedStep& step, const Kernel& variant,
                           const Arguments& arguments, double most_time) const {
  const std::int64_t group_size = variant.build->group_size;
  return traits_.batches && step.time_in_one_group(group_size) <= most_time &&
         step.item_work_in_one_group(group_size) <= static_cast<double>(traits_.max_item_work) &&
         may_be_put_off(stream_, arguments);
}

void Interpreter::hold(const InterpretedStep& step, Kernel& variant, const Command& command,
                       const Arguments& arguments) {
  const double item_work = step.item_work_in_one_group(variant.build->group_size);
  const std::size_t bytes =
      (numbers_.size() + numbers_per_word * step.routine().code.size()) * sizeof(std::int64_t);
  if (!is_holding() || &variant != variant_ || steps_.size() == limits::max_steps ||
      bytes > limits::full_list_bytes || !list_.has_room_for(arguments.buffers) ||
      item_work_ + item_work > static_cast<double>(traits_.max_item_work)) {
    stream_.release_held();
  }
  variant_ = &variant;
  append(step, arguments, 1);
  item_work_ += item_work;
  work_ += command.kernel->has_open_loops ? runtime::Backlog::unknown : step.work();
  stream_.hold(this);
}

std::int64_t Interpreter::prepare_launch(const InterpretedStep& step, Kernel& variant,
                                         const Arguments& arguments) {
  stream_.release_held();
  variant_ = &variant;
  const std::int64_t groups = step.groups(variant.build->group_size);
  try {
    append(step, arguments, groups);
    send();
  } catch (...) {
    clear();
    throw;
  }
  clear();
  return groups;
}

/// Steps of one routine share its code.
std::int64_t Interpreter::place_routine(const bytecode::Routine& routine) {
  const auto found =
      std::ranges::find(routines_, routine.serial, &decltype(routines_)::value_type::first);
  if (found != routines_.end()) return found->second;
  const std::size_t place =
      (numbers_.size() + numbers_per_word - 1) / numbers_per_word * numbers_per_word;
  numbers_.resize(place + numbers_per_word * routine.code.size());
  std::memcpy(&numbers_[place], routine.code.data(), routine.code.size() * sizeof(bytecode::Word));
  return routines_.emplace_back(routine.serial, place).second;
}

void Interpreter::append(const InterpretedStep& step, const Arguments& arguments,
                         std::int64_t groups) {
  const auto field = [&](std::size_t start, std::size_t offset) -> std::int64_t& {
    return numbers_[start + offset / sizeof(std::int64_t)];
  };
  const std::size_t start = numbers_.size();
  step.append_numbers(numbers_, list_, arguments, groups, variant_->build->group_size);
  const std::int64_t routine = place_routine(step.routine());
  field(start, offsetof(bytecode::StepHeader, routine)) = routine;
  if (is_holding()) field(steps_.back(), offsetof(bytecode::StepHeader, next)) = Int(start).value;
  steps_.push_back(start);
}

void Interpreter::send() {
  ArgumentSetter setter(variant_->handle);
  list_.send(std::as_bytes(std::span(numbers_)), setter);
}

void Interpreter::clear() {
  list_.clear();
  numbers_.clear();
  steps_.clear();
  routines_.clear();
  item_work_ = work_ = 0;
}

void Interpreter::release() {
  if (!is_holding()) return;
  send();
  const auto group = static_cast<std::size_t>(variant_->build->group_size);
  // The group has just one of the compute units.
  stream_.launch_generated(
      bytecode::kernel_name, variant_->handle,
      {group, group, cl::NullRange, work_ * static_cast<double>(traits_.compute_units)},
      [] { return runtime::Activity{.name = "interpreted steps"}; });
  clear();
  stream_.flush();
}

} // namespace claret::execute
