#include "interop/image.hpp"
#include "runtime/process.hpp"

#include <claret/program.hpp>

namespace claret {

KernelArgument::KernelArgument(Array array) : value_(std::move(array)) {}
KernelArgument::KernelArgument(Scalar number) : value_(number) {}
KernelArgument::KernelArgument(Item item) : value_(std::move(item)) {}
KernelArgument::KernelArgument(LocalMemory local) : value_(local) {}
KernelArgument::KernelArgument(Image image) : value_(std::move(image)) {}
KernelArgument::KernelArgument(Sampler sampler) : value_(sampler) {}
KernelArgument::KernelArgument(Bytes bytes) : value_(std::move(bytes)) {}

KernelArgument::KernelArgument(cl_mem memory) {
  runtime::enter_driver();
  value_ = std::shared_ptr<_cl_mem>(runtime::make_guarded<cl::Memory>(memory, true), memory);
}

KernelArgument::KernelArgument(cl_sampler sampler) {
  runtime::enter_driver();
  if (sampler == nullptr) throw ValueError("KernelArgument: the OpenCL sampler is null");
  value_ = interop::describe_sampler(sampler);
}

KernelArgument::KernelArgument(const KernelArgument&) = default;
KernelArgument::KernelArgument(KernelArgument&&) noexcept = default;
KernelArgument& KernelArgument::operator=(const KernelArgument&) = default;
KernelArgument& KernelArgument::operator=(KernelArgument&&) noexcept = default;
KernelArgument::~KernelArgument() = default;

} // namespace claret
