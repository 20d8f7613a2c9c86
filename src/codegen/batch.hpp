// A batch kernel does the work of many small launches. Its work-groups walk a list of steps, and
// for each they run the body of one of several fused kernels, which are called its parts.
//
// Its arguments are the list, a table of buffers, the length of the list in words, and the number
// of work-items of each group that take part. A step is a run of 32-bit words: the number of its
// part, its number of work-items, the place in the table of each of its buffers, a word of padding
// if those are odd in number, and its struct of numbers.
#pragma once

#include "codegen/spec.hpp"

#include <string>

namespace claret::codegen {

inline constexpr const char* batch_kernel_name = "batch";

/// The words of a step that come before its numbers.
constexpr std::size_t header_words(std::size_t buffers) {
  return 2 + buffers + buffers % 2;
}

/// A whole program. The parts must satisfy can_be_part(), and agree in their target and in the
/// width of their indices.
std::string generate_batch(std::span<const std::shared_ptr<const KernelSpec>> parts,
                           std::size_t buffers, std::int64_t group_size);

} // namespace claret::codegen
