// Finding and counting items.

#include "algorithms/fixed.hpp"
#include "eval/tuning.hpp"
#include "runtime/stream.hpp"
#include "runtime/wait.hpp"

#include <bit>

namespace claret::algorithms {

namespace tuning = evaluation::tuning;

Value search(const Site& site, Value sorted, Value wanted, bool from_right) {
  const std::int64_t length = sorted.layout.size();
  const std::int64_t tasks = wanted.layout.size();
  const Type index = index_type(site, std::max(length, tasks));
  sorted = packed(site, std::move(sorted));
  wanted = packed(site, std::move(wanted));
  Value out = fresh(site, wanted.shape(), index);
  const auto steps = static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(length)));
  Fixed(site, Fixed::File::Search, index, {.type = sorted.type, .op = core::Op::sorts_before})
      .run_tasks("search", tasks, steps, {sorted, wanted, out, tasks, length, from_right ? 1 : 0});
  return out;
}

std::optional<Value> compact(const Site& site, Value mask) {
  const std::int64_t size = mask.layout.size();
  const Type index = index_type(site, size);
  mask = packed(site, std::move(mask));
  mask.layout = core::Layout::dense(size);
  const Value counts = scan(site, core::Op::add, std::move(mask), 0, index);

  std::int64_t found = 0; // little-endian, so a narrow count fills its low half
  const auto bytes = static_cast<std::size_t>(core::size_of(index));
  runtime::wait(site.engine.stream().transfers().download(
      memory_of(counts), static_cast<std::size_t>(size - 1) * bytes,
      std::as_writable_bytes(std::span(&found, 1)).first(bytes)));
  if (found == 0) return std::nullopt;
  Value out = fresh(site, found, index);
  Fixed(site, Fixed::File::Compact, index, {.type = index})
      .run_tasks("compact", size, 1, {counts, out, size});
  return out;
}

Value count(const Site& site, Value items, std::int64_t bins) {
  namespace limits = tuning::algorithms;
  const evaluation::Traits& traits = site.engine.traits();
  const std::int64_t length = items.layout.size();
  const std::int64_t enough =
      traits.compute_units *
      (traits.gpu_schedule ? limits::gpu_parts_per_unit : limits::cpu_parts_per_unit);
  const std::int64_t span =
      std::clamp<std::int64_t>(core::ceil_div(length, enough), tuning::cpu::least_items, INT32_MAX);
  items = packed(site, std::move(items));
  Value counts = fresh(site, bins, Type::Int64);
  site.engine.stream().zero(*counts.node->buffer, counts.node->bytes());
  const std::int64_t local_bins = std::min(limits::local_bins, traits.local_memory_bytes / 8);
  Fixed(site, Fixed::File::Count, index_type(site, std::max(length, bins)),
        {.type = Type::UInt64, .input = items.type, .constants = {{"LOCAL_BINS", local_bins}}})
      .run_groups("count", core::ceil_div(length, span), {items, counts, length, span, bins});
  return counts;
}

} // namespace claret::algorithms
