// Whole arrays in the .npy format.
#pragma once

#include "core/files.hpp"

#include <claret/array.hpp>

namespace claret::io {

/// The bytes of a .npy file.
std::string encode_npy(const Array& array);

Array decode_npy(core::Input& file, const Queue& queue);

} // namespace claret::io
