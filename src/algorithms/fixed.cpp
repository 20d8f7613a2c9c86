#include "algorithms/fixed.hpp"

#include "core/error.hpp"
#include "eval/faults.hpp"
#include "eval/launcher.hpp"
#include "eval/planner.hpp"
#include "eval/tuning.hpp"

#include <bit>

namespace claret::algorithms {
namespace {

namespace tuning = evaluation::tuning;

/// In the order of Fixed::File.
constexpr std::array sources = {
#include "compact.cl.inc"
    ,
#include "count.cl.inc"
    ,
#include "scan.cl.inc"
    ,
#include "scatter.cl.inc"
    ,
#include "search.cl.inc"
    ,
#include "sort.cl.inc"
};

using Key = std::pair<Fixed::File, codegen::FixedSpec>;

struct KeyHash {
  std::size_t operator()(const Key& key) const {
    const auto& [file, spec] = key;
    const std::size_t snippet = spec.op && spec.op->snippet ? spec.op->snippet->hash : 0;
    return snippet + 256 * static_cast<std::size_t>(file) + static_cast<std::size_t>(spec.type);
  }
};

} // namespace

Value packed(const Site& site, Value value) {
  const bool in_place = value.layout.offset == 0 && value.layout.is_contiguous() &&
                        (value.is_whole() || value.node->kind == graph::NodeKind::Stored);
  if (!in_place) value = Value::of(graph::make_copy(site.name, std::move(value)));
  evaluation::evaluate(site.engine, value.node, evaluation::Reason::Consumed);
  evaluation::check_now(site.engine, value.node);
  return value;
}

Value fresh(const Site& site, const Shape& shape, Type type) {
  return packed(site, Value::of(std::make_shared<graph::Node>(site.name, graph::NodeKind::Unset,
                                                              type, shape)));
}

Type index_type(const Site& site, std::int64_t most) {
  // Half of the range leaves loop counters room to overshoot.
  return site.engine.traits().wide_indices || most > INT32_MAX ? Type::UInt64 : Type::UInt32;
}

std::int64_t items_in_local_memory(const Site& site, std::int64_t most, std::int64_t bytes_each,
                                   std::int64_t other_bytes) {
  const std::int64_t room = site.engine.traits().local_memory_bytes - other_bytes;
  return (std::clamp<std::int64_t>(room / bytes_each, 1, most) - 1) | 1;
}

struct Fixed::Built {
  Built(runtime::Stream& stream, cl::Program program) {
    std::vector<cl::Kernel> all;
    runtime::check(program.createKernels(&all), "creating kernels");
    for (const cl::Kernel& kernel : all) {
      kernels.emplace(runtime::query<CL_KERNEL_FUNCTION_NAME>(kernel), kernel);
      group_limit = std::min(group_limit, stream.work_group_limit(kernel));
    }
  }

  std::map<std::string, cl::Kernel, std::less<>> kernels;
  std::int64_t group_limit = INT64_MAX;
};

Fixed::Fixed(const Site& site, File file, Type index,
             const std::function<codegen::FixedSpec(std::int64_t)>& spec_for)
    : site_(site), wide_(index == Type::UInt64) {
  struct Programs : runtime::LruCache<Key, std::shared_ptr<Built>, KeyHash> {
    Programs() : LruCache(tuning::kernels_kept) {}
  };
  detail::Engine& engine = site.engine;
  evaluation::Traits traits = engine.traits();
  do {
    if (built_) traits.limit_groups_to(built_->group_limit);
    const auto most = std::min(tuning::gpu::group, traits.max_work_group_size);
    if (traits.gpu_schedule) group_ = Int(std::bit_floor(static_cast<std::uint64_t>(most))).value;

    codegen::FixedSpec spec = spec_for(group_);
    spec.wide = wide_;
    spec.constants.emplace_back("GROUP", group_);
    built_ = engine.cache<Programs>().get({file, spec}, [&] {
      const char* const source = sources[static_cast<std::size_t>(file)];
      return std::make_shared<Built>(engine.stream(),
                                     engine.stream().compiler().build_generated(
                                         {site.name, fmt::format("{}: its kernel", site.name)},
                                         codegen::instantiate(source, spec, traits.target),
                                         engine.launcher().build_options(traits.target)));
    });
  } while (group_ > std::max<std::int64_t>(built_->group_limit, 1));
}

void Fixed::run_tasks(const char* kernel, std::int64_t tasks, std::int64_t steps,
                      Arguments arguments) {
  if (group_ > 0) return run_groups(kernel, core::ceil_div(tasks, group_), arguments);
  const std::int64_t full = site_.engine.traits().compute_units * tuning::cpu::items_per_core;
  const std::int64_t least_tasks = core::ceil_div(tuning::cpu::least_items, steps);
  run_groups(kernel, std::min(full, core::ceil_div(tasks, least_tasks)), arguments);
}

void Fixed::run_groups(const char* kernel, std::int64_t groups, Arguments arguments) {
  cl::Kernel& object = built_->kernels.find(kernel)->second;
  cl_uint position = 0;
  for (const Argument& argument : arguments) {
    const std::size_t size = argument.content.index() == 0 ? sizeof(cl_mem) : wide_ ? 8 : 4;
    const auto set = [&](const auto& value) { return object.setArg(position++, size, &value); };
    runtime::check(std::visit(set, argument.content), "setting a kernel's argument");
  }
  const auto group = static_cast<std::size_t>(std::max<std::int64_t>(group_, 1));
  const auto describe = [&] {
    runtime::Activity activity{.name = kernel, .ops = site_.name};
    for (const Argument& argument : arguments) activity.bytes += argument.bytes;
    return activity;
  };
  site_.engine.stream().launch(site_.name, object,
                               {static_cast<std::size_t>(groups) * group, group, cl::NullRange},
                               describe);
}

} // namespace claret::algorithms
