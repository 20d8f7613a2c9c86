// Printing arrays, and NumPy's .npy and .npz files.
#pragma once

#include <claret/array.hpp>

#include <filesystem>
#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

namespace claret {

/// The text that NumPy's print() gives. Past 1000 items, only the edges are computed and shown.
CLARET_API std::string to_string(const Array& array);
CLARET_API std::ostream& operator<<(std::ostream& out, const Array& array);

/// The text that NumPy's repr() gives, but for its capital: Array([1., 2.], dtype=float32).
CLARET_API std::string repr(const Array& array);

/// Writes a .npy file at exactly this path. An existing file is replaced only by a complete one.
CLARET_API void save(const std::filesystem::path& path, const Array& array);

/// Reads a .npy file of any version, byte order and memory order.
CLARET_API Array load(const std::filesystem::path& path, const Queue& queue = default_queue());

/// The arrays of a .npz file, by name and in its order.
using NamedArrays = std::vector<std::pair<std::string, Array>>;

// These need libzip. An existing file is replaced only by a complete one.

CLARET_API void savez(const std::filesystem::path& path, const NamedArrays& arrays);
CLARET_API void savez_compressed(const std::filesystem::path& path, const NamedArrays& arrays);
CLARET_API NamedArrays load_npz(const std::filesystem::path& path,
                                const Queue& queue = default_queue());

} // namespace claret
