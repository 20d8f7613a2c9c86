// Whole arrays in the .npy format.
#pragma once

#include "io/npy_header.hpp"

#include <claret/array.hpp>

namespace claret::io {

/// The bytes of a .npy file.
std::string encode_npy(const Array& array);

Array decode_npy(core::Input& file, const Queue& queue);

/// An array of the header's shape, from items as a file with that header has them.
Array upload_items(std::string items, const NpyHeader& header, const Queue& queue);
/// Downloads the items, in row-major order, to the end of `bytes`.
void append_items(std::string& bytes, const Array& array);
void swap_bytes(std::string& items, DType dtype);

/// Throws unless the rest of the file has all the items that its header promises.
void check_whole(const core::Input& file, const NpyHeader& header);
void check_disk_space(const std::filesystem::path& path, DType dtype, const Shape& shape);

} // namespace claret::io
