// The memory behind uncounted selections. Each keeps all of its source alive, although it may stand
// for a few items, so it is counted once that memory is wanted.
#pragma once

#include "ops/state.hpp"

namespace claret::ops {

/// Lists a new selection. That may count earlier ones, which waits for the device.
void watch_selection(const std::shared_ptr<ArrayState>& selection);

/// While one of these lives, no selection of its queue is counted for the sake of memory.
class CountingPause {
public:
  explicit CountingPause(detail::Engine& engine)
      : engine_(engine), release_(std::exchange(engine.release_selections, nullptr)) {}
  CountingPause(const CountingPause&) = delete;
  CountingPause& operator=(const CountingPause&) = delete;
  ~CountingPause() {
    if (release_ != nullptr) engine_.release_selections = release_;
  }

private:
  detail::Engine& engine_;
  decltype(detail::Engine::release_selections) release_;
};

} // namespace claret::ops
