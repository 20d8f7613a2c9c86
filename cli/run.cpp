#include "commands.hpp"
#include "values.hpp"

#include "os/files.hpp"
#include "os/terminal.hpp"

#include <fmt/ostream.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <sstream>

namespace cli {
namespace {

namespace cr = claret;
using Space = cr::Parameter::Space;
using Named = std::map<std::string, std::string>;

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw cr::ValueError(fmt::format(format, std::forward<Args>(args)...));
}

/// Calls `action`, and says in its errors what it was working on.
template <class Action>
auto about(std::string_view subject, const Action& action) {
  try {
    return action();
  } catch (const cr::Error& error) {
    refuse("{}: {}", subject, error.what());
  }
}

std::string signature_of(const cr::Kernel& kernel) {
  std::vector<std::string> declarations;
  for (const cr::Parameter& parameter : kernel.parameters())
    declarations.push_back(parameter.declaration());
  return fmt::format("{}({})", kernel.name(), fmt::join(declarations, ", "));
}

bool is_array(const cr::Parameter& parameter) {
  return parameter.space == Space::Global || parameter.space == Space::Constant;
}

cr::Program build(const RunRequest& request) {
  std::string options;
  for (const std::string& define : request.defines) {
    if (define.find_first_of(" \t\n") != std::string::npos)
      refuse("-D '{}': drivers take no spaces there", define);
    options += fmt::format("-D {} ", define);
  }
  for (const std::string& folder : request.folders) {
    if (!std::filesystem::is_directory(folder)) refuse("-I '{}': there is no such folder", folder);
    options += "-I " + (std::ostringstream() << std::filesystem::absolute(folder)).str() +
               ' '; // in quotes
  }
  if (const cr::CacheInfo cache = cr::cache_info(); !cache.problem.empty() && !request.quiet) {
    fmt::print(stderr, "claret: the kernel cache '{}' is not used, since {}\n",
               cr::os::to_utf8(cache.folder), cache.problem);
  }
  try {
    // PoCL's compiler counts its errors on the standard error, beside the log.
    const cr::os::QuietErrors quiet;
    return cr::Program::from_file(request.file, options);
  } catch (const cr::Error& error) {
    const std::string_view message = error.what(); // without the name of the C++ function
    refuse("{}", message.substr(message.starts_with("Program") ? message.find(' ') + 1 : 0));
  }
}

/// NAME=VALUE words, each of which must name a parameter once.
Named by_name(const std::vector<std::string>& words, const cr::Kernel& kernel) {
  Named named;
  for (const std::string& word : words) {
    const std::size_t gap = word.find('=');
    if (gap == std::string::npos || gap + 1 == word.size())
      refuse("'{}' should be NAME=VALUE", word);
    const std::string name = word.substr(0, gap);
    if (std::ranges::count(kernel.parameters(), name, &cr::Parameter::name) == 0)
      refuse("'{}' is no parameter of {}", name, signature_of(kernel));
    if (!named.emplace(name, word.substr(gap + 1)).second) refuse("'{}' is given twice", name);
  }
  return named;
}

/// A kernel with its arguments, which can be launched again and again from the same start.
class Job {
public:
  Job(cr::Kernel kernel, const Named& given) : kernel_(std::move(kernel)) {
    for (const cr::Parameter& parameter : kernel_.parameters()) {
      const auto text = given.find(parameter.name);
      if (text == given.end())
        refuse("'{}' is missing, for {}", parameter.name, signature_of(kernel_));
      about(fmt::format("argument '{}'", parameter.name), [&] {
        if (parameter.space == Space::Image) {
          const cr::Image image = parse_image(parameter, text->second);
          if (!parameter.is_const) outputs_.push_back({arguments_.size(), {}, {}, image});
          arguments_.emplace_back(image);
          return;
        }
        if (!is_array(parameter)) return arguments_.push_back(parse_value(parameter, text->second));
        const cr::Array array = parse_array(text->second).copy();
        cr::eval(array);
        if (!parameter.is_const) outputs_.push_back({arguments_.size(), array, {}});
        arguments_.emplace_back(array);
      });
    }
  }

