// A joint kernel runs several independent fused kernels side by side, in one launch. They are
// called its parts.
//
// Its arguments are those of each part in turn. Each part gets as many whole work-groups as its
// rows need, after those of the parts before it.
#pragma once

#include "codegen/spec.hpp"

#include <string>

namespace claret::codegen {

inline constexpr const char* joint_kernel_name = "joint";

struct JointSpec {
  /// Each has a GPU's schedule and satisfies can_be_part(), and all have indices of one width.
  std::vector<KernelSpec> parts;
  std::int64_t group_size = 0;

  bool operator==(const JointSpec&) const = default;
};

struct JointSpecHash {
  std::size_t operator()(const JointSpec& spec) const;
};

/// A whole program.
std::string generate(const JointSpec& spec);

} // namespace claret::codegen
