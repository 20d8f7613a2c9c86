// A plan is an ordered list of steps over numbered buffer slots. It is a plain value, which the
// planner makes with no device. The executor binds buffers to its slots and runs it, and explain()
// describes it.
#pragma once

#include "codegen/handwritten.hpp"
#include "codegen/joint.hpp"
#include "plan/launch.hpp"

#include <functional>
#include <variant>

namespace claret::detail {
class Engine;
}

namespace claret::plan {

/// A launch of a primitive's own kernel.
struct HandwrittenLaunch {
  /// A buffer, which may be none, or a number of the index type.
  using Argument = std::variant<std::optional<Memory>, std::int64_t>;

  codegen::HandwrittenSpec spec;
  const char* kernel;
  std::vector<Argument> arguments;
  /// The arguments of the spec's maps, which come after those.
  std::vector<Launch> maps;
  std::int64_t groups;
  std::int64_t group_size;
  /// Of all its groups, as work.hpp counts it.
  double work;
};

/// Launches that do not depend on each other, and run side by side as one.
struct JointLaunch {
  codegen::JointSpec spec;
  std::vector<Launch> parts;
};

struct Copy {
  Memory source;
  Memory target;
};

struct Zero {
  Memory target;
};

/// Work that an outside library does, or a user's kernel.
struct LibraryCall {
  const char* library;
  std::vector<Memory> buffers;
  /// Is given the name of the call that is to blame for errors, the buffers, and the bytes of any
  /// arguments that are passed by value.
  std::function<void(detail::Engine&, const char*, std::span<const cl_mem>,
                     std::span<const std::byte>)>
      run;
  bool is_users_kernel = false;
};

using Command = std::variant<Launch, HandwrittenLaunch, JointLaunch, Copy, Zero, LibraryCall>;

/// A node that a step stores.
struct Output {
  NodeId node;
  /// A stored node whose buffer it takes, since nothing needs that node's items after the step.
  std::optional<NodeId> donor{};
};

/// Commands that turn some pending nodes into stored ones. The graph is whole between two steps,
/// so an evaluation that fails can be tried again from there.
struct Step {
  /// The node whose call is named in errors and descriptions.
  NodeId subject;
  /// Why the first output is stored.
  Reason reason;
  Scratch scratch;
  std::vector<Output> outputs{};
  /// There are none for an array that only needs its memory.
  std::vector<Command> commands{};
  /// The nodes that the step computes, but leaves pending.
  std::vector<NodeId> computed{};
  /// The scratch slot in which a primitive reports a graph::Failure, if it can have one.
  std::optional<Slot> fault_record{};
  /// A primitive's step may have a form that gives the same bits with only fixed kernels, since its
  /// maps have launches of their own. It runs until the step's own kernels are built.
  std::shared_ptr<const Step> plain{};
  /// How much more work that form's fixed kernels have than the step's own, as work.hpp counts it.
  double plain_work = 0;
};

using Plan = std::vector<Step>;

} // namespace claret::plan
