#include "runtime/compiler.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "core/tokens.hpp"
#include "os/signals.hpp"
#include "runtime/blocking.hpp"
#include "runtime/device.hpp"
#include "runtime/loop_guard.hpp"
#include "runtime/process.hpp"
#include "runtime/progress_line.hpp"
#include "runtime/prototypes.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <cstdlib>

namespace claret::runtime {
namespace {

/// Programs are kept alive by their users too; this only spares a rebuild of a dropped one.
constexpr std::size_t user_programs_kept = 64;

/// Changes whenever the fields of a disk cache entry do.
constexpr int entry_format = 3;
enum Field : std::uint8_t { BinaryField, LogField, SignaturesField, FieldCount };

/// Stands in for the option -w, which NVIDIA's compiler remembers for all later programs.
constexpr const char* no_warnings = "#pragma clang diagnostic ignored \"-Weverything\"\n";

std::atomic<std::int64_t> programs_made = 0;

std::string trimmed(std::string text) {
  text.erase(text.find_last_not_of(std::string_view(" \n\r\0", 4)) + 1);
  return text;
}

/// Writes the source to the folder that CLARET_DUMP_DIR names, if it is set.
void dump_source(const Title& title, const std::string& source, const std::string& options) {
  const std::filesystem::path folder = os::path_from_environment("CLARET_DUMP_DIR");
  if (folder.empty()) return;
  std::error_code ignored; // writing the file reports the same problem
  std::filesystem::create_directories(folder, ignored);
  const std::string name =
      fmt::format("{}-{:016x}.cl", title.name, std::hash<std::string>()(source + options));
  core::replace_file("CLARET_DUMP_DIR", folder / name,
                     {source, "\n\n// Build options: ", options, "\n"}, core::FileKind::Report);
}

} // namespace

bool may_include(const std::string& source, const std::string& options) {
  // Comments and spliced lines may stand between the '#' and this word, so it counts anywhere.
  const auto names_a_file = [](const core::Token& token) {
    return token == "include" || token == "include_next" || token == "__has_include";
  };
  return std::ranges::any_of(core::tokenize(source), names_a_file) ||
         options.find("-include") != std::string::npos;
}

Compiler::Compiler(cl::CommandQueue queue, const DeviceInfo& device, const Timeline& timeline)
    : queue_(std::move(queue)), context_(query<CL_QUEUE_CONTEXT>(queue_)),
      device_(query<CL_QUEUE_DEVICE>(queue_)), timeline_(timeline),
      identity_(fmt::format("{}\n{}\n{}\n{}\n{}\n", entry_format, device.platform, device.name,
                            device.version, device.driver_version)),
      declares_builtins_(is_pocl(device) && device.type == DeviceType::Cpu && device.doubles),
      guards_loops_(cuts_loops_short(device)), hides_widenings_(is_rusticl(device)),
      compiles_at_launch_(compiles_at_launch(device)),
      is_thread_safe_(!device.name.starts_with("Oclgrind")), user_programs_(user_programs_kept) {}

template <class Compile>
Binary Compiler::load_or(const Title& title, const std::string& source, const std::string& options,
                         const Compile& compile) {
  dump_source(title, source, options);
  HostActivity activity(timeline_, title.name, "from source");
  ++programs_made;
  const std::string key = key_of(source, options);
  if (const auto fields = disk_.load(key); fields && fields->size() == FieldCount) {
    const cl::Program program =
        compiles_at_launch_ ? compile(true).program : load((*fields)[BinaryField], options);
    if (program() != nullptr) {
      ++cache_loads_;
      activity.ops = "from the disk cache";
      return {program, (*fields)[LogField], deserialize((*fields)[SignaturesField])};
    }
  }
  Binary built = compile(false);
  ++compiles_;
  const std::string binary =
      disk_.enabled() && !compiles_at_launch_ ? binary_of(built.program) : "";
  if (compiles_at_launch_ || !binary.empty())
    disk_.store(key, {binary, built.log, serialize(built.signatures)});
  return built;
}

std::string Compiler::key_of(const std::string& source, const std::string& options) const {
  return identity_ + options + '\0' + source;
}

void Compiler::adapt(GeneratedSource& source) const {
  if (guards_loops_) source.text = with_loop_guards(source.text);
  if (hides_widenings_) source.text = with_hidden_widenings(source.text);
  // An early return would put the barriers of larger groups under a condition.
  std::erase_if(source.kernels, [&](const KernelCall& call) {
    return !compiles_at_launch_ || call.group_size > 1;
  });
  if (!source.kernels.empty()) source.text = with_idle_launches(source.text);
}

cl::Program Compiler::build_generated(GeneratedSource source) {
  enter_compiler();
  adapt(source);
  const auto from_source = [&](bool /*is_known*/) {
    Binary built = compile_generated(source);
    for (const KernelCall& call : source.kernels) make_machine_code(built.program, call);
    return built;
  };
  return load_or(source.title, source.text, source.options, from_source).program;
}

bool Compiler::is_cached(GeneratedSource source) const {
  adapt(source);
  return disk_.load(key_of(source.text, source.options)).has_value();
}

std::int64_t Compiler::group_limit(const cl::Program& program, const std::string& kernel) const {
  return Int(work_group_limit(create<cl::Kernel>("creating a kernel", program, kernel.c_str()),
                              device_))
      .value;
}

std::int64_t Compiler::count_miss(std::string_view what) {
  const std::string key = identity_ + std::string(what);
  const std::optional<DiskCache::Fields> fields = disk_.load(key);
  const std::int64_t count =
      1 + (fields && !fields->empty() ? std::strtoll(fields->front().c_str(), nullptr, 10) : 0);
  disk_.store(key, {std::to_string(count)});
  return disk_.enabled() ? count : ++misses_;
}

std::int64_t Compiler::programs_in_process() {
  return programs_made;
}

void Compiler::make_machine_code(const cl::Program& program, const KernelCall& call) const {
  const char* const doing = "building a kernel";
  auto kernel = create<cl::Kernel>(doing, program, call.name.c_str());
  for (cl_uint k = 0; k < call.parameter_bytes.size(); ++k) {
    const std::vector<std::byte> zeros(call.parameter_bytes[k]);
    check(kernel.setArg(k, zeros.size(), zeros.data()), doing);
  }
  const auto queue =
      create<cl::CommandQueue>(doing, context_, device_, cl_command_queue_properties{});
  check(queue.enqueueNDRangeKernel(kernel, cl::NullRange, {1, 1}, {1, 1}), doing);
  check(queue.finish(), doing);
}

Binary Compiler::build_user(const Title& title, const std::string& source,
                            const std::string& options) {
  enter_compiler();
  const Blocking blocking;
  const std::string all_options = options + " -cl-kernel-arg-info";
  const auto variant = [&](const std::string& text, const std::string& with) {
    return try_compile("probing a kernel's parameter types", text, with);
  };
  const auto rebuild = [&](const std::string& appendix) {
    return variant(source + appendix, options);
  };
  const auto from_source = [&](bool is_known) {
    const ProgressLine progress(1);
    if (is_known) return compile(title.what, source, all_options);
    const std::optional<std::string> padded = with_spare_parameters(source);
    const cl::Program described = padded ? variant(*padded, all_options) : cl::Program();
    const bool is_apart = described() != nullptr;
    Binary built = compile(title.what, source, is_apart ? options : all_options);
    built.signatures = read_signatures(is_apart ? described : built.program, queue_, rebuild);
    for (auto& [name, parameters] : built.signatures)
      std::erase_if(parameters, [](const Parameter& p) { return p.name == spare_parameter; });
    return built;
  };
  if (may_include(source, options)) {
    const os::SignalShield shield(os::SignalShield::During::Build);
    dump_source(title, source, options);
    const HostActivity activity(timeline_, title.name, "from source");
    Binary built = from_source(false);
    ++compiles_;
    return built;
  }
  return user_programs_.get(options + '\0' + source, [&] {
    const os::SignalShield shield(os::SignalShield::During::Build);
    return load_or(title, source, all_options, from_source);
  });
}

void Compiler::report(Stats& stats) const {
  stats.compiles = compiles_;
  stats.cache_loads = cache_loads_;
}

Binary Compiler::compile(std::string_view what, const std::string& source,
                         const std::string& options) {
  if (source.find('\0') != std::string::npos) {
    throw BuildError(
        fmt::format("{} does not build", what),
        "it has a null byte, so it is not text, or is UTF-16 without a byte-order mark");
  }
  // The newline keeps an empty source from being taken for a missing one.
  const auto program = create<cl::Program>("creating a program", context_, source + '\n', false);
  const cl_int status = program.build({device_}, options.c_str());
  const std::string log = trimmed(
      core::valid_utf8(corrected_log(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_), source)));
  if (status == CL_INVALID_BUILD_OPTIONS) {
    throw BuildError(fmt::format("{}: the compiler refuses the options '{}' ({})", what, options,
                                 status_name(status)),
                     log);
  }
  if (status != CL_SUCCESS) {
    throw BuildError(fmt::format("{} does not build ({})", what, status_name(status)), log);
  }
  return {program, log, {}};
}