  /// Returns the kernel's time on the device, in milliseconds.
  double launch(const cr::NDRange& range) {
    for (Output& output : outputs_) {
      if (!output.image) arguments_[output.index] = output.result = output.start.copy();
    }
    return std::chrono::duration<double, std::milli>(kernel_.launch(range, arguments_).duration())
        .count();
  }

  void deliver(const Named& saves, bool quiet) const {
    for (const Output& output : outputs_) {
      const std::string& name = kernel_.parameters()[output.index].name;
      const cr::Array result = output.image ? output.image->to_array() : output.result;
      const std::string title =
          fmt::format("{}: {} {}", name, result.dtype().name(), fmt::streamed(result.shape()));
      if (const auto file = saves.find(name); file != saves.end()) {
        cr::save(file->second, result);
        if (!quiet) fmt::print("{}, saved in {}\n", title, file->second);
      } else if (!quiet) {
        fmt::print("{}\n{}\n", title, cr::to_string(result));
      }
    }
  }

private:
  struct Output {
    std::size_t index;
    cr::Array start;
    cr::Array result;
    /// It stands in place of those two, since a kernel cannot read an image that it writes.
    std::optional<cr::Image> image{};
  };

  cr::Kernel kernel_;
  std::vector<cr::KernelArgument> arguments_;
  std::vector<Output> outputs_;
};

cr::NDRange range_of(const RunRequest& request) {
  if (request.task) return {.global = 1, .local = 1};
  if (request.global.empty())
    refuse("give the work-items with --global SIZE, or --task for a single one");
  return {about("--global", [&] { return parse_dims(request.global); }),
          about("--local", [&] { return parse_dims(request.local); }),
          about("--offset", [&] { return parse_dims(request.offset); })};
}

void time_launches(Job& job, const cr::NDRange& range, int count) {
  std::vector<double> times(static_cast<std::size_t>(count));
  std::ranges::generate(times, [&] { return job.launch(range); });
  std::ranges::sort(times);
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  fmt::print("median of {} runs: {:.4f} ms (from {:.4f} to {:.4f}) on {}\n", count, median,
             times.front(), times.back(), cr::default_queue().device().name());
}

} // namespace

void run(const RunRequest& request) {
  std::vector<std::string> words = request.arguments;
  std::string name = request.kernel;
  if (name.empty() && !words.empty() && words[0].find('=') == std::string::npos) {
    name = words[0];
    words.erase(words.begin());
  }
  // On a CPU, a kernel and its compiler run in this process, and their faults are its own.
  cr::os::exit_on_crash(
      "claret: the kernel crashed the driver; it may index past an array's end, or recurse\n");
  const cr::Program program = build(request);
  if (!program.build_log().empty() && !request.quiet)
    fmt::print(stderr, "{}\n", program.build_log());
  const std::vector<std::string> names = program.kernel_names();
  if (names.empty()) refuse("'{}' has no kernels", request.file);

  if (words.empty() && request.global.empty() && !request.task && request.saves.empty() &&
      request.repeat == 0) {
    for (const std::string& shown : name.empty() ? names : std::vector{name}) {
      fmt::print("{}\n", signature_of(program.kernel(shown)));
    }
    return;
  }
  if (name.empty() && names.size() > 1)
    refuse("name one of the file's kernels: {}", fmt::join(names, ", "));
  const cr::Kernel kernel = program.kernel(name.empty() ? names[0] : name);
  const Named saves = about("--save", [&] { return by_name(request.saves, kernel); });
  for (const cr::Parameter& parameter : kernel.parameters()) {
    const bool has_items = is_array(parameter) || parameter.space == Space::Image;
    if (saves.contains(parameter.name) && (!has_items || parameter.is_const))
      refuse("--save: the kernel cannot write to '{}'", parameter.declaration());
  }

  const cr::NDRange range = range_of(request);
  Job job(kernel, by_name(words, kernel));
  job.launch(range);
  job.deliver(saves, request.quiet);
  if (request.repeat > 0) time_launches(job, range, request.repeat);
}

} // namespace cli
