#include "primitives/host_library.hpp"

namespace claret::primitives {
namespace {

std::mutex serial_turn;

} // namespace

const core::SharedLibrary& openblas() {
  static const auto& library = *new core::SharedLibrary("CLARET_OPENBLAS", {"libopenblas.so.0"});
  return library;
}

SerialBlas::SerialBlas()
    : turn_(serial_turn), set_threads_(openblas().function<void(int)>("openblas_set_num_threads")),
      threads_(openblas().function<int()>("openblas_get_num_threads")()) {
  set_threads_(1);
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
