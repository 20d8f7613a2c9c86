// Printing arrays, and NumPy's .npy and .npz files.
#pragma once

#include <claret/array.hpp>

#include <filesystem>
#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

namespace claret {

/// Returns the text that NumPy's print() gives. Past 1000 items, only the edges are computed and
/// shown.
CLARET_API std::string to_string(const Array& array);
/// Prints to_string(array). A stream's precision, unless it is the default of 6, limits the digits
/// after the point.
CLARET_API std::ostream& operator<<(std::ostream& out, const Array& array);

/// Returns the text that NumPy's repr() gives, but with a capital: Array([1., 2.], dtype=float32).
CLARET_API std::string repr(const Array& array);

/// Writes a .npy file at exactly this path. An existing file is replaced only by a complete one.
CLARET_API void save(const std::filesystem::path& path, const Array& array);
/// Writes the bytes of a .npy file to a binary stream.
CLARET_API void save(std::ostream& stream, const Array& array);

/// Reads a .npy file of any version, byte order and memory order.
CLARET_API Array load(const std::filesystem::path& path, const Queue& queue = default_queue());
/// Reads one .npy file from a binary stream, and leaves the stream at its end.
CLARET_API Array load(std::istream& stream, const Queue& queue = default_queue());

/// A .npy file whose rows, which lie along its first axis, are read and written a range at a time.
/// It may be larger than any memory. Threads and processes may share it, if they write different
/// rows.
class CLARET_API NpyFile {
public:
  /// Reads the header of an existing file, which must have at least one axis.
  explicit NpyFile(std::filesystem::path path);
  /// Makes a file of zeros, in the place of any that exists.
  static NpyFile create(const std::filesystem::path& path, const Shape& shape, DType dtype);

  /// Returns the shape of the whole file's array.
  const Shape& shape() const { return shape_; }
  /// Returns the type of the items.
  DType dtype() const { return dtype_; }

  /// Uploads the rows from `first` up to but not including `last`, or the file's end.
  Array read(Int first, Int last, const Queue& queue = default_queue()) const;
  /// Overwrites the rows from `first` on, with ones of the file's dtype. Unlike save(), it leaves
  /// some of them changed if it fails.
  void write(Int first, const Array& rows) const;

private:
  std::filesystem::path path_;
  Shape shape_;
  DType dtype_ = uint8;
};

/// The arrays of a .npz file, by name and in its order.
using NamedArrays = std::vector<std::pair<std::string, Array>>;

/// Other members of a .npz file, each with its whole name and its bytes.
using NamedBytes = std::vector<std::pair<std::string, std::string>>;

/// Writes arrays, and any other members, to a .npz file. An existing file is replaced only by a
/// complete one. This and the other functions for .npz files need libzip.
CLARET_API void savez(const std::filesystem::path& path, const NamedArrays& arrays,
                      const NamedBytes& others = {});
CLARET_API void savez(std::ostream& stream, const NamedArrays& arrays,
                      const NamedBytes& others = {});
/// Writes a .npz file as savez() does, and compresses its members.
CLARET_API void savez_compressed(const std::filesystem::path& path, const NamedArrays& arrays,
                                 const NamedBytes& others = {});
CLARET_API void savez_compressed(std::ostream& stream, const NamedArrays& arrays,
                                 const NamedBytes& others = {});

/// Loads every .npy member, and skips other files such as a README. If a member has a dtype that
/// Claret lacks, this fails, and NpzFile loads the others.
CLARET_API NamedArrays load_npz(const std::filesystem::path& path,
                                const Queue& queue = default_queue());

/// An open .npz file, whose members are read when they are asked for. Threads may share it.
class CLARET_API NpzFile {
public:
  /// Opens a .npz file for reading.
  explicit NpzFile(const std::filesystem::path& path);
  /// Reads the rest of a binary stream into memory, and opens that.
  explicit NpzFile(std::istream& stream);

  /// Returns the members in their order, without the extension ".npy". A name may be given with it
  /// too.
  const std::vector<std::string>& names() const;
  /// Returns whether a member is a .npy file of a dtype that Claret has.
  bool is_array(const std::string& name) const;
  /// Reads the member of this name, and uploads it.
  Array load(const std::string& name, const Queue& queue = default_queue()) const;
  /// Returns the bytes of any member.
  std::string read(const std::string& name) const;

private:
  std::shared_ptr<detail::NpzState> state_;
};

} // namespace claret
