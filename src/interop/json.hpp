// What Claret writes as JSON. This is the one file of its layer that needs the library's header.
#pragma once

#include "runtime/timings.hpp"

#include <string>

namespace claret::interop {

/// A profile in the Trace Event Format, which Perfetto opens.
std::string trace_of(const runtime::Timings& timings);

} // namespace claret::interop
