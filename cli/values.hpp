// Reads the sizes and kernel arguments of a command line. Errors are ValueErrors.
#pragma once

#include <claret/claret.hpp>

namespace cli {

/// Extents such as 4x6 or 4,6; none for an empty text.
claret::Dims parse_dims(std::string_view text);

/// A .npy file, or DTYPE:SHAPE with an optional :VALUE or :arange for its items.
claret::Array parse_array(std::string_view text);

/// An array as above, which may follow "normalized:", as an image of the parameter's dimensions.
claret::Image parse_image(const claret::Parameter& parameter, std::string_view text);

/// The argument for a parameter that is neither an image nor a global or constant pointer.
claret::KernelArgument parse_value(const claret::Parameter& parameter, std::string_view text);

} // namespace cli
