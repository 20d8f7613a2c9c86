#include "primitives/host_library.hpp"

namespace claret::primitives {

const core::SharedLibrary& openblas() {
  static const auto& library = *new core::SharedLibrary("CLARET_OPENBLAS", {"libopenblas.so.0"});
  return library;
}

Mapping::Mapping(const cl::CommandQueue& queue, cl_mem buffer, std::int64_t bytes,
                 cl_map_flags flags)
    : queue_(queue), buffer_(buffer, true) {
  cl_int status = CL_SUCCESS;
  memory_ = queue.enqueueMapBuffer(buffer_, CL_FALSE, flags, 0, static_cast<std::size_t>(bytes),
                                   nullptr, nullptr, &status);
  runtime::check(status, "mapping a matrix");
}

} // namespace claret::primitives
