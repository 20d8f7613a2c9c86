// Tells a user who waits for builds that the program has not hung.
#pragma once

#include <atomic>
#include <chrono>
#include <future>
#include <string>

namespace claret::runtime {

/// A scope in which a call waits for some builds. Once it has waited a second, it keeps one line up
/// to date on the standard error, if that is a terminal or a notebook. The line goes when it ends.
/// Waits that follow each other closely count as one.
class ProgressLine {
public:
  explicit ProgressLine(std::size_t builds);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// Any thread may call it.
  void count_build() { ++done_; }

private:
  void show_until(const std::future<void>& end, std::chrono::steady_clock::time_point start,
                  std::size_t earlier) const;

  std::size_t builds_;
  std::atomic<std::size_t> done_ = 0;
  std::promise<void> end_;
  std::future<void> writer_;
};

} // namespace claret::runtime
