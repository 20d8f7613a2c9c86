// The parameters of a program's kernels, which arguments are checked against.
#pragma once

#include "runtime/cl.hpp"

#include <claret/program.hpp>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace claret::runtime {

/// By kernel name.
using Signatures = std::map<std::string, std::vector<Parameter>>;

/// Builds the program again with more source at its end; null if that fails.
using Rebuild = std::function<cl::Program(const std::string& appendix)>;

/// Reads the signatures of a program built from source with -cl-kernel-arg-info. Drivers give only
/// the names of typedefs and structs, so for those a probe kernel asks the compiler.
Signatures read_signatures(cl::Program program, const cl::CommandQueue& queue,
                           const Rebuild& rebuild);

/// Programs loaded from binaries may have lost their signatures, so the disk cache keeps them.
std::string serialize(const Signatures& signatures);
Signatures deserialize(const std::string& text);

} // namespace claret::runtime
