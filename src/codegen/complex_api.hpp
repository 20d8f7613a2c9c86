// The complex types and functions that users' OpenCL C may call, under PyOpenCL's names. They wrap
// the op table's, so they treat infinities and NaN as array code does.
#pragma once

#include "codegen/library.hpp"

namespace claret::codegen {

/// The name that users know a type by, such as "float" or "cfloat_t", which is then defined.
std::string public_type(Library& library, Type type);

/// Defines the function cfloat_<name> or cdouble_<name> and returns its name; or else nothing.
std::string public_function(Library& library, Type complex, std::string_view name);

/// The text of <claret/complex.h>: all of them.
std::string complex_header(const Target& target);

} // namespace claret::codegen
