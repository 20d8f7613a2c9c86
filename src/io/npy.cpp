#include "io/npy.hpp"

#include "core/error.hpp"
#include "core/shape.hpp"
#include "core/types.hpp"
#include "io/npy_header.hpp"
#include "runtime/blocking.hpp"

#include <claret/creation.hpp>
#include <claret/interpreter.hpp>
#include <claret/io.hpp>

#include <algorithm>

namespace claret {
namespace {

void check_fits(const Queue& queue, DType dtype, const Shape& shape) {
  const std::int64_t bytes = core::product(shape) * dtype.itemsize();
  const std::size_t limit = queue.device().info().max_buffer_bytes;
  if (std::cmp_less_equal(bytes, limit)) return;
  core::fail<MemoryError>(
      "npy: {} {} takes {} bytes, more than the {} that the device allows in one buffer", dtype,
      shape, bytes, limit);
}

} // namespace

std::string io::encode_npy(const Array& array) {
  check_fits(array.queue(), array.dtype(), array.shape());
  const Order order = array.is_contiguous(Order::F) && !array.is_contiguous() ? Order::F : Order::C;
  std::string bytes = format_npy_header(array.dtype(), array.shape(), order);
  const std::size_t start = bytes.size();
  bytes.resize(start + static_cast<std::size_t>(array.nbytes()));
  (order == Order::F ? array.transpose() : array)
      .get(HostTarget(bytes.data() + start, static_cast<std::size_t>(array.size()), array.dtype()));
  return bytes;
}

Array io::decode_npy(core::Input& file, const Queue& queue) {
  const NpyHeader header = read_npy_header(file);
  const auto count = static_cast<std::size_t>(core::product(header.shape));
  const std::size_t size = count * static_cast<std::size_t>(header.dtype.itemsize());
  if (size > queue.device().info().max_buffer_bytes) {
    file.refuse(
        fmt::format("its header claims {} {}, which is more than the device allows in one buffer",
                    header.dtype, header.shape));
  }
  if (file.left() < size) {
    file.refuse(fmt::format("it is cut short: {} {} takes {} bytes, and there are {}", header.dtype,
                            header.shape, size, file.left()));
  }
  std::string bytes = file.read(size);
  if (header.big_endian) {
    const std::int64_t width = core::size_of(core::real_part(header.dtype.scalar_type()));
    for (auto word = bytes.begin(); word != bytes.end(); word += width)
      std::reverse(word, word + width);
  }
  if (header.dtype.kind() == Kind::Bool) {
    for (char& byte : bytes) byte = byte != 0 ? 1 : 0;
  }
  Array array = to_device(HostSource(bytes.data(), count, header.dtype), header.shape,
                          {.order = header.order, .queue = queue});
  if (header.big_endian && header.dtype.itemsize() > 1) mark_as_swapped(array);
  return array;
}

void save(const std::filesystem::path& path, const Array& array) {
  const core::Caller caller("save");
  const runtime::Blocking blocking;
  core::replace_file("save", path, {io::encode_npy(array)}, core::FileKind::Data);
}

void save(std::ostream& stream, const Array& array) {
  const core::Caller caller("save");
  const runtime::Blocking blocking;
  core::write_stream("save", stream, io::encode_npy(array));
}

void save_encoded(const std::filesystem::path& path, std::string_view bytes) {
  const runtime::Blocking blocking;
  core::replace_file("save", path, {bytes}, core::FileKind::Data);
}

Array load(std::istream& stream, const Queue& queue) {
  const core::Caller caller("load");
  const runtime::Blocking blocking;
  core::InputStream input("load", stream);
  return io::decode_npy(input, queue);
}

Array load(const std::filesystem::path& path, const Queue& queue) {
  const core::Caller caller("load");
  const runtime::Blocking blocking;
  core::InputFile file("load", path);
  return io::decode_npy(file, queue);
}

} // namespace claret
