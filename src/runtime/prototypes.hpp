// Declarations of OpenCL's built-in functions, which make PoCL's builds quicker.
//
// For every program, PoCL parses Clang's header opencl-c.h, whose many thousand declarations take
// it as long as all the rest of a small kernel's build. Defining that header's include guard skips
// it. The program then has to declare the functions that it calls.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace claret::runtime {

inline constexpr const char* skip_builtins_header = " -D_OPENCL_H_";

/// Returns a generated source, preceded by every overload of each built-in function that it names.
/// Only the functions that Claret's own kernels call are known, so it returns nothing for a source
/// that has users' code.
std::optional<std::string> with_prototypes(std::string_view source);

} // namespace claret::runtime
