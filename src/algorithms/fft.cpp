#include "algorithms/fft_plan.hpp"
#include "algorithms/fixed.hpp"
#include "core/error.hpp"
#include "eval/faults.hpp"
#include "eval/planner.hpp"
#include "eval/tuning.hpp"
#include "runtime/signals.hpp"
#include "runtime/stream.hpp"

#include <bit>

namespace claret::algorithms {
namespace {

namespace limits = evaluation::tuning::algorithms;

/// A plan serves one number of rows. A program that varies that number gets plans for powers of
/// two, which it pads its rows to, so that it needs few plans however many numbers it uses.
class Plans {
public:
  /// A plan for at least as many rows as `items` has.
  std::shared_ptr<FftPlan> find(const Site& site, const Value& items) {
    const std::int64_t length = items.shape().back();
    const std::int64_t rows = items.layout.size() / length;
    const bool doubles = items.type == Type::Complex128;
    const std::int64_t row_bytes = length * core::size_of(items.type);
    const std::string kind = fmt::format("{} {}", length, doubles);

    const bool is_exact = first_rows_.get(kind, [&] { return rows; }) == rows ||
                          rows * row_bytes > limits::max_padded_fft_bytes;
    const auto planned = is_exact ? static_cast<std::uint64_t>(rows)
                                  : std::bit_ceil(static_cast<std::uint64_t>(rows));
    auto& cache = rows * row_bytes <= limits::small_fft_bytes ? small_ : large_;
    return cache.get(fmt::format("{} {}", kind, planned), [&] {
      runtime::Stream& stream = site.engine.stream();
      runtime::enter_compiler();
      const runtime::Blocking blocking;
      const runtime::SignalShield shield(runtime::SignalShield::During::Build);
      const runtime::HostActivity planning(stream.timeline(), "VkFFT", "plan");
      return std::make_shared<FftPlan>(site.name, stream.lend_queue()(), length, planned, doubles);
    });
  }

private:
  runtime::LruCache<std::string, std::int64_t> first_rows_{limits::small_plans_kept};
  runtime::LruCache<std::string, std::shared_ptr<FftPlan>> small_{limits::small_plans_kept};
  runtime::LruCache<std::string, std::shared_ptr<FftPlan>> large_{limits::large_plans_kept};
};

} // namespace

Value fourier_transform(const Site& site, Value items) {
  const std::shared_ptr<FftPlan> plan = site.engine.cache<Plans>().find(site, items);

  // The transform overwrites a copy, into which whatever computes the items is fused. Rows of
  // padding hold anything, and nobody reads their transforms.
  const Shape shape = items.shape();
  const std::int64_t size = Int(plan->rows()).value * shape.back();
  const graph::NodePtr copy = graph::make_copy(site.name, std::move(items));
  if (copy->size == size) {
    items = packed(site, Value::of(copy));
  } else {
    evaluation::check_now(site.engine, copy);
    items = fresh(site, size, copy->type);
    items.layout = core::Layout::dense(shape);
    evaluation::evaluate_into(site.engine, graph::make_copy(site.name, Value::of(copy)),
                              *items.node, items.layout);
  }

  runtime::Stream& stream = site.engine.stream();
  const cl::CommandQueue& queue = stream.lend_queue();
  const cl::Event before = stream.begin_foreign();
  plan->run(site.name, memory_of(items));
  stream.end_foreign(before, {.name = "VkFFT", .ops = site.name, .bytes = 2 * items.node->bytes()});
  queue.flush();
  return items;
}

} // namespace claret::algorithms
