#include "host/program.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "runtime/device.hpp"
#include "runtime/stream.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace claret {
namespace {

std::shared_ptr<const detail::ProgramState> build(std::string_view what, const std::string& source,
                                                  const std::string& options, const Queue& queue) {
  const ops::EnginePtr& engine = ops::engine_of(queue);
  const auto lock = engine->lock();
  return runtime::make_guarded<detail::ProgramState>(
      engine, engine->stream().compiler().build_user(what, source, options));
}

} // namespace

Program::Program(const std::string& source, const std::string& options, const Queue& queue)
    : state_(build("Program: the source", source, options, queue)) {}

Program Program::from_file(const std::filesystem::path& path, const std::string& options,
                           const Queue& queue) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::string source = core::read_file("Program::from_file", path);
  if (source.starts_with(byte_order_mark)) source.erase(0, byte_order_mark.size());

  // Makes the compiler's log name the file.
  std::string label = path.string();
  std::ranges::replace_if(
      label, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
  source = fmt::format("#line 1 \"{}\"\n{}", label, source);

  std::string all_options = options;
  std::optional<core::PlainPath> folder;
  if (runtime::may_include(source, options)) {
    folder.emplace(std::filesystem::absolute(path).parent_path());
    all_options = fmt::format("-I {} {}", folder->text(), options);
  }
  return Program(build(fmt::format("Program: '{}'", path.string()), source, all_options, queue));
}

Kernel Program::kernel(const std::string& name) const {
  const auto signature = state_->binary.signatures.find(name);
  if (signature == state_->binary.signatures.end()) {
    core::fail<ValueError>("kernel: the program has no kernel '{}'; it has [{}]", name,
                           fmt::join(kernel_names(), ", "));
  }
  const auto lock = state_->engine->lock();
  const std::string doing = fmt::format("creating kernel '{}'", name);
  const auto kernel = runtime::create<cl::Kernel>(doing, state_->binary.program, name.c_str());
  const auto get = [&](cl_kernel_work_group_info what, auto value) {
    runtime::check(kernel.getWorkGroupInfo(runtime::handle(state_->engine->device()), what, &value),
                   doing);
    return value;
  };
  return ops::Access::make<Kernel>(runtime::make_guarded<detail::KernelState>(
      state_->engine, kernel, name, signature->second,
      get(CL_KERNEL_WORK_GROUP_SIZE, std::size_t{}),
      get(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, std::array<std::size_t, 3>{}),
      static_cast<std::size_t>(get(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong{}))));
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
