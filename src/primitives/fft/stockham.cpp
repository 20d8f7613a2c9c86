#include "primitives/fft/stockham.hpp"

#include "primitives/handwritten.hpp"

namespace claret::primitives {
namespace {

constexpr const char* stockham_source =
#include "stockham.cl.inc"
    ;

/// The lines that one task transforms, which are the complex numbers in a vector of 16 lanes.
constexpr std::int64_t lines_per_task = 8;

/// The arguments of one launch, which stockham.cl explains.
struct Sweep {
  /// Whether the kernel is `untangle`. It takes `lines` as its rows, and `length` as its pairs.
  bool untangles;
  std::int64_t lines;
  std::int64_t length;
  std::int64_t rest = 1;
  std::int64_t target_stride = 1;

  bool can_work_in_place() const { return !untangles && rest == 1; }
};

/// The factor of a length that the next launch takes. A line is split if it would not fit in the
/// cache, or if there are too few lines to fill the lanes of a vector.
std::int64_t next_factor(std::int64_t length, std::int64_t lines) {
  namespace sizes = tuning::primitives;
  if (length <= (lines < lines_per_task ? sizes::longest_lone_fft_line : sizes::longest_fft_line))
    return length;
  std::int64_t factor = 1;
  for (std::int64_t k = 2; k <= sizes::longest_fft_line && k * k <= length; ++k) {
    if (length % k == 0) factor = k;
  }
  return factor;
}

/// Adds the launches that transform along one axis of an array of `items` complex numbers.
void sweep_axis(std::vector<Sweep>& sweeps, std::int64_t items, std::int64_t length,
                std::int64_t stride) {
  do {
    const std::int64_t factor = next_factor(length, items / length);
    length /= factor;
    sweeps.push_back({false, items / factor, factor, length, stride});
    stride *= factor;
  } while (length > 1);
}

std::vector<Sweep> sweeps_of(const Transform& transform, std::int64_t stack_size) {
  const Shape& lengths = transform.lengths;
  const std::int64_t rows = stack_size * core::product(lengths) / lengths.back();
  const std::int64_t last = transform.real ? lengths.back() / 2 : lengths.back();
  const std::int64_t width = transform.real ? last + 1 : last;
  std::vector<Sweep> sweeps;
  const auto sweep_other_axes = [&] {
    std::int64_t stride = width;
    for (std::size_t axis = lengths.size() - 1; axis-- > 0; stride *= lengths[axis])
      sweep_axis(sweeps, rows * width, lengths[axis], stride);
  };
  if (transform.real && transform.inverse) {
    sweep_other_axes();
    sweeps.push_back({true, rows, last});
    sweep_axis(sweeps, rows * last, last, 1);
  } else {
    sweep_axis(sweeps, rows * last, last, 1);
    if (transform.real) sweeps.push_back({true, rows, last});
    sweep_other_axes();
  }
  return sweeps;
}

class Stockham : public plan::Primitive {
public:
  Stockham(Transform transform, std::int64_t stack_size)
      : transform_(std::move(transform)), stack_size_(stack_size) {}

  Dims settings() const override {
    Dims settings = transform_.lengths;
    settings.resize(Transform::most_axes);
    for (const bool flag : {transform_.real, transform_.inverse, transform_.divides})
      settings.push_back(flag ? 1 : 0);
    return settings;
  }

  Use use_of(std::size_t /*operand*/) const override { return Use::Stored; }

  void plan(Invocation& invocation) const override {
    const plan::Input& input = invocation.inputs[0];
    const Type type = core::promote(input.type, Type::Complex64);
    const std::int64_t most_items = std::max(input.layout.size(), invocation.node.size);
    const HandwrittenKernels kernels(
        invocation, index_type(invocation.traits, most_items),
        {.source = stockham_source,
         .type = type,
         .constants = {{"LANES", lines_per_task}, {"BAND", tuning::primitives::untangled_rows}}});

    const std::vector<Sweep> sweeps = sweeps_of(transform_, stack_size_);
    const std::vector<Memory> targets = targets_of(invocation, sweeps);
    Memory source = input.memory.value();
    for (std::size_t k = 0; k < sweeps.size(); source = targets[k++]) {
      const bool divides = transform_.divides && k + 1 == sweeps.size();
      if (sweeps[k].untangles) {
        untangle(kernels, sweeps[k], source, targets[k]);
      } else {
        transform_lines(invocation, kernels, sweeps[k], source, targets[k], divides);
      }
    }
  }

private:
  /// The buffer that each launch writes. Those that cannot work in place go back and forth between
  /// two scratch buffers, until the last of them, which writes the output.
  static std::vector<Memory> targets_of(Invocation& invocation, const std::vector<Sweep>& sweeps) {
    const plan::Input& input = invocation.inputs[0];
    const std::int64_t bytes =
        std::max(input.layout.size() * core::size_of(input.type), invocation.node.bytes());
    std::vector<Memory> targets(sweeps.size(), invocation.output.value());
    std::vector<Memory> spares;
    std::size_t moves = 0;
    for (std::size_t k = sweeps.size() - 1; k > 0; --k) {
      if (!sweeps[k].can_work_in_place() && ++moves <= 2)
        spares.push_back(invocation.step.scratch.add(bytes));
      if (moves > 0) targets[k - 1] = spares[(moves - 1) % 2];
    }
    return targets;
  }

  void untangle(const HandwrittenKernels& kernels, const Sweep& sweep, Memory source,
                Memory target) const {
    const std::int64_t band = std::min(sweep.lines, tuning::primitives::untangled_rows);
    const std::int64_t chunks =
        core::ceil_div(std::max<std::int64_t>(sweep.length / 2, 1), lines_per_task);
    kernels.launch_tasks("untangle", core::ceil_div(sweep.lines, band) * chunks,
                         2 * lines_per_task * band,
                         {source, target, sweep.lines, sweep.length, chunks, inverse()});
  }

  void transform_lines(Invocation& invocation, const HandwrittenKernels& kernels,
                       const Sweep& sweep, Memory source, Memory target, bool divides) const {
    const Type type = core::promote(invocation.node.type, Type::Complex64);
    // Each work-item has its own scratch area and table of roots, so there are few of them.
    const std::int64_t work_items =
        std::min({invocation.traits.compute_units * tuning::primitives::cpu_parts_per_unit,
                  core::ceil_div(sweep.lines, lines_per_task),
                  core::ceil_div(sweep.lines * sweep.length, tuning::primitives::least_fft_items)});
    const Memory work = scratch(invocation, work_items * 2 * sweep.length * lines_per_task, type);
    const Memory roots = scratch(invocation, work_items * sweep.length, type);
    kernels.launch_groups("transform_lines", work_items, sweep.lines * sweep.length / work_items,
                          {source, target, work, roots, sweep.lines, sweep.length, sweep.rest,
                           sweep.target_stride, inverse(),
                           divides ? core::product(transform_.lengths) : 1});
  }

  std::int64_t inverse() const { return transform_.inverse ? 1 : 0; }

  Transform transform_;
  std::int64_t stack_size_;
};

} // namespace

std::shared_ptr<const plan::Primitive> stockham(const Transform& transform,
                                                std::int64_t stack_size) {
  return std::make_shared<Stockham>(transform, stack_size);
}

} // namespace claret::primitives
