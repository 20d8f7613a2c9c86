// Ranges of the rows of a .npy file.

#include "core/shape.hpp"
#include "core/types.hpp"
#include "io/npy.hpp"
#include "ops/array/parts.hpp"
#include "ops/logger.hpp"
#include "runtime/blocking.hpp"

#include <claret/creation.hpp>
#include <claret/io.hpp>

#include <fstream>

namespace claret {
namespace {

namespace fs = std::filesystem;

/// Where a file's rows lie. In Fortran order, a range of them is a run of items in each column.
struct RowLayout {
  explicit RowLayout(const fs::path& path) {
    core::InputFile file("NpyFile", path);
    const std::uint64_t size = file.left();
    header = io::read_npy_header(file);
    if (header.shape.empty()) file.refuse<ValueError>("its array has no axes, and so no rows");
    io::check_whole(file, header);
    start = Int(size - file.left()).value;
    const std::int64_t columns = core::product(core::part(header.shape, 1, header.shape.size()));
    runs = header.order == Order::F ? columns : 1;
    step = header.dtype.itemsize() * (header.order == Order::F ? 1 : columns);
  }

  std::int64_t place_of(std::int64_t run, std::int64_t row) const {
    return start + (run * header.shape[0] + row) * step;
  }

  io::NpyHeader header{uint8, {}};
  std::int64_t start;
  std::int64_t runs;
  /// The bytes that one row has in one run.
  std::int64_t step;
};

void check_stream(const std::ios& stream, const char* doing, const fs::path& path) {
  if (stream) return;
  const std::error_code error(errno, std::generic_category());
  throw FileError(
      fmt::format("NpyFile: cannot {} '{}': {}", doing, os::to_utf8(path), error.message()), error);
}

} // namespace

NpyFile::NpyFile(fs::path path) : path_(std::move(path)) {
  const RowLayout layout(path_);
  path_ = fs::absolute(path_);
  shape_ = layout.header.shape;
  dtype_ = layout.header.dtype;
}

NpyFile NpyFile::create(const fs::path& path, const Shape& shape, DType dtype) {
  const core::Caller caller("NpyFile");
  core::check_shape("NpyFile", shape);
  if (shape.empty()) throw ValueError("NpyFile: the shape () has no rows");
  io::check_disk_space(path, dtype, shape);
  const std::string header = io::format_npy_header(dtype, shape, Order::C);
  core::replace_file("NpyFile", path, {header}, core::FileKind::Data);
  std::error_code error;
  fs::resize_file(path,
                  header.size() + static_cast<std::size_t>(core::product(shape) * dtype.itemsize()),
                  error);
  if (error)
    throw FileError(
        fmt::format("NpyFile: cannot write '{}': {}", os::to_utf8(path), error.message()), error);
  return NpyFile(path);
}

Array NpyFile::read(Int first, Int last, const Queue& queue) const {
  const core::Caller caller("NpyFile");
  ops::cannot_replay("NpyFile", "cannot read a file, which may change; pass it the rows");
  const runtime::Blocking blocking;
  const RowLayout layout(path_);
  io::NpyHeader part = layout.header;
  if (first.value < 0 || first.value > std::min(last.value, part.shape[0])) {
    core::fail<IndexError>("NpyFile: cannot read the rows from {} to {} of {}", first.value,
                           last.value, part.shape[0]);
  }
  part.shape[0] = std::min(last.value, part.shape[0]) - first.value;
  ops::check_host_can_hold("NpyFile", empty(part.shape, part.dtype, queue));
  const std::int64_t bytes = part.shape[0] * layout.step;
  std::string items(static_cast<std::size_t>(bytes * layout.runs), '\0');
  std::ifstream file(path_, std::ios::binary);
  for (std::int64_t run = 0; run < layout.runs && bytes > 0; ++run)
    file.seekg(layout.place_of(run, first.value)).read(items.data() + run * bytes, bytes);
  check_stream(file, "read", path_);
  return io::upload_items(std::move(items), part, queue);
}

void NpyFile::write(Int first, const Array& rows) const {
  const core::Caller caller("NpyFile");
  const runtime::Blocking blocking;
  const RowLayout layout(path_);
  const io::NpyHeader& header = layout.header;
  Shape wanted = header.shape;
  wanted[0] = rows.ndim() > 0 ? rows.shape(0) : 0;
  if (rows.dtype() != header.dtype)
    core::fail<TypeError>("NpyFile: the file holds {}, and not {}; convert with astype()",
                          header.dtype, rows.dtype());
  if (rows.shape() != wanted)
    core::fail<ValueError>("NpyFile: shape {} is no range of rows of {}", rows.shape(),
                           header.shape);
  if (first.value < 0 || first.value > header.shape[0] - wanted[0]) {
    core::fail<IndexError>("NpyFile: cannot write {} rows at {} of {}", wanted[0], first.value,
                           header.shape[0]);
  }
  ops::check_host_can_hold("NpyFile", rows);
  std::string items;
  io::append_items(items, header.order == Order::F ? rows.transpose() : rows);
  if (header.big_endian) io::swap_bytes(items, header.dtype);
  const std::int64_t bytes = wanted[0] * layout.step;
  std::ofstream file(path_, std::ios::binary | std::ios::in);
  for (std::int64_t run = 0; run < layout.runs && bytes > 0; ++run)
    file.seekp(layout.place_of(run, first.value)).write(items.data() + run * bytes, bytes);
  if (file) file.close();
  check_stream(file, "write", path_);
}

} // namespace claret
