// Writes a matrix as a picture, for the examples that draw one.
#pragma once

#include <claret/claret.hpp>

#include <fstream>

/// A binary PPM file, in which 0 to 1 run from black through red and yellow to white.
inline void write_picture(const std::string& path, const claret::Array& shades) {
  namespace cr = claret;
  const cr::Array channels = 3 * shades(cr::ellipsis, cr::newaxis) - cr::arange(3, shades.dtype());
  const auto bytes = (cr::clip(channels, 0, 1) * 255).astype(cr::uint8).get<std::uint8_t>();
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << shades.shape(1) << ' ' << shades.shape(0) << "\n255\n";
  file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}
