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

} // namespace claret::runtime
