// Making the engine behind a Queue.
#pragma once

#include "ops/state.hpp"

namespace claret::interop {

/// The engine that already works on `queue`, or a new one. A null queue gets one of its own.
ops::EnginePtr engine_on(const Device& device, cl_command_queue queue, const QueueOptions& options);

} // namespace claret::interop
