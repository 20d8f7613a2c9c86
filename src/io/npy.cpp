#include "io/npy.hpp"

#include "core/error.hpp"
#include "core/shape.hpp"
#include "core/types.hpp"
#include "ops/array/parts.hpp"
#include "runtime/blocking.hpp"
#include "runtime/quirks.hpp"

#include <claret/creation.hpp>
#include <claret/interpreter.hpp>
#include <claret/io.hpp>

#include <algorithm>

namespace claret {
namespace {

Order order_in_file(const Array& array) {
  return array.is_contiguous(Order::F) && !array.is_contiguous() ? Order::F : Order::C;
}

/// Neither the device nor the host holds more than a part of the items at a time.
core::Contents contents_of(const Array& array) {
  return [array](const auto& write) {
    const Order order = order_in_file(array);
    // A mistake shows in the first part, before anything has been written.
    std::string header = io::format_npy_header(array.dtype(), array.shape(), order);
    std::string bytes;
    ops::for_each_part(order == Order::F ? array.transpose() : array, [&](const Array& part) {
      io::append_items(bytes = header, part);
      write(bytes);
      header.clear();
    });
  };
}

} // namespace

void io::append_items(std::string& bytes, const Array& array) {
  const std::size_t start = bytes.size();
  bytes.resize(start + static_cast<std::size_t>(array.nbytes()));
  array.get(
      HostTarget(bytes.data() + start, static_cast<std::size_t>(array.size()), array.dtype()));
}

std::string io::encode_npy(const Array& array) {
  ops::check_host_can_hold("npy", array);
  const Order order = order_in_file(array);
  std::string bytes = format_npy_header(array.dtype(), array.shape(), order);
  append_items(bytes, order == Order::F ? array.transpose() : array);
  return bytes;
}

void io::check_disk_space(const std::filesystem::path& path, DType dtype, const Shape& shape) {
  std::error_code error;
  if (std::filesystem::is_other(path, error)) return;
  const std::uintmax_t free = std::filesystem::space(path.parent_path() / ".", error).available;
  const std::int64_t bytes = core::product(shape) * dtype.itemsize();
  if (error || std::cmp_less_equal(bytes, free)) return;
  throw FileError(core::Caller::blame(fmt::format(
                      "save: cannot write '{}': {} {} takes {} bytes, and the disk has {} free",
                      os::to_utf8(path), dtype, shape, bytes, free)),
                  std::make_error_code(std::errc::no_space_on_device));
}

void io::swap_bytes(std::string& items, DType dtype) {
  const std::int64_t width = core::size_of(core::real_part(dtype.scalar_type()));
  for (auto word = items.begin(); word != items.end(); word += width)
    std::reverse(word, word + width);
}

Array io::upload_items(std::string items, const NpyHeader& header, const Queue& queue) {
  if (header.big_endian) swap_bytes(items, header.dtype);
  if (header.dtype.kind() == Kind::Bool) {
    for (char& byte : items) byte = byte != 0 ? 1 : 0;
  }
  const auto count = static_cast<std::size_t>(core::product(header.shape));
  Array array = to_device(HostSource(items.data(), count, header.dtype), header.shape,
                          {.order = header.order, .queue = queue});
  if (header.big_endian && header.dtype.itemsize() > 1) mark_as_swapped(array);
  return array;
}

void io::check_whole(const core::Input& file, const NpyHeader& header) {
  const std::int64_t size = core::product(header.shape) * header.dtype.itemsize();
  if (std::cmp_greater_equal(file.left(), size)) return;
  file.refuse(fmt::format("it is cut short: {} {} takes {} bytes, and there are {}", header.dtype,
                          header.shape, size, file.left()));
}

Array io::decode_npy(core::Input& file, const Queue& queue) {
  const NpyHeader header = read_npy_header(file);
  const auto size = static_cast<std::size_t>(core::product(header.shape) * header.dtype.itemsize());
  if (size > runtime::largest_buffer(queue.device().info())) {
    file.refuse(fmt::format("its header claims {} {}, which is more than the device allows in one "
                            "buffer; read it in parts, with mmap_mode or an NpyFile",
                            header.dtype, header.shape));
  }
  check_whole(file, header);
  return upload_items(file.read(size), header, queue);
}

void save(const std::filesystem::path& path, const Array& array) {
  const core::Caller caller("save");
  const runtime::Blocking blocking;
  io::check_disk_space(path, array.dtype(), array.shape());
  core::replace_file("save", path, contents_of(array), core::FileKind::Data);
}

void save(std::ostream& stream, const Array& array) {
  const core::Caller caller("save");
  const runtime::Blocking blocking;
  contents_of(array)([&](std::string_view part) { core::write_stream("save", stream, part); });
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
