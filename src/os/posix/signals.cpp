#include "os/signals.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include <csignal>
#include <utility>
#include <vector>

namespace claret::os {
namespace {

/// Faults such as SIGFPE are left out, since PoCL needs its own handler for those.
constexpr int user_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                SIGUSR2, SIGPIPE, SIGXCPU, SIGXFSZ};

/// The executable or shared library that holds a handler, or null for SIG_DFL and SIG_IGN.
const void* module_of(const struct sigaction& action) {
  Dl_info info{};
  const bool found = dladdr(reinterpret_cast<void*>(action.sa_handler), &info) != 0;
  return found ? info.dli_fbase : nullptr;
}

struct sigaction action_for(int signal) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  return action;
}

} // namespace

struct SignalShield::Saved {
  sigset_t mask{};
  std::vector<std::pair<int, struct sigaction>> handlers;
};

SignalShield::SignalShield(During phase) : saved_(std::make_unique<Saved>()) {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : user_signals) {
    const struct sigaction action = action_for(signal);
    saved_->handlers.emplace_back(signal, action);
    if (phase == During::StartUp || action.sa_handler != SIG_DFL) sigaddset(&blocked, signal);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, &saved_->mask);
}

SignalShield::~SignalShield() {
  // Another thread of the program may have set a handler meanwhile, and that one must stay. LLVM
  // gives itself away by taking SIGXFSZ, which programs have no reason to handle.
  const struct sigaction marker = action_for(SIGXFSZ);
  const bool has_changed = marker.sa_handler != saved_->handlers.back().second.sa_handler;
  if (const void* const intruder = has_changed ? module_of(marker) : nullptr) {
    for (const auto& [signal, before] : saved_->handlers) {
      if (module_of(action_for(signal)) == intruder) sigaction(signal, &before, nullptr);
    }
  }
  pthread_sigmask(SIG_SETMASK, &saved_->mask, nullptr);
}

} // namespace claret::os
