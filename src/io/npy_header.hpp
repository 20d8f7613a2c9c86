// The header of NumPy's .npy format.
#pragma once

#include "core/files.hpp"

#include <claret/shape.hpp>

#include <string>

namespace claret::io {

struct NpyHeader {
  DType dtype;
  Shape shape;
  Order order = Order::C;
  bool big_endian = false;
};

/// Reads up to the first item. Refuses what is damaged, or holds a dtype that Claret lacks.
NpyHeader read_npy_header(core::Input& file);

/// All the bytes before the first item, for little-endian items.
std::string format_npy_header(DType dtype, const Shape& shape, Order order);

} // namespace claret::io
