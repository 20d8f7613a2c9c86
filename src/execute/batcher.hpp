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
#include "execute/tiers.hpp"

namespace claret::execute {

class Batcher final : runtime::HeldLaunches {
public:
  Batcher(runtime::Stream& stream, const KernelCache& kernels, Tiers& tiers,
          const plan::Traits& traits);
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;
  ~Batcher() { stream_.hold(nullptr); }

  /// Whether a launch is small enough for a batch, and may be put off.
  bool accepts(const Kernel& kernel, const plan::Launch& launch, const Arguments& arguments) const;

  /// Watches a launch that it accepts, which follows `run` small ones. Returns whether it holds it.
  bool try_to_hold(const Command& command, const Arguments& arguments, int run);

private:
  struct BatchKernel {
    std::vector<std::shared_ptr<const codegen::KernelSpec>> parts;
    Kernel kernel;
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
    /// Where the next one stands in the stream's own run, unless another comes between.
    int next = 0;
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
  bool hold_if_part(const Command& command, const Arguments& arguments);
  void append(std::size_t part, const Command& command, const Arguments& arguments);
  Spread spread() const;
  void release() override;
  void end_run();

  void review_window();
  BatchKernel make_kernel(std::vector<std::shared_ptr<const codegen::KernelSpec>> parts) const;

  runtime::Stream& stream_;
  const KernelCache& kernels_;
  Tiers& tiers_;
  const plan::Traits& traits_;
  std::int64_t group_size_;

  /// The first is the current one, which the list is for. Some may not be built yet.
  std::vector<BatchKernel> batch_kernels_;
  Run run_;
  /// The length of the last run, if that was too short to gain from a batch. The next may be alike.
  int short_run_ = 0;
  Footprints footprints_;
  Window window_;
  /// The misses of the windows that have had many, since the last batch kernel was chosen.
  std::size_t misses_ = 0;

  StepList list_;
  std::vector<std::uint32_t> words_;
  int steps_ = 0;
  double work_ = 0;
};

} // namespace claret::execute
