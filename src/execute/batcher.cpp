#include "execute/batcher.hpp"

#include "codegen/batch.hpp"

#include <claret/error.hpp>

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

Batcher::Batcher(runtime::Stream& stream, const KernelCache& kernels, const plan::Traits& traits)
    : stream_(stream), kernels_(kernels), traits_(traits),
      // The list and the two numbers take the room of two pointers.
      table_size_(static_cast<std::size_t>(
          std::clamp<std::int64_t>(traits.max_argument_bytes / 8 - 2, 0, batches::max_buffers))),
      group_size_(traits.gpu_schedule ? std::min(batches::gpu_group, traits.max_work_group_size)
                                      : 1) {}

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
  // Outside code that knows the queue or a buffer would not know to release the list, and a profile
  // times each kernel by itself.
  return traits_.batches && is_small && kernel.part &&
         work_of(kernel, launch) <= static_cast<double>(traits_.max_launch_work) &&
         launch.spec.schedule.wide == traits_.wide_indices &&
         arguments.buffers.size() <= table_size_ &&
         std::ranges::none_of(arguments.buffers, &runtime::Buffer::escaped) &&
         !stream_.backlog().is_shared() && !runtime::profiling();
}

void Batcher::end_run_unless_continued(const Command& command, const Arguments& arguments) {
  const auto& launch = std::get<plan::Launch>(*command.what);
  const auto keeps_to_rows = [&] {
    return Footprints::can_follow(launch) && footprints_.buffers() <= table_size_ &&
           footprints_.add(launch, arguments.buffers);
  };
  if (run_.wide_rows == launch.geometry.rows && keeps_to_rows()) return;
  const bool is_narrow = fits_one_group(*command.kernel, launch);
  if (is_narrow && run_.wide_rows == 0) return;
  release();
  footprints_.clear();
  if (!is_narrow && keeps_to_rows()) run_.wide_rows = launch.geometry.rows;
}

bool Batcher::try_to_hold(const Command& command, const Arguments& arguments) {
  if (window_.launches == batches::window) review_window();
  const auto& spec = command.kernel->part;
  ++window_.launches;
  if (!contains(window_.parts, spec)) window_.parts.push_back(spec);

  const auto found = std::ranges::find_if(
      batch_kernels_, [&](const BatchKernel& kernel) { return contains(kernel.parts, spec); });
  if (found == batch_kernels_.end() || found != batch_kernels_.begin()) {
    if (run_.length >= batches::lone_launches) ++window_.misses;
    launch_list();
    run_.streak = 0;
    if (found == batch_kernels_.end()) return false;
    std::rotate(batch_kernels_.begin(), found, found + 1);
  }
  if (run_.streak < batches::lone_launches) {
    ++run_.streak;
    return false;
  }
  const auto& parts = batch_kernels_.front().parts;
  append(static_cast<std::size_t>(std::ranges::find(parts, spec) - parts.begin()), command,
         arguments);
  return true;
}

void Batcher::append(std::size_t part, const Command& command, const Arguments& arguments) {
  const auto place_of = [&](const runtime::Buffer* buffer) {
    const auto is_it = [&](const cl::Buffer& entry) { return entry() == buffer->memory; };
    return static_cast<std::size_t>(std::ranges::find_if(table_, is_it) - table_.begin());
  };
  const auto& launch = std::get<plan::Launch>(*command.what);
  const std::size_t header = codegen::header_words(arguments.buffers.size());
  const std::size_t words = header + arguments.numbers.size() / 4;
  const auto unlisted =
      static_cast<std::size_t>(std::ranges::count(arguments.buffers, table_.size(), place_of));
  if (steps_ == batches::max_steps || table_.size() + unlisted > table_size_ ||
      4 * (list_.size() + words) > batches::max_bytes ||
      work_ + launch.work > static_cast<double>(traits_.max_launch_work)) {
    launch_list();
  }

  list_.resize(list_.size() + words);
  const std::span step = std::span(list_).last(words);
  step[0] = static_cast<std::uint32_t>(part);
  step[1] = static_cast<std::uint32_t>(std::min(launch.geometry.work_items, launch.geometry.rows));
  for (std::size_t k = 0; k < arguments.buffers.size(); ++k) {
    const std::size_t place = place_of(arguments.buffers[k]);
    if (place == table_.size()) table_.emplace_back(arguments.buffers[k]->memory, true);
    step[2 + k] = static_cast<std::uint32_t>(place);
  }
  std::memcpy(&step[header], arguments.numbers.data(), arguments.numbers.size());
  ++steps_;
  work_ += launch.work;
}

