#include "runtime/compiler.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "core/tokens.hpp"
#include "os/signals.hpp"
#include "runtime/blocking.hpp"
#include "runtime/loop_guard.hpp"
#include "runtime/process.hpp"
#include "runtime/prototypes.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <future>
#include <thread>

namespace claret::runtime {
namespace {

/// Programs are kept alive by their users too; this only spares a rebuild of a dropped one.
constexpr std::size_t user_programs_kept = 64;

/// Changes whenever the fields of a disk cache entry do.
constexpr int entry_format = 1;
enum Field : std::uint8_t { BinaryField, LogField, SignaturesField, FieldCount };

/// Stands in for the option -w, which NVIDIA's compiler remembers for all later programs.
constexpr const char* no_warnings = "#pragma clang diagnostic ignored \"-Weverything\"\n";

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
      user_programs_(user_programs_kept) {}

template <class Compile>
Binary Compiler::load_or(const Title& title, const std::string& source, const std::string& options,
                         const Compile& compile) {
  dump_source(title, source, options);
  HostActivity activity(timeline_, title.name, "from source");
  const std::string key = identity_ + options + '\0' + source;
  if (const auto fields = disk_.load(key); fields && fields->size() == FieldCount) {
    if (const cl::Program program = load((*fields)[BinaryField], options); program() != nullptr) {
      ++cache_loads_;
      activity.ops = "from the disk cache";
      return {program, (*fields)[LogField], deserialize((*fields)[SignaturesField])};
    }
  }
  Binary built = compile();
  if (const std::string binary = disk_.enabled() ? binary_of(built.program) : ""; !binary.empty()) {
    disk_.store(key, {binary, built.log, serialize(built.signatures)});
  }
  return built;
}

std::vector<cl::Program> Compiler::build_generated(const std::vector<GeneratedSource>& sources) {
  enter_compiler();
  const Blocking blocking;
  const os::SignalShield shield(os::SignalShield::During::Build); // the helpers inherit it
  std::vector<cl::Program> programs(sources.size());
  std::atomic<std::size_t> next = 0;
  const auto build_some = [&] {
    for (std::size_t k = next++; k < sources.size(); k = next++) {
      GeneratedSource source = sources[k];
      if (guards_loops_) source.text = with_loop_guards(source.text);
      if (hides_widenings_) source.text = with_hidden_widenings(source.text);
      const auto from_source = [&] { return compile_generated(source); };
      programs[k] = load_or(source.title, source.text, source.options, from_source).program;
    }
  };
  // Oclgrind's builds share one LLVM context, so it crashes if two run at once.
  const bool is_thread_safe = !query<CL_DEVICE_NAME>(device_).starts_with("Oclgrind");
  const std::size_t threads =
      is_thread_safe ? std::min<std::size_t>(sources.size(), std::thread::hardware_concurrency())
                     : 1;
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) helpers.push_back(std::async(build_some));
  build_some();
  for (std::future<void>& helper : helpers) helper.get();
  return programs;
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
  const auto from_source = [&] {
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
    return from_source();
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
  ++compiles_;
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
    if (program() != nullptr) {
      ++compiles_;
      return {program, "", {}};
    }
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
