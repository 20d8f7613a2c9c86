#include "interop/program.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "interop/source.hpp"
#include "runtime/device.hpp"
#include "runtime/stream.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace claret {
namespace {

std::shared_ptr<const detail::ProgramState> build(const runtime::Title& title,
                                                  const std::string& source,
                                                  const std::string& options, const Queue& queue) {
  const ops::EnginePtr& engine = ops::Access::state(queue);
  const auto lock = engine->lock();
  return runtime::make_guarded<detail::ProgramState>(
      engine, engine->stream().compiler().build_user(
                  title, interop::with_own_headers(source, engine->traits().target), options));
}

} // namespace

Kernel interop::make_kernel(const ops::EnginePtr& engine, const cl::Program& program,
                            const std::string& name, std::vector<Parameter> parameters) {
  const auto lock = engine->lock();
  const std::string doing = fmt::format("creating kernel '{}'", name);
  const auto kernel = runtime::create<cl::Kernel>(doing, program, name.c_str());
  const auto get = [&](cl_kernel_work_group_info what, auto value) {
    runtime::check(kernel.getWorkGroupInfo(runtime::handle(engine->device()), what, &value), doing);
    return value;
  };
  return ops::Access::make<Kernel>(runtime::make_guarded<detail::KernelState>(
      engine, kernel, name, std::move(parameters), get(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{}),
      get(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, std::array<std::size_t, 3>{}),
      static_cast<std::size_t>(get(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong{}))));
}

std::vector<Parameter> interop::signature_of(detail::Engine& engine, const cl::Kernel& kernel) {
  const std::string name = runtime::query<CL_KERNEL_FUNCTION_NAME>(kernel);
  const std::size_t count = runtime::query<CL_KERNEL_NUM_ARGS>(kernel);
  const cl::Program program = runtime::query<CL_KERNEL_PROGRAM>(kernel);
  const std::string source = runtime::query<CL_PROGRAM_SOURCE>(program);
  std::string options;
  runtime::check(
      program.getBuildInfo(runtime::handle(engine.device()), CL_PROGRAM_BUILD_OPTIONS, &options),
      "reading a program's build options");
  runtime::Signatures signatures;
  try {
    const auto lock = engine.lock();
    if (!source.empty())
      signatures =
          engine.stream().compiler().build_user({name, "adopt"}, source, options).signatures;
  } catch (const BuildError&) { // NOLINT(bugprone-empty-catch): its headers may be gone by now
  }
  if (signatures[name].size() == count) return signatures[name];
  return std::vector(count, Parameter{.name = "", .type = "", .space = Parameter::Space::Unknown});
}

Program::Program(const std::string& source, const std::string& options, const Queue& queue)
    : state_(build({"Program", "Program: the source"}, core::compilable_source(source),
                   interop::BuildOptions(options).text(), queue)) {}

Program Program::from_file(const std::filesystem::path& path, const std::string& options,
                           const Queue& queue) {
  const std::string source = interop::read_source(path, interop::BuildOptions(options));
  const interop::BuildOptions all_options(
      options,
      runtime::may_include(source, options) ? std::filesystem::absolute(path).parent_path() : "");
  return Program(build({core::valid_utf8(os::to_utf8(path.filename())),
                        fmt::format("Program: '{}'", os::to_utf8(path))},
                       source, all_options.text(), queue));
}

Kernel Program::kernel(const std::string& name) const {
  const auto signature = state_->binary.signatures.find(name);
  if (signature == state_->binary.signatures.end()) {
    core::fail<ValueError>("kernel: the program has no kernel '{}'; it has [{}]", name,
                           fmt::join(kernel_names(), ", "));
  }
  return interop::make_kernel(state_->engine, state_->binary.program, name, signature->second);
}

std::vector<std::string> Program::kernel_names() const {
  std::vector<std::string> names;
  for (const auto& signature : state_->binary.signatures) names.push_back(signature.first);
  return names;
}

const std::string& Program::build_log() const {
  return state_->binary.log;
}
Queue Program::queue() const {
  return ops::Access::make<Queue>(state_->engine);
}

std::string Parameter::declaration() const {
  if (space == Space::Unknown) return "of unknown type";
  if (space == Space::Value || space == Space::Sampler) return fmt::format("{} {}", type, name);
  if (space == Space::Image)
    return fmt::format("{} {} {}", is_const ? "read_only" : "write_only", type, name);
  const char* const qualifiers = space == Space::Local      ? "local"
                                 : space == Space::Constant ? "constant"
                                 : is_const                 ? "global const"
                                                            : "global";
  return fmt::format("{} {}* {}", qualifiers, type, name);
}

const std::string& Kernel::name() const {
  return state_->name;
}
const std::vector<Parameter>& Kernel::parameters() const {
  return state_->parameters;
}
std::size_t Kernel::max_work_group_size() const {
  return state_->max_work_group_size;
}

} // namespace claret
