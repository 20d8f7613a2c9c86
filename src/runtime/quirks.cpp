#include "runtime/quirks.hpp"

#include "core/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace claret::runtime {
namespace {

using core::Token;

constexpr std::string_view unnamed = "<kernel>";

/// A line that a compiler writes for every kernel, and that says nothing about the user's code.
bool is_chatter(std::string_view line) {
  constexpr std::string_view intels[] = {"Compilation started",
                                         "Compilation done",
                                         "Linking started",
                                         "Linking done",
                                         "Device build started",
                                         "Device build done",
                                         "Options used by backend compiler:",
                                         "Kernel \"",
                                         "remark: <unknown>:0:0:",
                                         "Done."};
  return line.find("is a kernel, so overriding noinline") != std::string_view::npos ||
         std::ranges::any_of(intels,
                             [&](std::string_view start) { return line.starts_with(start); });
}

/// "file:line" for a line of the source as it stands.
std::string place_of(std::int64_t line, std::string_view source) {
  const std::vector<Token> tokens = core::tokenize(source);
  std::string_view file = unnamed;
  std::int64_t shift = 0;
  std::int64_t current = 1;
  const char* counted = source.data();
  for (std::size_t k = 0; k + 2 < tokens.size(); ++k) {
    if (!tokens[k].starts_directive || tokens[k + 1] != "line") continue;
    current +=
        std::count(std::exchange(counted, tokens[k].text.data()), tokens[k].text.data(), '\n');
    if (current >= line) break;
    int next = 0;
    const std::string_view number = tokens[k + 2].text;
    std::from_chars(number.data(), number.data() + number.size(), next);
    shift = next - (current + 1);
    if (k + 3 == tokens.size() || !tokens[k + 3].in_directive) continue;
    if (const std::string_view name = tokens[k + 3].text; name.size() > 1 && name[0] == '"')
      file = name.substr(1, name.size() - 2);
  }
  return fmt::format("{}:{}", file, line + shift);
}

} // namespace

std::string with_idle_launches(std::string_view source) {
  std::string guarded;
  const char* copied = source.data();
  bool in_heading = false;
  for (const Token& token : core::tokenize(source)) {
    if (token == "kernel") in_heading = true;
    if (token != "{" || !std::exchange(in_heading, false)) continue;
    guarded.append(std::exchange(copied, token.text.end()), token.text.end());
    guarded += " if (get_work_dim() > 1) return;";
  }
  return guarded.append(copied, source.end());
}

std::string with_hidden_widenings(std::string_view source) {
  std::string macros;
  for (const char* type : {"long", "ulong"}) {
    // The offset along a second dimension is a zero that the compiler cannot foresee.
    for (const char* lanes : {"", "2", "3", "4", "8", "16"}) {
      macros +=
          fmt::format("#define convert_{0}{1}(x) (convert_{0}{1}(x) + ({0})get_global_offset(1))\n",
                      type, lanes);
    }
  }
  return macros.append(source);
}

std::string corrected_log(std::string_view log, std::string_view source) {
  std::string corrected;
  while (!log.empty()) {
    std::string_view message = log.substr(0, std::min(log.find('\n'), log.size() - 1) + 1);
    log.remove_prefix(message.size());
    if (is_chatter(message)) continue;
    if (message.starts_with(fmt::format("{}:", unnamed))) {
      int line = 0;
      const auto [rest, error] = std::from_chars(message.data() + unnamed.size() + 1,
                                                 message.data() + message.size(), line);
      if (error == std::errc()) {
        corrected += place_of(line, source);
        message = {rest, message.end()};
      }
    }
    corrected += message;
  }
  return corrected;
}

std::optional<std::string> with_spare_parameters(std::string_view source) {
  const std::vector<Token> tokens = core::tokenize(source);
  std::string padded;
  const char* copied = source.data();
  bool in_heading = false;
  int depth = 0;
  for (std::size_t k = 1; k + 1 < tokens.size(); ++k) {
    if (tokens[k - 1] == "kernel" || tokens[k - 1] == "__kernel") in_heading = true;
    if (tokens[k] == ")") --depth;
    if (tokens[k] != "(" || depth++ != 0 || tokens[k - 1] == "__attribute__") continue;
    const std::size_t close = k + (tokens[k + 1] == "void" ? 2 : 1);
    if (!std::exchange(in_heading, false) || close == tokens.size() || tokens[close] != ")")
      continue;
    padded.append(copied, tokens[k].text.end()).append("int ").append(spare_parameter);
    copied = tokens[close].text.data();
  }
  if (padded.empty()) return std::nullopt;
  return padded.append(copied, source.end());
}

} // namespace claret::runtime
