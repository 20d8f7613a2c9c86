// What Claret writes as JSON. This is the one file of its layer that needs the library's header.
#pragma once

#include "runtime/recording.hpp"

#include <string>

namespace claret::interop {

/// A recording in the Trace Event Format, which Perfetto opens.
std::string trace_of(const runtime::Recording& recording);

} // namespace claret::interop
