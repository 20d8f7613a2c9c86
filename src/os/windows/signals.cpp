#include "os/signals.hpp"

// Windows has no signal masks, and runs each handler of Ctrl-C in a new thread.

namespace claret::os {

struct SignalShield::Saved {};

SignalShield::SignalShield(During /*phase*/) {}

SignalShield::~SignalShield() = default;

} // namespace claret::os
