// Turns a run of launches into stages on one grid. Each write makes a new field, so the stages no
// longer depend on which buffers the launches share or write in place.
#pragma once

#include "plan/launch.hpp"
#include "stages/frame.hpp"
#include "stages/limit.hpp"

#include <map>

namespace claret::stages {

/// One command of a run.
struct Member {
  /// There are several in a joint launch.
  std::span<const plan::Launch> launches;
  /// Those of all its launches, numbered in the order in which the run meets them.
  std::vector<Id> buffers;
};

/// All the items of a buffer, between two writes.
struct Version {
  Type type;
  Point extents;
  Id buffer;
};

/// Where a constant is, among the numbers of a member.
struct Constant {
  Type type;
  std::size_t member;
  std::size_t offset;

  bool operator==(const Constant&) const = default;
};

struct Chain {
  /// The lengths of the three lists.
  struct Mark {
    std::size_t stages;
    std::size_t fields;
    std::size_t constants;
  };

  std::vector<Stage> stages;
  std::vector<Version> fields;
  std::vector<Constant> constants;
  /// The sizes of the buffers that are read before they are written.
  std::map<Id, std::int64_t> input_bytes;
  /// After each member that has been taken.
  std::vector<Mark> marks;
  /// Why no more have been.
  Limit limit = Limit::End;
};

/// Whether a kernel can be a stage. A GPU computes some items that nobody needs, from any values.
bool can_be_stage(const codegen::KernelSpec& spec);

/// Takes as many members as it can. With `is_flat`, every array is taken to have a single axis.
Chain make_chain(std::span<const Member> run, bool is_flat);

} // namespace claret::stages
