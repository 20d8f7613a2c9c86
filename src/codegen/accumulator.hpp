// The running result of one reduction, from its neutral value to the row's total.
#pragma once

#include "codegen/snippets.hpp"
#include "codegen/writer.hpp"

#include <optional>
#include <string>

namespace claret::codegen {

/// Emits the statements of one reduction, in the order of the functions below. Its result ends up
/// in v<id>, and the winner's position, if it has one, in v<id>_at.
class Accumulator {
public:
  Accumulator(Writer& out, Library& library, const KernelSpec& spec, Id id);

  /// The arrays of a team or a band. At the kernel's top level, as OpenCL requires of local memory.
  void declare_arrays();
  void start();
  void start_block();
  void add(const Expression& item, const std::optional<Expression>& position);
  void end_block();
  /// Combines the lanes, if they are columns.
  void fold_lanes();
  /// A team combines its results in three phases, with a barrier after each of the first two.
  void share();
  void combine_shared();
  void collect();
  /// With shuffles, each warp combines its own, and a larger team does so again after sharing.
  void combine_warp();
  void collect_warps();
  void follow_captain();
  void finish();

private:
  /// A value, and for argmin and argmax where it was found.
  struct Partial {
    Expression value;
    std::optional<Expression> position;
  };

  Partial nothing(int lanes);
  Expression joined(const Expression& a, const Expression& b);
  Partial shuffled(const char* source);
  Partial named(const std::string& name, int lanes, const std::string& subscript = "") const;
  Partial scratch(const std::string& index) const;
  void declare(const char* space, const Partial& array);
  void define(const Partial& target, const Partial& source);
  void assign(const Partial& target, const Partial& source);
  void combine(const Partial& target, const Partial& source);

  Writer& out_;
  Library& library_;
  const Schedule& schedule_;
  Id id_;
  core::Op op_;
  Type type_;
  std::optional<Type> position_type_;
  bool compensated_;
  Partial total_;
  Partial carry_;
  /// For a reduction by a user's snippet.
  std::optional<UserCode> user_;
};

} // namespace claret::codegen
