#include "plan/traits.hpp"

#include "core/environment.hpp"
#include "core/error.hpp"
#include "plan/tuning.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>
#include <map>

namespace claret::plan {
namespace {

void override_one(Traits& traits, std::string_view source, std::string_view setting) {
  const std::map<std::string_view, bool*> flags = {
      {"all_hot", &traits.all_hot},
      {"batches", &traits.batches},
      {"doubles", &traits.target.doubles},
      {"fast_doubles", &traits.fast_doubles},
      {"host_blas", &traits.host_blas},
      {"passes", &traits.passes},
      {"ptx", &traits.target.ptx},
      {"staged_transfers", &traits.staged_transfers},
      {"wide_indices", &traits.wide_indices},
  };
  const std::map<std::string_view, std::int64_t*> numbers = {
      {"compute_capability", &traits.compute_capability},
      {"compute_units", &traits.compute_units},
      {"local_memory_bytes", &traits.local_memory_bytes},
      {"max_argument_bytes", &traits.max_argument_bytes},
      {"max_depth", &traits.max_depth},
      {"max_item_work", &traits.max_item_work},
      {"max_kernels", &traits.max_kernels},
      {"max_launch_work", &traits.max_launch_work},
      {"max_ops", &traits.max_ops},
      {"max_pinned_bytes", &traits.max_pinned_bytes},
      {"max_work_group_size", &traits.max_work_group_size},
      {"memory_bytes", &traits.memory_bytes},
      {"pass_tile", &traits.pass_tile},
  };
  const std::string_view name = setting.substr(0, setting.find('='));
  const std::string_view text = setting.substr(std::min(name.size() + 1, setting.size()));
  std::int64_t number = 0;
  const char* const end = text.data() + text.size();
  const bool is_count = std::from_chars(text.data(), end, number).ptr == end && number > 0;

  if (name == "schedule" && (text == "cpu" || text == "gpu")) {
    traits.gpu_schedule = text == "gpu";
    traits.host_blas = traits.host_blas && !traits.gpu_schedule;
  } else if (flags.contains(name) && (text == "0" || text == "1")) {
    *flags.at(name) = text == "1";
  } else if (numbers.contains(name) && is_count) {
    *numbers.at(name) = number;
  } else {
    std::string known = "schedule=cpu|gpu";
    for (const auto& flag : flags) known += fmt::format(", {}=0|1", flag.first);
    for (const auto& count : numbers) known += fmt::format(", {}=N", count.first);
    core::fail<ValueError>("{}: '{}' is none of {}", source, setting, known);
  }
}

void override_all(Traits& traits, std::string_view source, std::string_view settings) {
  while (!settings.empty()) {
    const std::string_view setting = settings.substr(0, settings.find(','));
    settings.remove_prefix(std::min(setting.size() + 1, settings.size()));
    if (!setting.empty()) override_one(traits, source, setting);
  }
}

bool is_llvmpipe(const DeviceInfo& device) {
  return device.name.starts_with("llvmpipe");
}

/// No query gives the speed of float64. Among GPUs it is known to be high only on NVIDIA's chips
/// for data centres, and of those with capability 9.0 the H20 and the H800 have it cut down.
bool has_fast_doubles(const DeviceInfo& device) {
  const auto is_named = [&](const char* model) {
    return device.name.find(model) != std::string::npos;
  };
  switch (device.compute_capability) {
    case 60:
    case 70:
    case 80:
    case 100: return true;
    case 90: return is_named("H100") || is_named("H200");
    default: return device.type == DeviceType::Cpu;
  }
}

std::int64_t most_work_of_a_launch(const DeviceInfo& device) {
  if (device.type == DeviceType::Cpu) return INT64_MAX; // no watchdog guards it
  const bool has_wide_units = device.compute_capability > 0 || device.vendor.starts_with("AMD") ||
                              device.vendor.starts_with("Advanced Micro Devices");
  return Int(device.compute_units).value *
         (has_wide_units ? tuning::work::per_wide_unit : tuning::work::per_narrow_unit);
}

Builds find_builds(std::string_view source, std::string_view name) {
  if (name == "background") return Builds::Background;
  if (name == "wait") return Builds::Wait;
  if (name == "never") return Builds::Never;
  core::fail<ValueError>("{}: '{}' is none of background, wait and never", source, name);
}

Builds builds_for(const QueueOptions& options) {
  const char* const setting = std::getenv("CLARET_BUILDS");
  const bool is_set = setting != nullptr && *setting != '\0';
  const Builds builds = options.builds ? *options.builds
                        : is_set       ? find_builds("CLARET_BUILDS", setting)
                                       : Builds::Background;
  return options.fast_math && builds == Builds::Background ? Builds::Wait : builds;
}

} // namespace

Traits::Traits(const DeviceInfo& device, const QueueOptions& options)
    : target{.cpu = device.type == DeviceType::Cpu,
             .doubles = device.doubles,
             .fast_math = options.fast_math,
             .ptx = device.platform == "NVIDIA CUDA"},
      // Mesa's llvmpipe runs work-items as SIMD lanes, and allows each only short loops.
      gpu_schedule(!target.cpu || is_llvmpipe(device)), builds(builds_for(options)),
      // Mesa 22 miscompiles the interpreter, and llvmpipe would cut its loops short.
      interprets(device.platform != "rusticl"),
      staged_transfers(!target.cpu && !device.unified_memory), host_blas(target.cpu),
      // This is the first of NVIDIA's drivers on which it was tried.
      lends_all_local_memory(target.ptx &&
                             std::strtol(device.driver_version.c_str(), nullptr, 10) >= 580),
      fast_doubles(has_fast_doubles(device)),
      compute_capability(Int(device.compute_capability).value),
      compute_units(Int(device.compute_units).value), memory_bytes(Int(device.memory_bytes).value),
      local_memory_bytes(Int(device.local_memory_bytes).value),
      max_work_group_size(Int(device.max_work_group_size).value),
      max_argument_bytes(Int(device.max_argument_bytes).value), max_depth(tuning::max_depth),
      max_ops(tuning::max_ops), max_pinned_bytes(tuning::max_pinned_bytes),
      max_launch_work(most_work_of_a_launch(device)),
      max_item_work(is_llvmpipe(device) ? tuning::work::per_llvmpipe_item : tuning::work::per_item),
      max_kernels(device.platform == "Portable Computing Language" ? tuning::max_pocl_kernels
                                                                   : INT64_MAX) {
  memory_bytes = std::min(memory_bytes,
                          core::bytes_from_environment("CLARET_MEMORY_LIMIT").value_or(INT64_MAX));
  if (const char* const settings = std::getenv("CLARET_TRAITS")) {
    override_all(*this, "CLARET_TRAITS", settings);
  }
  override_all(*this, "Queue: traits", options.traits);
  target.ptx = target.ptx && !target.cpu && gpu_schedule;
  target.ampere = compute_capability >= 80;
  limit_groups_to(max_work_group_size);
  // A CPU's schedules share the work out among a few long work-items, and cannot be cut.
  if (!gpu_schedule) max_launch_work = max_item_work = INT64_MAX;
}

void Traits::limit_groups_to(std::int64_t work_items) {
  max_work_group_size = std::max<std::int64_t>(work_items, 1);
  target.ptx = target.ptx && max_work_group_size >= codegen::warp;
}

} // namespace claret::plan

claret::Builds claret::builds_named(std::string_view name) {
  return plan::find_builds("builds", name);
}
