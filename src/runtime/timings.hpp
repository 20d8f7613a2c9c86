// What a Profile has recorded.
#pragma once

#include "runtime/timeline.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <tuple>

namespace claret::runtime {

struct Record {
  Activity activity;
  std::string device;
  int queue;
  /// When the command was enqueued; or if there is none, when the work on the host began.
  Clock::time_point at;
  cl::Event command;
  cl::Event after;
  bool is_timed;
};

/// One call, on the host's clock, from the profile's start.
struct Span {
  std::size_t entry;
  int queue;
  std::chrono::nanoseconds start;
  std::chrono::nanoseconds time;
  std::int64_t bytes;
};

struct Timings {
  /// Later calls count only in the entries, which bounds a long profile's memory.
  static constexpr std::size_t max_spans = std::size_t{1} << 20;

  std::vector<ProfileEntry> entries;
  std::vector<Span> spans;
};

} // namespace claret::runtime

namespace claret::detail {

/// Thread-safe.
struct ProfileState {
  void add(const runtime::Record& record);
  /// Waits for the commands recorded so far.
  runtime::Timings read();

private:
  struct Unfinished {
    runtime::Span span;
    cl::Event command;
    cl::Event after;
  };

  void count(const runtime::Span& span);
  /// Counts the commands that have ended, and lets go of their events.
  void harvest();

  std::mutex mutex_;
  runtime::Clock::time_point start_ = runtime::Clock::now();
  runtime::Timings timings_;
  std::map<std::tuple<std::string, std::string, std::string, std::size_t, bool>, std::size_t>
      entry_of_;
  /// By queue: its commands in order, and what turns its device's clock into the profile's.
  std::map<int, std::deque<Unfinished>> unfinished_;
  std::map<int, std::chrono::nanoseconds> offsets_;
};

} // namespace claret::detail
