#include "runtime/timings.hpp"

#include "runtime/wait.hpp"

#include <optional>

namespace claret::detail {
namespace {

using std::chrono::nanoseconds;

/// None on a queue without profiling, and for a command that failed.
std::optional<nanoseconds> stamp(const cl::Event& event, cl_profiling_info stage) {
  cl_ulong time = 0;
  return event.getProfilingInfo(stage, &time) == CL_SUCCESS ? std::optional(nanoseconds(time))
                                                            : std::nullopt;
}

} // namespace

void ProfileState::add(const runtime::Record& record) {
  const runtime::Activity& activity = record.activity;
  const std::lock_guard lock(mutex_);
  const auto [place, is_new] = entry_of_.try_emplace(
      {record.device, activity.name, activity.ops, activity.identity, record.is_timed},
      timings_.entries.size());
  if (is_new) {
    timings_.entries.push_back({.kind = activity.kind,
                                .device = record.device,
                                .name = activity.name,
                                .ops = activity.ops,
                                .reason = std::string(activity.reason),
                                .is_timed = record.is_timed});
  }
  runtime::Span span{
      place->second, record.queue, std::max(record.at, start_) - start_, {}, activity.bytes};
  if (record.command() == nullptr) {
    span.time = runtime::Clock::now() - start_ - span.start;
    return count(span);
  }
  unfinished_[record.queue].push_back({span, record.command, record.after});
  harvest();
}

runtime::Timings ProfileState::read() {
  std::vector<cl::Event> last;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [queue, commands] : unfinished_) last.push_back(commands.back().command);
  }
  for (const cl::Event& event : last) {
    if (!runtime::wait_unless_interrupted(event)) runtime::throw_interrupted();
  }
  const std::lock_guard lock(mutex_);
  harvest();
  return timings_;
}

void ProfileState::count(const runtime::Span& span) {
  ProfileEntry& entry = timings_.entries[span.entry];
  ++entry.calls;
  entry.time += span.time;
  entry.bytes += static_cast<std::size_t>(span.bytes);
  if (timings_.spans.size() < runtime::Timings::max_spans) timings_.spans.push_back(span);
}

void ProfileState::harvest() {
  for (auto& [queue, commands] : unfinished_) {
    while (!commands.empty() &&
           commands.front().command.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE) {
      auto& [span, command, after] = commands.front();
      const auto queued = stamp(command, CL_PROFILING_COMMAND_QUEUED);
      const auto ended = stamp(command, CL_PROFILING_COMMAND_END);
      const auto started = after() != nullptr ? stamp(after, CL_PROFILING_COMMAND_END)
                                              : stamp(command, CL_PROFILING_COMMAND_START);
      if (timings_.entries[span.entry].is_timed && queued && started && ended) {
        // One offset for all of a queue's commands, so that they cannot seem to overlap.
        span.start = *started + offsets_.try_emplace(queue, span.start - *queued).first->second;
        span.time = std::max(*ended - *started, nanoseconds());
      }
      count(span);
      commands.pop_front();
    }
  }
  std::erase_if(unfinished_, [](const auto& entry) { return entry.second.empty(); });
}

} // namespace claret::detail
