#include "interop/source.hpp"

#include "codegen/complex_api.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "core/tokens.hpp"

#include <algorithm>
#include <iomanip>
#include <map>
#include <sstream>

namespace claret::interop {
namespace {

namespace fs = std::filesystem;

/// Headers that include each other many times over could grow without end.
constexpr std::size_t max_source_bytes = std::size_t{64} << 20;

std::string line_marker(std::ptrdiff_t line, const fs::path& path) {
  std::string label = os::to_utf8(path);
  std::ranges::replace_if(
      label, [](char c) { return c == '"' || c == '\\' || c == '\n' || c == '\r'; }, '_');
  return fmt::format("#line {} \"{}\"\n", line, core::valid_utf8(label));
}

/// The text with "#pragma once", which means nothing away from its file, as a guard.
std::string guarded(std::string text, std::size_t number) {
  const std::vector<core::Token> tokens = core::tokenize(text);
  for (std::size_t k = 0; k + 2 < tokens.size(); ++k) {
    if (!tokens[k].starts_directive || tokens[k + 1] != "pragma" || tokens[k + 2] != "once")
      continue;
    text.erase(static_cast<std::size_t>(tokens[k].text.data() - text.data()),
               static_cast<std::size_t>(tokens[k + 2].text.data() - tokens[k].text.data()) +
                   tokens[k + 2].text.size());
    return fmt::format("#ifndef CLARET_ONCE_{0}\n#define CLARET_ONCE_{0}\n{1}\n#endif", number,
                       text);
  }
  return text;
}

class Reader {
public:
  explicit Reader(const std::vector<fs::path>& folders) : folders_(folders) {}

  struct File {
    std::string text;
    /// Whether it, or any file that it includes, needs more than a driver would do.
    bool special = false;
  };

  File read(const fs::path& path) {
    const std::string bytes = core::read_file("Program::from_file", path);
    const std::string source = core::compilable_source(bytes);
    File file{line_marker(1, path), source != bytes};
    const char* copied = source.data();
    for (const core::Include& include : core::find_includes(source)) {
      file.special = file.special || include.file == core::complex_header;
      const fs::path header = find(include.file, path);
      if (header.empty()) continue;
      const File& inner = header_at(header);
      file.text.append(copied, include.directive.data());
      copied = include.directive.data() + include.directive.size();
      if (inner.special) {
        file.text +=
            inner.text + '\n' + line_marker(1 + std::count(source.data(), copied, '\n'), path);
      } else {
        file.text += fmt::format("#include \"{}\"", os::to_utf8(header));
      }
      file.special = file.special || inner.special;
      if (file.text.size() > max_source_bytes)
        core::fail<FileError>("Program::from_file: '{}': its headers are too large",
                              os::to_utf8(path));
    }
    file.text.append(copied, source.data() + source.size());
    return file;
  }

private:
  /// Empty if there is no such file, which the driver may yet find, or report.
  fs::path find(std::string_view name, const fs::path& includer) const {
    std::vector<fs::path> folders{fs::absolute(includer).parent_path()};
    folders.insert(folders.end(), folders_.begin(), folders_.end());
    for (const fs::path& folder : folders) {
      std::error_code error;
      fs::path path = fs::canonical(folder / os::path_from_utf8(name), error);
      if (!error && fs::is_regular_file(path, error) &&
          os::to_utf8(path).find('"') == std::string::npos)
        return path;
    }
    return {};
  }

  const File& header_at(const fs::path& path) {
    const auto [place, is_new] = headers_.try_emplace(path);
    if (is_new) {
      const std::size_t number = headers_.size();
      place->second = read(path);
      place->second.text = guarded(std::move(place->second.text), number);
    }
    return place->second;
  }

  const std::vector<fs::path>& folders_;
  /// One that is still being read counts as plain, which ends a cycle.
  std::map<fs::path, File> headers_;
};

} // namespace

BuildOptions::BuildOptions(const std::string& options, const fs::path& first_folder) {
  if (!first_folder.empty()) add_folder(first_folder);
  std::istringstream words(options);
  while (!(words >> std::ws).eof()) {
    std::string word;
    if (options.compare(static_cast<std::size_t>(words.tellg()), 2, "-I") == 0) {
      words.ignore(2) >> std::quoted(word);
      add_folder(os::path_from_utf8(word));
    } else {
      words >> word;
      text_ += (text_.empty() ? "" : " ") + word;
    }
    if (!words) break;
  }
}

void BuildOptions::add_folder(const fs::path& folder) {
  folders_.push_back(folder);
  text_ += (text_.empty() ? "-I " : " -I ") + names_.emplace_back(folder).text();
}

std::string read_source(const fs::path& path, const BuildOptions& options) {
  return Reader(options.folders()).read(path).text;
}

std::string with_own_headers(std::string source, const codegen::Target& target) {
  return core::drop_complex_include(source) ? codegen::complex_header(target) + "#line 1\n" + source
                                            : source;
}

} // namespace claret::interop
