#include "execute/kernel_cache.hpp"

#include "codegen/generator.hpp"
#include "plan/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace claret::execute {

KernelCache::KernelCache(runtime::Stream& stream, bool exact_division)
    : stream_(stream), exact_division_(exact_division), generated_(plan::tuning::kernels_kept),
      handwritten_(plan::tuning::kernels_kept), joint_(plan::tuning::kernels_kept) {}

std::vector<std::shared_ptr<Kernel>> KernelCache::kernels_for(const plan::Plan& plan,
                                                              std::span<graph::Node* const> nodes) {
  std::vector<std::pair<ProgramPtr, const plan::Command*>> launches;
  std::vector<Program*> unbuilt;
  std::vector<runtime::GeneratedSource> sources;
  const auto is_missing = [&](auto& cache, const auto& spec, const plan::Command& command) {
    const ProgramPtr program = cache.get(spec, [] { return std::make_shared<Program>(); });
    launches.emplace_back(program, &command);
    if (program->handle() != nullptr || std::ranges::count(unbuilt, program.get()) > 0)
      return false;
    unbuilt.push_back(program.get());
    return true;
  };
  for (const plan::Step& step : plan) {
    const char* const call = nodes[step.subject]->name;
    for (const plan::Command& command : step.commands) {
      const auto* const fused = std::get_if<plan::Launch>(&command);
      const auto* const own = std::get_if<plan::HandwrittenLaunch>(&command);
      const auto* const joint = std::get_if<plan::JointLaunch>(&command);
      if (fused != nullptr && is_missing(generated_, fused->spec, command)) {
        const std::string name = codegen::kernel_name(fused->spec);
        sources.push_back({{name, fmt::format("{}: the generated kernel '{}'", call, name)},
                           codegen::generate(fused->spec),
                           build_options(fused->spec.target)});
      } else if (own != nullptr && is_missing(handwritten_, own->spec, command)) {
        sources.push_back({{call, fmt::format("{}: its kernel", call)},
                           codegen::instantiate(own->spec),
                           build_options(own->spec.target)});
      } else if (joint != nullptr && is_missing(joint_, joint->spec, command)) {
        sources.push_back({{codegen::joint_kernel_name, fmt::format("{}: a joint kernel", call)},
                           codegen::generate(joint->spec),
                           build_options(joint->spec.parts.front().target)});
      }
    }
  }
  if (!sources.empty()) {
    const std::vector<cl::Program> built = stream_.compiler().build_generated(sources);
    for (std::size_t k = 0; k < built.size(); ++k) unbuilt[k]->handle = built[k];
  }

  std::vector<std::shared_ptr<Kernel>> kernels;
  kernels.reserve(launches.size());
  for (const auto& [program, command] : launches) kernels.push_back(kernel_in(*program, *command));
  return kernels;
}

const char* KernelCache::build_options(const codegen::Target& target) const {
  return exact_division_ && !target.fast_math ? "-cl-fp32-correctly-rounded-divide-sqrt" : "";
}

std::shared_ptr<Kernel> KernelCache::kernel_in(Program& program, const plan::Command& command) {
  // A generated program has one kernel, whose name need not be worked out again to find it.
  const auto* const own = std::get_if<plan::HandwrittenLaunch>(&command);
  std::shared_ptr<Kernel>& kernel = program.kernels[own != nullptr ? own->kernel : ""];
  if (kernel) return kernel;
  const auto create = [&](const std::string& name, bool has_open_loops) {
    const auto handle =
        runtime::create<cl::Kernel>("creating a kernel", program.handle, name.c_str());
    kernel =
        std::make_shared<Kernel>(Kernel{handle, stream_.work_group_limit(handle), has_open_loops});
  };
  if (own != nullptr) {
    create(own->kernel, true); // some loop until they converge
  } else if (const auto* const joint = std::get_if<plan::JointLaunch>(&command)) {
    create(codegen::joint_kernel_name,
           std::ranges::any_of(joint->spec.parts, codegen::has_open_loops));
  } else {
    const codegen::KernelSpec& spec = std::get<plan::Launch>(command).spec;
    create(codegen::kernel_name(spec), codegen::has_open_loops(spec));
    if (codegen::can_be_part(spec)) kernel->part = std::make_shared<codegen::KernelSpec>(spec);
  }
  return kernel;
}

} // namespace claret::execute