cl::Program Compiler::try_compile(const char* doing, const std::string& source,
                                  const std::string& options) const {
  const auto program =
      create<cl::Program>("creating a program", context_, no_warnings + source, false);
  const cl_int status = program.build({device_}, options.c_str());
  if (status != CL_BUILD_PROGRAM_FAILURE) check(status, doing);
  return status == CL_SUCCESS ? program : cl::Program();
}

Binary Compiler::compile_generated(const GeneratedSource& source) {
  if (const auto text = declares_builtins_ ? with_prototypes(source.text) : std::nullopt) {
    const cl::Program program =
        try_compile("building a kernel", *text, source.options + skip_builtins_header);
    // A version of PoCL that refuses the prototypes still gets the ordinary build.
    if (program() != nullptr) return {program, "", {}};
  }
  return compile(source.title.what, no_warnings + source.text, source.options);
}

cl::Program Compiler::load(const std::string& binary, const std::string& options) const {
  cl_int status = CL_SUCCESS;
  const cl::Program program(
      context_, {device_}, cl::Program::Binaries{{binary.begin(), binary.end()}}, nullptr, &status);
  if (status == CL_SUCCESS) status = program.build({device_}, options.c_str());
  return status == CL_SUCCESS ? program : cl::Program();
}

std::string Compiler::binary_of(const cl::Program& program) const {
  // An adopted context may have several devices, and the program has a binary for each.
  const std::vector<cl::Device> devices = program.getInfo<CL_PROGRAM_DEVICES>();
  const cl::Program::Binaries binaries = program.getInfo<CL_PROGRAM_BINARIES>();
  for (std::size_t k = 0; k < std::min(devices.size(), binaries.size()); ++k) {
    if (devices[k]() == device_()) return {binaries[k].begin(), binaries[k].end()};
  }
  return {};
}

} // namespace claret::runtime
