#include "interop/profile.hpp"

#include "core/error.hpp"
#include "core/files.hpp"
#include "interop/json.hpp"
#include "ops/logger.hpp"
#include "os/process.hpp"
#include "runtime/process.hpp"
#include "runtime/stream.hpp"
#include "runtime/timings.hpp"

#include <claret/interpreter.hpp>

#include <algorithm>
#include <ostream>

namespace claret {
namespace {

double microseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

std::string with_unit(std::size_t bytes) {
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 999.95 && unit < 5; ++unit) amount /= 1000;
  return unit == 0 ? fmt::format("{} B", bytes) : fmt::format("{:.1f} {}B", amount, " kMGTP"[unit]);
}

/// The profile that CLARET_TRACE asks for.
class WholeRun {
public:
  explicit WholeRun(std::string path) {
    if (const std::size_t at = path.find("%p"); at != std::string::npos)
      path.replace(at, 2, std::to_string(os::process_id()));
    path_ = std::filesystem::absolute(os::path_from_utf8(path));
    const core::Caller caller("CLARET_TRACE");
    profile_.write_trace(path_); // a bad path must not be found only after the run
  }

private:
  void finish() noexcept {
    try {
      profile_.stop();
      fmt::print(stderr, "{}", profile_.table());
      profile_.write_trace(path_);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "claret: CLARET_TRACE: %s\n", error.what());
    }
  }

  std::filesystem::path path_;
  Profile profile_;
  runtime::DrainAtExit at_exit_{[this] { finish(); }};
};

} // namespace

void interop::follow_trace_variable() {
  [[maybe_unused]] static const WholeRun* const run = []() -> const WholeRun* {
    const std::string path = os::to_utf8(os::path_from_environment("CLARET_TRACE"));
    return path.empty() ? nullptr : new WholeRun(path);
  }();
}

Profile::Profile() : state_(runtime::make_guarded<detail::ProfileState>()) {
  ops::cannot_replay("Profile", "cannot time itself; do that outside it");
  runtime::subscribe(state_);
}

Profile::~Profile() {
  if (runtime::may_release()) stop();
}

void Profile::stop() {
  runtime::unsubscribe(state_);
}

std::vector<ProfileEntry> Profile::entries() const {
  runtime::enter_driver();
  std::vector<ProfileEntry> list = state_->read().entries;
  std::erase_if(list, [](const ProfileEntry& entry) { return entry.calls == 0; });
  std::ranges::stable_sort(list, {}, [](const ProfileEntry& entry) {
    return std::tuple(entry.device, entry.kind, -entry.time);
  });
  return list;
}

std::string Profile::table() const {
  const std::vector<ProfileEntry> list = entries();
  if (list.empty()) return "Nothing was launched, transferred or built.\n";
  std::size_t width = std::string_view("transfer").size();
  for (const ProfileEntry& entry : list) width = std::max(width, entry.name.size());
  std::string text;
  const auto row = [&](const auto&... cells) {
    text += fmt::format("{1:<{0}} {2:>7} {3:>11} {4:>10} {5:>8}  {6}", width, cells...);
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  };
  const ProfileEntry* previous = nullptr;
  for (const ProfileEntry& entry : list) {
    const bool new_device = previous == nullptr || previous->device != entry.device;
    const bool moves = runtime::is_on_device(entry.kind);
    if (new_device) text += fmt::format("{}{}\n", text.empty() ? "" : "\n", entry.device);
    if (new_device || previous->kind != entry.kind) {
      text += '\n';
      row(runtime::name_of(entry.kind), "calls", moves ? "device ms" : "host ms",
          moves ? "bytes" : "", moves ? "GB/s" : "",
          entry.kind == ProfileEntry::Kind::Kernel ? "ops" : "");
    }
    const double time = microseconds(entry.time);
    row(entry.name, entry.calls, entry.is_timed ? fmt::format("{:.3f}", time / 1000) : "no times",
        moves ? with_unit(entry.bytes) : "",
        moves && time > 0 ? fmt::format("{:.1f}", static_cast<double>(entry.bytes) / time / 1000)
                          : "",
        entry.ops);
    previous = &entry;
  }
  if (!std::ranges::all_of(list, &ProfileEntry::is_timed))
    text += "\nTimes need a queue with CL_QUEUE_PROFILING_ENABLE, and a driver with a timer.\n";
  return text;
}

void Profile::write_trace(const std::filesystem::path& path) const {
  runtime::enter_driver();
  core::replace_file("write_trace", path, {interop::trace_of(state_->read())},
                     core::FileKind::Report);
}

void note_host_work(const std::string& name, std::chrono::nanoseconds time) {
  if (!runtime::profiling()) return;
  const Queue queue = default_queue();
  detail::Access::state(queue)->real().stream().timeline().record({ProfileEntry::Kind::Host, name},
                                                                  runtime::Clock::now() - time);
}

std::ostream& operator<<(std::ostream& out, const Profile& profile) {
  return out << profile.table();
}

} // namespace claret
