#include "interop/json.hpp"

#include <claret/device.hpp>

#include <nlohmann/json.hpp>

#include <array>
#include <set>

namespace claret {
namespace {

using Json = nlohmann::ordered_json;

/// Names of devices and files may hold any bytes.
std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace

std::string to_json(const DeviceInfo& info) {
  return dump({
      {"name", info.name},
      {"vendor", info.vendor},
      {"platform", info.platform},
      {"version", info.version},
      {"driver_version", info.driver_version},
      {"type", std::array{"cpu", "gpu", "accelerator"}[static_cast<std::size_t>(info.type)]},
      {"unified_memory", info.unified_memory},
      {"doubles", info.doubles},
      {"exact_division", info.exact_division},
      {"compute_units", info.compute_units},
      {"memory_bytes", info.memory_bytes},
      {"max_buffer_bytes", info.max_buffer_bytes},
      {"local_memory_bytes", info.local_memory_bytes},
      {"max_work_group_size", info.max_work_group_size},
      {"max_argument_bytes", info.max_argument_bytes},
      {"compute_capability", info.compute_capability},
  });
}

// A queue is shown as a process, and its commands and the host's work for it as two threads of
// that.
std::string interop::trace_of(const runtime::Timings& timings) {
  // Events are dumped one by one, since a tree of a million would take a gigabyte.
  std::string events;
  const auto add = [&](const Json& event) {
    events.append(events.empty() ? "\n" : ",\n").append(dump(event));
  };
  const auto label = [&](const char* what, int queue, int thread, std::string_view name) {
    add({{"ph", "M"}, {"name", what}, {"pid", queue}, {"tid", thread}, {"args", {{"name", name}}}});
  };
  using Microseconds = std::chrono::duration<double, std::micro>;

  std::set<int> queues;
  for (const runtime::Span& span : timings.spans) {
    const ProfileEntry& entry = timings.entries[span.entry];
    const int commands = 2 * span.queue;
    if (queues.insert(span.queue).second) {
      label("process_name", span.queue, commands, entry.device);
      label("thread_name", span.queue, commands, "commands");
      label("thread_name", span.queue, commands + 1, "host");
    }
    // A command without times is an instant, at which it was enqueued.
    Json event{{"ph", entry.is_timed ? "X" : "i"},
               {"cat", runtime::name_of(entry.kind)},
               {"name", entry.name},
               {"pid", span.queue},
               {"tid", commands + (runtime::is_on_device(entry.kind) ? 0 : 1)},
               {"ts", Microseconds(std::max(span.start, {})).count()},
               {"args", {{"ops", entry.ops}, {"reason", entry.reason}, {"bytes", span.bytes}}}};
    if (entry.is_timed) {
      event["dur"] = Microseconds(span.time).count();
    } else {
      event["args"]["time"] = "none, since the queue has no profiling";
    }
    add(event);
  }
  return R"({"displayTimeUnit": "ms", "traceEvents": [)" + events + "\n]}\n";
}

} // namespace claret
