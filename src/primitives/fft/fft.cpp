#include "primitives/fft/fft_plan.hpp"
#include "primitives/handwritten.hpp"
#include "runtime/signals.hpp"
#include "runtime/stream.hpp"

#include <fmt/format.h>

#include <bit>

namespace claret::primitives {
namespace {

namespace limits = tuning::primitives;

/// A plan serves one number of rows. A program that varies that number gets plans for powers of
/// two, which it pads its rows to, so that it needs few plans however many numbers it uses.
class Plans {
public:
  /// How many rows to transform, for this many of `length` items.
  std::int64_t padded_rows(std::int64_t rows, std::int64_t length, Type type) {
    const std::string kind = fmt::format("{} {}", length, core::size_of(type));
    const bool is_exact = first_rows_.get(kind, [&] { return rows; }) == rows ||
                          rows * length * core::size_of(type) > limits::max_padded_fft_bytes;
    return is_exact ? rows : Int(std::bit_ceil(static_cast<std::uint64_t>(rows))).value;
  }

  std::shared_ptr<FftPlan> find(const Site& site, std::int64_t rows, std::int64_t length,
                                Type type) {
    auto& cache = rows * length * core::size_of(type) <= limits::small_fft_bytes ? small_ : large_;
    return cache.get(fmt::format("{} {} {}", rows, length, core::size_of(type)), [&] {
      runtime::Stream& stream = site.engine.stream();
      runtime::enter_compiler();
      const runtime::Blocking blocking;
      const runtime::SignalShield shield(runtime::SignalShield::During::Build);
      const runtime::HostActivity planning(stream.timeline(), "VkFFT", "plan");
      return std::make_shared<FftPlan>(site.name, stream.lend_queue()(), length, rows,
                                       type == Type::Complex128);
    });
  }

private:
  runtime::LruCache<std::string, std::int64_t> first_rows_{limits::small_plans_kept};
  runtime::LruCache<std::string, std::shared_ptr<FftPlan>> small_{limits::small_plans_kept};
  runtime::LruCache<std::string, std::shared_ptr<FftPlan>> large_{limits::large_plans_kept};
};

/// Transforms the rows of its operand in place.
class Fft : public plan::Primitive {
public:
  explicit Fft(std::int64_t length) : length_(length) {}

  Dims settings() const override { return length_; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Overwritten; }

  void plan(Invocation& invocation) const override {
    const auto run = [length = length_, rows = invocation.node.size / length_,
                      type = invocation.node.type](detail::Engine& engine, const char* name,
                                                   std::span<const cl_mem> buffers,
                                                   std::span<const std::byte> /*numbers*/) {
      const auto fft = engine.cache<Plans>().find({engine, name}, rows, length, type);
      runtime::Stream& stream = engine.stream();
      const cl::CommandQueue& queue = stream.lend_queue();
      const cl::Event before = stream.begin_foreign();
      fft->run(name, buffers[0]);
      stream.end_foreign(
          before, {.name = "VkFFT", .ops = name, .bytes = 2 * rows * length * core::size_of(type)});
      queue.flush();
    };
    invocation.step.commands.emplace_back(
        plan::LibraryCall{"VkFFT", {invocation.output.value()}, run});
  }

private:
  std::int64_t length_;
};

} // namespace

Value fourier_transform(const Site& site, Value items) {
  FftPlan::require_library(site.name);
  const Shape shape = items.shape();
  const Type type = items.type;
  const std::int64_t length = shape.back();
  const std::int64_t size =
      site.engine.cache<Plans>().padded_rows(items.layout.size() / length, length, type) * length;

  // The transform overwrites a copy, into which whatever computes the items is fused. Rows of
  // padding hold anything, and nobody reads their transforms.
  items = private_copy(site, std::move(items));
  if (items.node->size < size) {
    auto padding = std::make_shared<graph::Node>(site.name, graph::NodeKind::Unset, type, size);
    items = Value::of(graph::make_update(site.name, std::move(padding), core::Layout::dense(shape),
                                         std::move(items)));
  }
  Value result = make_value(site, std::make_shared<Fft>(length), type, size, std::move(items));
  result.layout = core::Layout::dense(shape);
  return result;
}

} // namespace claret::primitives
