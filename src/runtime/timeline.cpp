#include "runtime/timeline.hpp"

#include "runtime/timings.hpp"

#include <atomic>

namespace claret::runtime {
namespace {

std::atomic<bool> any_running = false;
std::atomic<int> queues = 0;

struct Running {
  std::mutex mutex;
  std::vector<std::shared_ptr<detail::ProfileState>> profiles;
};

Running& running() {
  static auto* const instance = new Running; // never destroyed: it is used during exit
  return *instance;
}

void report(const Record& record) {
  const std::lock_guard lock(running().mutex);
  for (const auto& profile : running().profiles) profile->add(record);
}

} // namespace

bool profiling() {
  return any_running.load(std::memory_order_relaxed);
}

void subscribe(const std::shared_ptr<detail::ProfileState>& profile) {
  const std::lock_guard lock(running().mutex);
  running().profiles.push_back(profile);
  any_running = true;
}

void unsubscribe(const std::shared_ptr<detail::ProfileState>& profile) {
  const std::lock_guard lock(running().mutex);
  std::erase(running().profiles, profile);
  any_running = !running().profiles.empty();
}

Timeline::Timeline(std::string device, bool is_timed)
    : device_(std::move(device)), is_timed_(is_timed), number_(++queues) {}

void Timeline::record(const Activity& activity, const cl::Event& command,
                      const cl::Event& after) const {
  if (profiling()) report({activity, device_, number_, Clock::now(), command, after, is_timed_});
}

void Timeline::record(const Activity& activity, Clock::time_point start) const {
  if (profiling()) report({activity, device_, number_, start, {}, {}, true});
}

HostActivity::~HostActivity() {
  if (!profiling()) return;
  timeline_.record({ProfileEntry::Kind::Build, std::string(name_), ops}, start_);
}

} // namespace claret::runtime
