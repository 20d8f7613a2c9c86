#include "primitives/host_library.hpp"

#include "core/error.hpp"
#include "os/libraries.hpp"

namespace claret::primitives {
namespace {

std::mutex serial_turn;

} // namespace

OpenBlas::OpenBlas()
    : library_("CLARET_OPENBLAS", core::bundled_libraries().openblas, os::openblas_package().files),
      prefix_(library_.has("scipy_cblas_sgemm") ? "scipy_" : "") {}

std::string OpenBlas::advice() const {
  return fmt::format("install {}, or name the file in CLARET_OPENBLAS ({})",
                     os::openblas_package().remedy, library_.problem());
}

const OpenBlas& openblas() {
  static const auto& library = *new OpenBlas;
  return library;
}

SerialBlas::SerialBlas()
    : turn_(serial_turn), set_threads_(openblas().function<void(int)>("openblas_set_num_threads")),
      threads_(openblas().function<int()>("openblas_get_num_threads")()) {
  set_threads_(1);
}

Mapping::Mapping(runtime::Stream& stream, cl_mem buffer, std::int64_t bytes, cl_map_flags flags)
    : stream_(stream), buffer_(buffer, true) {
  cl_int status = CL_SUCCESS;
  memory_ = stream.queue().enqueueMapBuffer(
      buffer_, CL_FALSE, flags, 0, static_cast<std::size_t>(bytes), nullptr, nullptr, &status);
  runtime::check_host_access(status, buffer, "mapping a matrix");
}

} // namespace claret::primitives
