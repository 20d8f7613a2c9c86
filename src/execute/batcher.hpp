// Lets runs of small launches share one. A loop of tiny statements would otherwise spend its time
// in the driver.
//
// It watches which kernels follow each other, and builds a batch kernel (codegen/batch.hpp) of
// those that do so often. Their launches are then held in a list until anything else goes on the
// queue. A step computes exactly what its launch would, so batching never changes a result.
//
// A narrow batch is one work-group, so it takes any steps that are tiny. A wide batch has many
// groups, which cannot wait for each other. It takes larger steps, as long as they keep to their
// rows.
#pragma once

#include "execute/footprints.hpp"

namespace claret::execute {

class Batcher final : runtime::HeldLaunches {
public:
  Batcher(runtime::Stream& stream, const KernelCache& kernels, const plan::Traits& traits);
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;
  ~Batcher() { stream_.hold(nullptr); }

  /// Whether a launch is small enough for a batch, and may be put off.
  bool accepts(const Kernel& kernel, const plan::Launch& launch, const Arguments& arguments) const;

  /// Holds a launch that it accepts, or else calls `launch_alone`.
  template <class LaunchAlone>
  void add(const Command& command, const Arguments& arguments, const LaunchAlone& launch_alone) {
    end_run_unless_continued(command, arguments);
    const Run run = run_;
    const bool is_held = try_to_hold(command, arguments);
    const int streak = run_.streak;
    if (!is_held) launch_alone();
    run_ = {std::min(run.length + 1, tuning::batches::window), streak, run.wide_rows,
            std::get<plan::Launch>(*command.what).geometry.rows <= group_size_};
    stream_.hold(this);
  }

private:
  struct BatchKernel {
    std::vector<std::shared_ptr<const codegen::KernelSpec>> parts;
    cl::Kernel handle;
    std::int64_t group_size;
  };

  /// The small launches since the last command of another kind.
  struct Run {
    int length = 0;
    /// How many of the latest are parts of the current batch kernel.
    int streak = 0;
    /// The work-items of each, if they are for a wide batch.
    std::int64_t wide_rows = 0;
    /// Whether the latest has work for just one round of a work-group.
    bool ends_tiny = false;
  };

  /// The latest small launches.
  struct Window {
    std::vector<std::shared_ptr<const codegen::KernelSpec>> parts;
    int launches = 0;
    /// Those that the right batch kernel would have spared.
    int misses = 0;
  };

  /// The work-groups of a batch, and the work-items of each that take part.
  struct Spread {
    cl_uint groups;
    cl_uint width;
  };

  bool fits_one_group(const Kernel& kernel, const plan::Launch& launch) const;
  void end_run_unless_continued(const Command& command, const Arguments& arguments);
  bool try_to_hold(const Command& command, const Arguments& arguments);
  void append(std::size_t part, const Command& command, const Arguments& arguments);
  Spread spread() const;
  void launch_list();
  void release() override;

  void review_window();
  BatchKernel build(std::vector<std::shared_ptr<const codegen::KernelSpec>> parts);

  runtime::Stream& stream_;
  const KernelCache& kernels_;
  const plan::Traits& traits_;
  std::size_t table_size_;
  std::int64_t group_size_;

  /// The first is the current one, which the list is for.
  std::vector<BatchKernel> batch_kernels_;
  Run run_;
  Footprints footprints_;
  Window window_;
  /// The misses of the windows that have had many, since the last batch kernel was chosen.
  std::size_t misses_ = 0;
  /// With fewer, no batch kernel is built. Each build that fails raises it.
  std::size_t least_misses_ = tuning::batches::least_misses;

  std::vector<std::uint32_t> list_;
  /// These are retained, since the pool may give them up while they are in the list.
  std::vector<cl::Buffer> table_;
  int steps_ = 0;
  double work_ = 0;
  cl::Buffer list_on_device_;
};

} // namespace claret::execute
