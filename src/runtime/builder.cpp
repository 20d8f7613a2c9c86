#include "runtime/builder.hpp"

#include "os/process.hpp"
#include "os/signals.hpp"
#include "runtime/blocking.hpp"
#include "runtime/progress_line.hpp"
#include "runtime/wait.hpp"

#include <algorithm>
#include <thread>

namespace claret::runtime {

using State = Build::State;
using During = os::SignalShield::During;

namespace {

std::atomic<std::int64_t> queued_in_process = 0;

} // namespace

std::exception_ptr Build::take_failure() {
  if (!has_failed()) return nullptr;
  std::exception_ptr failure = std::exchange(error, nullptr);
  state = State::Cold;
  return failure;
}

Builder::Builder(Compiler& compiler) : compiler_(compiler), drain_([this] { stop(); }) {}

Builder::~Builder() {
  const Blocking blocking;
  stop();
}

std::int64_t Builder::programs_promised() {
  return Compiler::programs_in_process() + queued_in_process;
}

void Builder::request(const BuildPtr& build) {
  if (build->state != State::Cold) return;
  if (!compiler_.is_thread_safe()) return finish({&build, 1});
  const std::lock_guard lock(mutex_);
  if (build->state != State::Cold || !may_release()) return;
  build->state = State::Queued;
  queued_.push_back(build);
  ++queued_in_process;
  if (is_working_) return;
  const os::SignalShield shield(During::StartUp); // the thread inherits it, and so takes no signal
  thread_ = std::async(std::launch::async, &Builder::work_in_background, this);
  is_working_ = true;
}

void Builder::work_in_background() {
  os::lower_thread_priority();
  for (;;) {
    BuildPtr build;
    {
      const std::lock_guard lock(mutex_);
      is_working_ = !queued_.empty();
      if (!is_working_) return;
      build = std::move(queued_.front());
      queued_.pop_front();
    }
    const os::SignalShield shield(During::Build);
    if (claim(*build)) run(*build);
    --queued_in_process;
  }
}

void Builder::stop() {
  std::future<void> thread;
  {
    const std::lock_guard lock(mutex_);
    queued_in_process -= std::ssize(queued_);
    queued_.clear();
    thread = std::move(thread_);
  }
  if (thread.valid()) thread.wait();
}

std::size_t Builder::threads() const {
  return compiler_.is_thread_safe() ? std::max(std::thread::hardware_concurrency(), 1U) : 1;
}

void Builder::finish(std::span<const BuildPtr> builds) {
  const Blocking blocking;
  const os::SignalShield shield(During::Build); // the helpers inherit it
  ProgressLine progress(builds.size());
  std::atomic<std::size_t> next = 0;
  const auto build_some = [&] {
    for (std::size_t k = next++; k < builds.size(); k = next++) {
      Build& build = *builds[k];
      if (claim(build)) run(build);
      std::unique_lock lock(mutex_);
      has_ended_one_.wait(lock, [&] { return build.state != State::Running; });
      progress.count_build();
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min(builds.size(), threads()))
    helpers.push_back(std::async(build_some));
  build_some();
  for (std::future<void>& helper : helpers) helper.get();
}

cl::Program Builder::build_now(GeneratedSource source) {
  const Blocking blocking;
  const os::SignalShield shield(During::Build);
  const ProgressLine progress(1);
  return compiler_.build_generated(std::move(source));
}

void Builder::finish_unless_interrupted(std::span<const BuildPtr> builds) {
  const Blocking blocking;
  while (!builds.empty()) {
    const std::size_t round = std::min(builds.size(), threads());
    finish(builds.first(round));
    builds = builds.subspan(round);
    if (interruptible() && interrupted()) throw_interrupted();
  }
}

bool Builder::is_cached(const Build& build) const {
  return compiler_.is_cached(
      {build.title, build.write(build.group_size), build.options, build.kernels});
}

bool Builder::claim(Build& build) {
  const std::lock_guard lock(mutex_);
  if (build.state > State::Queued) return false;
  build.state = State::Running;
  return true;
}

void Builder::run(Build& build) {
  try {
    for (;;) {
      build.program = compiler_.build_generated(
          {build.title, build.write(build.group_size), build.options, build.kernels});
      if (!build.can_shrink) break;
      const std::int64_t limit = compiler_.group_limit(build.program, build.kernels.front().name);
      if (build.group_size <= limit) break;
      while (build.group_size > limit) build.group_size = build.group_size / 2;
    }
  } catch (const std::exception&) {
    build.error = std::current_exception();
  }
  const std::lock_guard lock(mutex_);
  build.state = build.error ? State::Failed : State::Ready;
  has_ended_one_.notify_all();
}

} // namespace claret::runtime
