#include "execute/batcher.hpp"

#include "codegen/batch.hpp"

#include <algorithm>
#include <cstring>

namespace claret::execute {
namespace {

namespace batches = tuning::batches;

template <class Range, class Item>
bool contains(const Range& range, const Item& item) {
  return std::ranges::find(range, item) != range.end();
}

} // namespace

Batcher::Batcher(runtime::Stream& stream, const KernelCache& kernels, Tiers& tiers,
                 const plan::Traits& traits)
    : stream_(stream), kernels_(kernels), tiers_(tiers), traits_(traits),
      group_size_(traits.gpu_schedule ? std::min(batches::gpu_group, traits.max_work_group_size)
                                      : 1),
      // The list and the two numbers take the room of two pointers.
      list_(stream, static_cast<std::size_t>(std::clamp<std::int64_t>(
                        traits.max_argument_bytes / 8 - 2, 0, batches::max_buffers))) {}

bool Batcher::fits_one_group(const Kernel& kernel, const plan::Launch& launch) const {
  if (!traits_.gpu_schedule) return launch.geometry.work_items == 1;
  const int spared = run_.ends_tiny ? batches::factor_after_tiny : 1;
  return launch.geometry.rows <= spared * batches::gpu_rounds * group_size_ &&
         work_of(kernel, launch) <= spared * batches::gpu_work &&
         launch.traffic <= spared * batches::gpu_traffic;
}

bool Batcher::accepts(const Kernel& kernel, const plan::Launch& launch,
                      const Arguments& arguments) const {
  const bool is_small =
      fits_one_group(kernel, launch) ||
      (Footprints::can_follow(launch) && launch.geometry.rows <= batches::max_wide_rows);
  return traits_.batches && traits_.builds != Builds::Never && is_small && kernel.part &&
         work_of(kernel, launch) <= static_cast<double>(traits_.max_launch_work) &&
         launch.spec.schedule.wide == traits_.wide_indices &&
         arguments.buffers.size() <= list_.table_size() && may_be_put_off(stream_, arguments);
}

bool Batcher::try_to_hold(const Command& command, const Arguments& arguments, int run) {
  if (run == 0 || run != run_.next) end_run();
  end_run_unless_continued(command, arguments);
  const bool is_held = hold_if_part(command, arguments);
  run_.length = std::min(run_.length + 1, batches::window);
  run_.ends_tiny = std::get<plan::Launch>(*command.what).geometry.rows <= group_size_;
  run_.next = runtime::Stream::longer_run(run);
  return is_held;
}

void Batcher::end_run() {
  release();
  if (run_.length > 0) short_run_ = run_.length < batches::least_run ? run_.length : 0;
  run_ = {};
}

void Batcher::end_run_unless_continued(const Command& command, const Arguments& arguments) {
  const auto& launch = std::get<plan::Launch>(*command.what);
  const auto keeps_to_rows = [&] {
    return Footprints::can_follow(launch) && footprints_.add(launch, arguments.buffers);
  };
  // A step that is in a later launch than the others may read any of their rows.
  if (footprints_.buffers() + arguments.buffers.size() > list_.table_size() && run_.wide_rows > 0) {
    release();
    footprints_.clear();
  }
  if (run_.wide_rows == launch.geometry.rows && keeps_to_rows()) return;
  const bool is_narrow = fits_one_group(*command.kernel, launch);
  if (is_narrow && run_.wide_rows == 0) return;
  end_run();
  footprints_.clear();
  if (!is_narrow && keeps_to_rows()) run_.wide_rows = launch.geometry.rows;
}

bool Batcher::hold_if_part(const Command& command, const Arguments& arguments) {
  if (window_.launches == batches::window) review_window();
  const auto& spec = command.kernel->part;
  ++window_.launches;
  if (!contains(window_.parts, spec)) window_.parts.push_back(spec);

  const auto found = std::ranges::find_if(batch_kernels_, [&](BatchKernel& batch) {
    return contains(batch.parts, spec) && batch.kernel.adopt_build(stream_);
  });
  if (found == batch_kernels_.end() || found != batch_kernels_.begin()) {
    if (run_.length >= batches::lone_launches) ++window_.misses;
    release();
    run_.streak = 0;
    if (found == batch_kernels_.end()) return false;
    std::rotate(batch_kernels_.begin(), found, found + 1);
  }
  if (run_.streak < std::max(batches::lone_launches, short_run_)) {
    ++run_.streak;
    return false;
  }
  const auto& parts = batch_kernels_.front().parts;
  append(static_cast<std::size_t>(std::ranges::find(parts, spec) - parts.begin()), command,
         arguments);
  return true;
}

void Batcher::append(std::size_t part, const Command& command, const Arguments& arguments) {
  const auto& launch = std::get<plan::Launch>(*command.what);
  const std::size_t header = codegen::header_words(arguments.buffers.size());
  const std::size_t words = header + arguments.numbers.size() / 4;
  if (steps_ == 0 || steps_ == batches::max_steps || !list_.has_room_for(arguments.buffers) ||
      4 * (words_.size() + words) > batches::max_bytes ||
      work_ + launch.work > static_cast<double>(traits_.max_launch_work)) {
    stream_.release_held();
  }

  words_.resize(words_.size() + words);
  const std::span step = std::span(words_).last(words);
  step[0] = static_cast<std::uint32_t>(part);
  step[1] = static_cast<std::uint32_t>(std::min(launch.geometry.work_items, launch.geometry.rows));
  for (std::size_t k = 0; k < arguments.buffers.size(); ++k)
    step[2 + k] = static_cast<std::uint32_t>(list_.place_of(*arguments.buffers[k]));
  std::memcpy(&step[header], arguments.numbers.data(), arguments.numbers.size());
  ++steps_;
  work_ += launch.work;
  stream_.hold(this);
}

Batcher::Spread Batcher::spread() const {
  const std::int64_t group_size = batch_kernels_.front().kernel.build->group_size;
  if (run_.wide_rows == 0) return {1, static_cast<cl_uint>(group_size)};
  const std::int64_t warps =
      core::ceil_div(run_.wide_rows, traits_.compute_units * tuning::gpu::warp);
  const std::int64_t width = std::min(warps * tuning::gpu::warp, group_size);
  return {
      static_cast<cl_uint>(std::min(core::ceil_div(run_.wide_rows, width), traits_.compute_units)),
      static_cast<cl_uint>(width)};
}

void Batcher::release() {
  if (steps_ == 0) return;
  Kernel& kernel = batch_kernels_.front().kernel;
  stream_.hold(nullptr); // or the commands below would come back here
  try {
    ArgumentSetter setter(kernel.handle);
    list_.send(std::as_bytes(std::span(words_)), setter);
    const auto length = static_cast<cl_uint>(words_.size());
    const auto [groups, width] = spread();
    setter.add(sizeof length, &length);
    setter.add(sizeof width, &width);
    const auto group = static_cast<std::size_t>(kernel.build->group_size);
    // Each group has just one of the compute units.
    const double work = work_ * static_cast<double>(traits_.compute_units) / groups;
    stream_.launch_generated(codegen::batch_kernel_name, kernel.handle,
                             {groups * group, group, cl::NullRange, work},
                             [] { return runtime::Activity{.name = codegen::batch_kernel_name}; });
  } catch (...) {
    stream_.hold(this);
    throw;
  }
  list_.clear();
  words_.clear();
  steps_ = 0;
  work_ = 0;
  stream_.flush();
}

void Batcher::review_window() {
  Window window = std::exchange(window_, {});
  std::size_t instructions = 0;
  for (const auto& part : window.parts) instructions += part->instructions.size();
  if (2 * window.misses < window.launches || window.parts.size() > batches::max_parts ||
      instructions > batches::max_instructions) {
    return;
  }
  misses_ += static_cast<std::size_t>(window.misses);

  auto found = std::ranges::find_if(batch_kernels_, [&](const BatchKernel& batch) {
    return std::ranges::all_of(window.parts,
                               [&](const auto& part) { return contains(batch.parts, part); });
  });
  if (found == batch_kernels_.end()) {
    if (misses_ < std::max(instructions, batches::least_misses) || !tiers_.may_build()) return;
    if (batch_kernels_.size() == batches::kernels_kept) batch_kernels_.pop_back();
    found = batch_kernels_.insert(batch_kernels_.end(), make_kernel(std::move(window.parts)));
    if (traits_.builds == Builds::Wait) stream_.builder().finish({&found->kernel.build, 1});
  }
  const double loss =
      static_cast<double>(std::exchange(misses_, 0)) * tuning::interpreter::launch_time;
  if (!found->kernel.adopt_build(stream_)) return tiers_.add_loss(found->kernel.build, loss);
  release();
  std::rotate(batch_kernels_.begin(), found, found + 1);
}

Batcher::BatchKernel
Batcher::make_kernel(std::vector<std::shared_ptr<const codegen::KernelSpec>> parts) const {
  const auto build = std::make_shared<runtime::Build>();
  build->title = {codegen::batch_kernel_name, "the kernel for a batch of small launches"};
  build->options = kernels_.build_options(traits_.target);
  build->write = [parts, buffers = list_.table_size()](std::int64_t group_size) {
    return codegen::generate_batch(parts, buffers, group_size);
  };
  build->group_size = group_size_;
  build->can_shrink = true;
  runtime::KernelCall& call =
      build->kernels.emplace_back(runtime::KernelCall{codegen::batch_kernel_name, group_size_});
  call.add_buffers(1 + list_.table_size());
  call.parameter_bytes.insert(call.parameter_bytes.end(), 2, sizeof(cl_uint));
  return {std::move(parts), {build, codegen::batch_kernel_name}};
}

} // namespace claret::execute
