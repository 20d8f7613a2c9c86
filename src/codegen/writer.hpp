// Builds indented source text.
#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>

namespace claret::codegen {

class Writer {
public:
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_.append(2 * depth_, ' ').append(fmt::format(format, std::forward<Args>(args)...)) += '\n';
  }

  /// Writes a line and the brace that opens its block.
  template <class... Args>
  void open(fmt::format_string<Args...> format, Args&&... args) {
    line("{} {{", fmt::format(format, std::forward<Args>(args)...));
    ++depth_;
  }

  void otherwise() {
    --depth_;
    open("}} else");
  }

  void close(std::size_t blocks = 1) {
    for (; blocks > 0; --blocks) {
      --depth_;
      line("}}");
    }
  }

  /// Closes one block, with more after its brace.
  void close(std::string_view rest) {
    --depth_;
    line("}}{}", rest);
  }

  const std::string& text() const { return text_; }

private:
  std::string text_;
  std::size_t depth_ = 0;
};

} // namespace claret::codegen
