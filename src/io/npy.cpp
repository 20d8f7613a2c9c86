#include "core/error.hpp"
#include "core/shape.hpp"
#include "core/types.hpp"
#include "io/npy_header.hpp"
#include "runtime/blocking.hpp"

#include <claret/creation.hpp>
#include <claret/io.hpp>

#include <algorithm>

namespace claret {

void save(const std::filesystem::path& path, const Array& array) {
  const runtime::Blocking blocking;
  const Order order = array.is_contiguous(Order::F) && !array.is_contiguous() ? Order::F : Order::C;
  const Array in_order = order == Order::F ? array.transpose() : array;
  const std::vector<char> bytes = in_order.ravel().view(dtype_of<char>()).get<char>();
  core::replace_file(
      "save", path,
      {io::format_npy_header(array.dtype(), array.shape(), order), {bytes.data(), bytes.size()}},
      core::Durability::Durable);
}

Array load(const std::filesystem::path& path, const Queue& queue) {
  const runtime::Blocking blocking;
  core::InputFile file("load", path);
  const io::NpyHeader header = io::read_npy_header(file);
  const auto count = static_cast<std::size_t>(core::product(header.shape));
  const std::size_t size = count * static_cast<std::size_t>(header.dtype.itemsize());
  if (size > file.remaining()) {
    file.refuse(fmt::format("it is cut short: {} {} takes {} bytes, and there are {}", header.dtype,
                            header.shape, size, file.remaining()));
  }
  if (core::needs_doubles(header.dtype.scalar_type()) && queue.default_float() != float64) {
    core::fail<TypeError>("load: '{}' holds {}, but device '{}' has no doubles", path.string(),
                          header.dtype, queue.device().name());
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
  return to_device(HostSource(bytes.data(), count, header.dtype), header.shape,
                   {.order = header.order, .queue = queue});
}

} // namespace claret
