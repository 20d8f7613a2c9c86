// Writes the statements that load, compute and store a spec's values at the current coordinates.
// Fused kernels and the load and store functions of primitives are both made of these.
#pragma once

#include "codegen/coordinates.hpp"
#include "codegen/expressions.hpp"
#include "codegen/passes.hpp"

namespace claret::codegen {

class UserCode;

class Values {
public:
  /// The spec's snippets are numbered from `first_snippet`, as a program may hold several specs.
  Values(Writer& out, Library& library, const KernelSpec& spec, const Passes& passes,
         Coordinates& coordinates, std::size_t first_snippet = 0)
      : is_array(passes.is_kept), out_(out), library_(library), spec_(spec),
        schedule_(spec.schedule), passes_(passes), coordinates_(coordinates),
        first_snippet_(first_snippet) {}

  /// The variable that holds an instruction's value.
  Expression value(Id id) const;

  void declare_array(Id id, int length);

  /// Defines the variables of these instructions, which must be in order.
  void compute(const std::vector<Id>& values);

  /// Assigns to variables that are declared already. `whole` says that the chunk is known to be.
  void load(const std::vector<Id>& loads, bool whole);

  /// `condition` picks the members of a team that store.
  void store(const std::vector<Store>& stores, std::string_view condition);

  /// By instruction: whether it has a value for each step of a burst, or of a resident row.
  std::vector<bool> is_array;

private:
  ValueType type_of(Id id) const;
  std::vector<Expression> operands_of(const Instruction& instruction) const;
  UserCode user_code(const Instruction& call);
  bool loads_vector(Id id) const;
  bool is_maskable(const Access& access, Type type) const;
  void look_ahead(Id load);
  std::string pointer_to(Id access, std::string_view along) const;
  std::string whole_vector(Id id);
  std::string formula(Id id);
  void select(Id id);
  void store_lanes(const Store& store);

  Writer& out_;
  Library& library_;
  const KernelSpec& spec_;
  const Schedule& schedule_;
  const Passes& passes_;
  Coordinates& coordinates_;
  std::size_t first_snippet_;
};

} // namespace claret::codegen
