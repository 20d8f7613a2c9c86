#include "algorithms/fft_plan.hpp"
#include "algorithms/fixed.hpp"
#include "core/error.hpp"
#include "eval/tuning.hpp"
#include "runtime/stream.hpp"

namespace claret::algorithms {
namespace {

struct Plans : runtime::LruCache<std::string, std::shared_ptr<FftPlan>> {
  Plans() : LruCache(evaluation::tuning::algorithms::plans_kept) {}
};

} // namespace

Value fourier_transform(const Site& site, Value items) {
  const auto length = static_cast<std::uint64_t>(items.shape().back());
  const auto batch = static_cast<std::uint64_t>(items.layout.size()) / length;
  const bool doubles = items.type == Type::Complex128;
  runtime::Stream& stream = site.engine.stream();
  const cl::CommandQueue& queue = stream.lend_queue();
  const auto plan =
      site.engine.cache<Plans>().get(fmt::format("{} {} {}", length, batch, doubles), [&] {
        runtime::enter_compiler();
        const runtime::Blocking blocking;
        const runtime::HostActivity planning(stream.timeline(), "VkFFT", "plan");
        return std::make_shared<FftPlan>(site.name, queue(), length, batch, doubles);
      });
  // The copy is what the transform overwrites. Whatever computes the items is fused into it.
  items = packed(site, Value::of(graph::make_copy(site.name, std::move(items))));
  const cl::Event before = stream.begin_foreign();
  plan->run(site.name, memory_of(items));
  stream.end_foreign(before, {.name = "VkFFT", .ops = site.name, .bytes = 2 * items.node->bytes()});
  queue.flush();
  return items;
}

} // namespace claret::algorithms
