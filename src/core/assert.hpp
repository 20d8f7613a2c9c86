// Checks of Claret's own invariants. They stay on in every build type, and are never about a
// user's input, which core::fail() reports.
#pragma once

namespace claret::core {

/// Throws an Error that asks for a bug report.
[[noreturn]] void fail_assertion(const char* condition, const char* function);

} // namespace claret::core

#define CLARET_ASSERT(condition)                                                                   \
  ((condition) ? void() : claret::core::fail_assertion(#condition, __func__))
