#include "execute/kernel_cache.hpp"

#include "codegen/generator.hpp"
#include "plan/tuning.hpp"
#include "stages/forms.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace claret::execute {
namespace {

void add_parameters(runtime::KernelCall& call, const plan::Launch& launch) {
  call.add_buffers(launch.buffers.size() + (launch.check ? 1 : 0));
  call.parameter_bytes.push_back(launch.spec.numbers_in_memory ? sizeof(cl_mem)
                                                               : launch.numbers.size());
}

runtime::BuildPtr new_build(runtime::Title title, const char* options, std::int64_t group_size,
                            std::function<std::string(std::int64_t)> write) {
  auto build = std::make_shared<runtime::Build>();
  build->title = std::move(title);
  build->options = options;
  build->group_size = std::max<std::int64_t>(group_size, 1);
  build->write = std::move(write);
  return build;
}

} // namespace

bool Kernel::adopt_build(const runtime::Stream& stream) {
  build->is_sealed = true;
  if (is_built() || !build->is_ready()) return is_built();
  const auto kernel =
      runtime::create<cl::Kernel>("creating a kernel", build->program, name.c_str());
  group_limit = stream.work_group_limit(kernel);
  handle = kernel;
  return true;
}

bool can_launch(const Kernel& kernel, const plan::Command& launch) {
  const auto* const own = std::get_if<plan::HandwrittenLaunch>(&launch);
  return kernel.is_built() &&
         (own != nullptr ? own->group_size : kernel.build->group_size.load()) <= kernel.group_limit;
}

KernelCache::KernelCache(bool exact_division)
    : exact_division_(exact_division), generated_(plan::tuning::kernels_kept),
      handwritten_(plan::tuning::kernels_kept), joint_(plan::tuning::kernels_kept),
      passes_(plan::tuning::passes::choices_kept) {}

KernelPtr KernelCache::kernel_for(const plan::Command& command, const char* call) {
  if (const auto* const fused = std::get_if<plan::Launch>(&command)) return find(*fused, call);
  if (const auto* const own = std::get_if<plan::HandwrittenLaunch>(&command))
    return find(*own, call);
  if (const auto* const joint = std::get_if<plan::JointLaunch>(&command)) return find(*joint, call);
  return nullptr;
}

KernelPtr KernelCache::kernel_for(const stages::Pass& pass) {
  return passes_.get(pass, [&] {
    const runtime::BuildPtr build = new_build(
        {stages::pass_kernel_name, "the kernel for several stages"}, build_options(pass.target),
        pass.group_size, [pass](std::int64_t) { return stages::generate(pass); });
    runtime::KernelCall& call =
        build->kernels.emplace_back(runtime::KernelCall{stages::pass_kernel_name, pass.group_size});
    call.add_buffers(pass.inputs.size() + pass.outputs.size() + (pass.on_gpu ? 0 : 1));
    if (const std::int64_t bytes = pass.constant_bytes(); bytes > 0)
      call.parameter_bytes.push_back(static_cast<std::size_t>(bytes));
    return std::make_shared<Kernel>(Kernel{build, stages::pass_kernel_name});
  });
}

const char* KernelCache::build_options(const codegen::Target& target) const {
  return exact_division_ && !target.fast_math ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
}

KernelPtr KernelCache::find(const plan::Launch& launch, const char* call) {
  return generated_.get(launch.spec, [&] {
    const auto spec = std::make_shared<const codegen::KernelSpec>(launch.spec);
    const std::string name = codegen::kernel_name(*spec);
    const runtime::BuildPtr build = new_build(
        {name, fmt::format("{}: the generated kernel '{}'", call, name)},
        build_options(spec->target), spec->schedule.group, [spec](std::int64_t group_size) {
          codegen::KernelSpec fitted = *spec;
          if (fitted.schedule.on_gpu()) fitted.schedule.group = static_cast<int>(group_size);
          return codegen::generate(fitted);
        });
    // The size of a team's group is part of the order of its sums.
    build->can_shrink = spec->schedule.on_gpu() && !spec->schedule.teams;
    add_parameters(build->kernels.emplace_back(runtime::KernelCall{name, build->group_size}),
                   launch);
    return std::make_shared<Kernel>(Kernel{build, name, codegen::has_open_loops(*spec),
                                           codegen::can_be_part(*spec) ? spec : nullptr,
                                           stages::can_be_stage(*spec)});
  });
}

KernelPtr KernelCache::find(const plan::HandwrittenLaunch& launch, const char* call) {
  Program& program = handwritten_.get(launch.spec, [&] {
    return Program{
        new_build({call, fmt::format("{}: its kernel", call)}, build_options(launch.spec.target),
                  launch.group_size,
                  [spec = launch.spec](std::int64_t) { return codegen::instantiate(spec); })};
  });
  KernelPtr& kernel = program.kernels[launch.kernel];
  if (kernel) return kernel;
  if (!program.build->is_sealed) {
    runtime::KernelCall& wanted = program.build->kernels.emplace_back(
        runtime::KernelCall{launch.kernel, program.build->group_size});
    for (const auto& argument : launch.arguments) {
      const bool is_narrow = std::holds_alternative<std::int64_t>(argument) && !launch.spec.wide;
      wanted.parameter_bytes.push_back(is_narrow ? 4 : 8);
    }
    for (const plan::Launch& map : launch.maps) add_parameters(wanted, map);
  }
  // Some loop until they converge.
  return kernel = std::make_shared<Kernel>(Kernel{program.build, launch.kernel, true});
}

KernelPtr KernelCache::find(const plan::JointLaunch& launch, const char* call) {
  return joint_.get(launch.spec, [&] {
    const codegen::JointSpec& spec = launch.spec;
    return std::make_shared<Kernel>(
        Kernel{new_build({codegen::joint_kernel_name, fmt::format("{}: a joint kernel", call)},
                         build_options(spec.parts.front().target), spec.group_size,
                         [spec](std::int64_t) { return codegen::generate(spec); }),
               codegen::joint_kernel_name, std::ranges::any_of(spec.parts, codegen::has_open_loops),
               nullptr, std::ranges::all_of(spec.parts, stages::can_be_stage)});
  });
}

} // namespace claret::execute
