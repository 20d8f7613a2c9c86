// The OpenCL device behind a Device.
#pragma once

#include "runtime/cl.hpp"

#include <claret/device.hpp>

namespace claret::detail {

struct DeviceState {
  cl::Device device;
  DeviceInfo info;
};

} // namespace claret::detail

namespace claret::runtime {

Device describe(const cl::Device& device);

const cl::Device& handle(const Device& device);

/// A device's place in the order of devices(). Lower is better.
int preference(const DeviceInfo& device);

/// The most work-items that a one-dimensional work-group of this kernel may have.
std::size_t work_group_limit(const cl::Kernel& kernel, const cl::Device& device);

} // namespace claret::runtime
