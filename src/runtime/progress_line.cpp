#include "runtime/progress_line.hpp"

#include "os/terminal.hpp"
#include "runtime/blocking.hpp"

#include <fmt/format.h>

#include <cstdio>

namespace claret::runtime {
namespace {

using namespace std::chrono_literals;
using Moment = std::chrono::steady_clock::time_point;

constexpr auto patience = 1s;
constexpr auto redraw_period = 250ms;
/// A user cannot tell two waits apart that are closer than this.
constexpr auto least_pause = 100ms;

/// This thread's latest run of waits.
thread_local struct {
  Moment start;
  Moment end;
  std::size_t builds = 0;
} waits;

void write_over_line(const std::string& text) {
  std::fprintf(stderr, "\r%s\r", text.c_str());
  std::fflush(stderr);
}

} // namespace

ProgressLine::ProgressLine(std::size_t builds) : builds_(builds) {
  if (!os::errors_go_to_terminal() && !is_in_notebook()) return;
  const Moment now = std::chrono::steady_clock::now();
  if (now - waits.end > least_pause) waits = {now, now};
  writer_ =
      std::async(&ProgressLine::show_until, this, end_.get_future(), waits.start, waits.builds);
}

ProgressLine::~ProgressLine() {
  end_.set_value();
  waits.end = std::chrono::steady_clock::now();
  waits.builds += builds_;
}

void ProgressLine::show_until(const std::future<void>& end, Moment start,
                              std::size_t earlier) const {
  std::string line;
  for (Moment next = start + patience; end.wait_until(next) == std::future_status::timeout;) {
    const Moment now = std::chrono::steady_clock::now();
    line =
        fmt::format("claret: building kernel {} of {}, {} s",
                    earlier + std::min(done_ + 1, builds_), earlier + builds_, (now - start) / 1s);
    write_over_line(line);
    next = now + redraw_period;
  }
  if (!line.empty()) write_over_line(std::string(line.size(), ' '));
}

} // namespace claret::runtime
