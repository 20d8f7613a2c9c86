// The name and the parameters of a fused kernel, or of a function that a primitive calls.
#pragma once

#include "codegen/library.hpp"
#include "codegen/writer.hpp"

namespace claret::codegen {

/// Writes the definition of the struct `tag`, which holds the spec's numbers.
void define_numbers(Writer& out, Library& library, const KernelSpec& spec, std::string_view tag);

struct Parameter {
  std::string type;
  std::string name;
};

/// The buffers, the fault record and the struct `tag`, in the order of the arguments.
std::vector<Parameter> parameters_of(Library& library, const KernelSpec& spec,
                                     std::string_view tag);

/// The parameters as a declaration lists them, with `prefix` before each name.
std::string declared(const std::vector<Parameter>& parameters, std::string_view prefix = "");

/// Writes a variable for each number of the index type, at the start of a body.
void unpack_numbers(Writer& out, Library& library, const KernelSpec& spec);

/// The expression for a field of the struct.
std::string number_named(const KernelSpec& spec, std::string_view field);

/// Writes the kernel's signature, and opens its body.
void open_kernel(Writer& out, Library& library, const KernelSpec& spec);

/// The function that does a part's work in a batch kernel or a joint kernel.
struct PartFunction {
  std::string name;
  /// That of its struct of numbers.
  std::string tag;
  /// The work-item's number, `item`, comes after these.
  std::vector<Parameter> parameters;
};

/// Writes the signature of such a function, and opens its body.
PartFunction open_part(Writer& out, Library& library, const KernelSpec& spec, std::size_t number);

} // namespace claret::codegen
