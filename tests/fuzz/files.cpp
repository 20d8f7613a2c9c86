// .npy and .npz files. A header that is read must come back the same once it is written again.

#include "fuzzing.hpp"
#include "io/npy_header.hpp"

#include <claret/io.hpp>

void fuzz(const std::string& bytes) {
  using namespace claret;
  const auto header_of = [](const std::string& path) {
    core::InputFile file("fuzz", path);
    return io::read_npy_header(file);
  };
  const std::string path = as_file(bytes);
  accepts([&] { load_npz(path); });
  if (!accepts([&] { load(path); })) return;
  const io::NpyHeader first = header_of(path);
  const io::NpyHeader second =
      header_of(as_file(io::format_npy_header(first.dtype, first.shape, first.order)));
  require(first.dtype == second.dtype && first.shape == second.shape &&
          first.order == second.order);
}
