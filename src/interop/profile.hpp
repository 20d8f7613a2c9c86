// Profiling a program that does not ask for it.
#pragma once

namespace claret::interop {

/// The first time, starts the profile that CLARET_TRACE asks for, to be written at exit. Throws
/// FileError if its file cannot be written.
void follow_trace_variable();

} // namespace claret::interop