Batcher::Spread Batcher::spread() const {
  const std::int64_t group_size = batch_kernels_.front().group_size;
  if (run_.wide_rows == 0) return {1, static_cast<cl_uint>(group_size)};
  const std::int64_t warps =
      core::ceil_div(run_.wide_rows, traits_.compute_units * tuning::gpu::warp);
  const std::int64_t width = std::min(warps * tuning::gpu::warp, group_size);
  return {
      static_cast<cl_uint>(std::min(core::ceil_div(run_.wide_rows, width), traits_.compute_units)),
      static_cast<cl_uint>(width)};
}

void Batcher::launch_list() {
  if (steps_ == 0) return;
  BatchKernel& kernel = batch_kernels_.front();
  stream_.hold(nullptr); // or the commands below would come back here
  try {
    // The queue is in order, so the last batch has finished with the buffer when this one arrives.
    stream_.transfers().upload(list_on_device_(), 0, std::as_bytes(std::span(list_)));
    ArgumentSetter setter(kernel.handle);
    const auto length = static_cast<cl_uint>(list_.size());
    setter.add(list_on_device_());
    const auto [groups, width] = spread();
    setter.add(sizeof length, &length);
    setter.add(sizeof width, &width);
    for (std::size_t k = 0; k < table_size_; ++k)
      setter.add(k < table_.size() ? table_[k]() : nullptr);
    const auto group = static_cast<std::size_t>(kernel.group_size);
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
  table_.clear();
  steps_ = 0;
  work_ = 0;
  stream_.flush();
}

void Batcher::release() {
  launch_list();
  run_ = {};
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

  const auto found = std::ranges::find_if(batch_kernels_, [&](const BatchKernel& kernel) {
    return std::ranges::all_of(window.parts,
                               [&](const auto& part) { return contains(kernel.parts, part); });
  });
  if (found == batch_kernels_.end() && misses_ < std::max(instructions, least_misses_)) return;
  misses_ = 0;
  launch_list();
  if (found != batch_kernels_.end()) {
    std::rotate(batch_kernels_.begin(), found, found + 1);
    return;
  }
  try {
    batch_kernels_.insert(batch_kernels_.begin(), build(std::move(window.parts)));
  } catch (const Error&) {
    least_misses_ *= batches::patience_after_failure; // meanwhile the launches go one by one
  }
  if (batch_kernels_.size() > batches::kernels_kept) batch_kernels_.pop_back();
}

Batcher::BatchKernel Batcher::build(std::vector<std::shared_ptr<const codegen::KernelSpec>> parts) {
  if (list_on_device_() == nullptr) {
    list_on_device_ =
        runtime::create<cl::Buffer>("making the list of a batch", stream_.context(),
                                    cl_mem_flags{CL_MEM_READ_ONLY}, batches::max_bytes, nullptr);
  }
  std::vector<const codegen::KernelSpec*> specs;
  specs.reserve(parts.size());
  for (const auto& part : parts) specs.push_back(part.get());
  // A kernel's own limit on its work-groups is known only once it is built.
  for (std::int64_t group_size = group_size_;;) {
    const std::vector<cl::Program> built = stream_.compiler().build_generated(
        {{{codegen::batch_kernel_name, "the kernel for a batch of small launches"},
          codegen::generate_batch(specs, table_size_, group_size),
          kernels_.build_options(traits_.target)}});
    const auto handle =
        runtime::create<cl::Kernel>("creating a kernel", built.front(), codegen::batch_kernel_name);
    const std::int64_t limit = stream_.work_group_limit(handle);
    if (group_size <= limit) return {std::move(parts), handle, group_size};
    group_size = limit;
  }
}

} // namespace claret::execute
