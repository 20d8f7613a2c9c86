// Complex and real transforms along up to three axes. A GPU calls VkFFT. A CPU runs stockham.cl,
// and turns a length with a large prime factor into a convolution.

#include "os/signals.hpp"
#include "primitives/fft/fft_plan.hpp"
#include "primitives/fft/stockham.hpp"
#include "primitives/handwritten.hpp"
#include "runtime/progress_line.hpp"
#include "runtime/stream.hpp"

#include <fmt/ranges.h>

#include <bit>

namespace claret::primitives {
namespace {

namespace limits = tuning::primitives;

Dims settings_of(const FftKind& kind) {
  Dims settings{kind.doubles ? 1 : 0, kind.real ? 1 : 0, kind.inverse ? 1 : 0,
                kind.divides ? 1 : 0};
  for (const std::uint64_t length : kind.lengths) settings.push_back(Int(length).value);
  return settings;
}

/// A plan serves one size of stack. A program that varies that size gets plans for powers of two,
/// which it pads its stacks to, so that it needs few plans however many sizes it uses.
class Plans {
public:
  /// How many signals to transform, for a stack that takes this many bytes.
  std::int64_t padded_stack(const FftKind& kind, std::int64_t stack_size, std::int64_t bytes) {
    const bool is_exact =
        first_stack_size_.get(key_of(kind, 0), [&] { return stack_size; }) == stack_size ||
        bytes > limits::max_padded_fft_bytes;
    return is_exact ? stack_size : Int(std::bit_ceil(static_cast<std::uint64_t>(stack_size))).value;
  }

  std::shared_ptr<FftPlan> find(const Site& site, const FftKind& kind, std::int64_t stack_size,
                                std::int64_t bytes) {
    return (bytes <= limits::small_fft_bytes ? small_ : large_).get(key_of(kind, stack_size), [&] {
      runtime::Stream& stream = site.engine.stream();
      runtime::enter_compiler();
      const runtime::Blocking blocking;
      const os::SignalShield shield(os::SignalShield::During::Build);
      const runtime::ProgressLine progress(1);
      const runtime::HostActivity planning(stream.timeline(), "VkFFT", "plan");
      return std::make_shared<FftPlan>(site.name, stream.lend_queue()(), kind, stack_size);
    });
  }

private:
  static std::string key_of(const FftKind& kind, std::int64_t stack_size) {
    return fmt::format("{} {}", fmt::join(settings_of(kind), " "), stack_size);
  }

  runtime::LruCache<std::string, std::int64_t> first_stack_size_{limits::small_plans_kept};
  runtime::LruCache<std::string, std::shared_ptr<FftPlan>> small_{limits::small_plans_kept};
  runtime::LruCache<std::string, std::shared_ptr<FftPlan>> large_{limits::large_plans_kept};
};

class Fft : public plan::Primitive {
public:
  Fft(const FftKind& kind, std::int64_t stack_size) : kind_(kind), stack_size_(stack_size) {}

  Dims settings() const override { return settings_of(kind_); }
  Use use_of(std::size_t /*operand*/) const override { return Use::Stored; }

  void plan(Invocation& invocation) const override {
    const plan::Input& input = invocation.inputs[0];
    const std::int64_t bytes = invocation.node.bytes();
    const std::int64_t moved = bytes + input.layout.size() * core::size_of(input.type);
    const auto run = [kind = kind_, stack_size = stack_size_, bytes, moved](
                         detail::Engine& engine, const char* name, std::span<const cl_mem> buffers,
                         std::span<const std::byte> /*numbers*/) {
      const auto fft = engine.cache<Plans>().find({engine, name}, kind, stack_size, bytes);
      runtime::Stream& stream = engine.stream();
      const cl::CommandQueue& queue = stream.lend_queue();
      const cl::Event before = stream.begin_foreign();
      fft->run(name, buffers[0], buffers[1]);
      stream.end_foreign(before, {.name = "VkFFT", .ops = name, .bytes = moved});
      queue.flush();
    };
    invocation.step.commands.emplace_back(
        plan::LibraryCall{"VkFFT", {input.memory.value(), invocation.output.value()}, run});
  }

private:
  FftKind kind_;
  std::int64_t stack_size_;
};

Value by_vkfft(const Site& site, Value items, const Transform& transform, Type type,
               const Shape& shape, std::int64_t stack_size) {
  FftPlan::require_library(site.name);
  FftKind kind{.doubles = core::needs_doubles(items.type),
               .real = transform.real,
               .inverse = transform.inverse,
               .divides = transform.divides};
  std::ranges::reverse_copy(transform.lengths, kind.lengths.begin());
  const std::int64_t size = items.layout.size();
  const std::int64_t padded =
      site.engine.cache<Plans>().padded_stack(kind, stack_size, size * core::size_of(items.type));

  // A real inverse spoils its source. Signals of padding hold anything, and nobody reads their
  // transforms.
  items = (kind.real && kind.inverse ? private_copy : dense_operand)(site, std::move(items));
  if (padded > stack_size) {
    auto padding = std::make_shared<graph::Node>(site.name, graph::NodeKind::Unset, items.type,
                                                 size / stack_size * padded);
    const auto region = core::Layout::dense(items.shape());
    items = Value::of(graph::make_update(site.name, std::move(padding), region, std::move(items)));
  }
  Value result = make_value(site, std::make_shared<Fft>(kind, padded), type,
                            core::product(shape) / stack_size * padded, std::move(items));
  result.layout = core::Layout::dense(shape);
  return result;
}

bool has_factors_up_to(std::int64_t length, std::int64_t largest) {
  for (std::int64_t factor = 2; factor <= largest; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

} // namespace

bool is_smooth(std::int64_t length) {
  return has_factors_up_to(length, 13);
}

bool has_transform_for(const plan::Traits& traits, std::int64_t length) {
  return traits.gpu_schedule || has_factors_up_to(length, limits::largest_fft_radix);
}

Value fourier_transform(const Site& site, Value items, const Transform& transform) {
  const Shape& lengths = transform.lengths;
  Shape shape = items.shape();
  Type type = items.type;
  if (transform.real) {
    shape.back() = transform.inverse ? lengths.back() : lengths.back() / 2 + 1;
    type = transform.inverse ? core::real_part(type) : core::promote(type, Type::Complex64);
  }
  const std::int64_t stack_size =
      core::product(core::part(shape, 0, shape.size() - lengths.size()));
  if (site.engine.traits().gpu_schedule)
    return by_vkfft(site, std::move(items), transform, type, shape, stack_size);
  return make_value(site, stockham(transform, stack_size), type, shape,
                    dense_operand(site, std::move(items)));
}

} // namespace claret::primitives
