// Finds OpenCL at run time.
//
// Claret is not linked to an OpenCL loader, so that a program starts on a machine that has none,
// and can say what to install. loader.cpp instead defines each OpenCL function that Claret calls,
// as one that forwards to the loader's. These definitions are hidden from the rest of the program.
#pragma once

#include "runtime/cl.hpp"

#include <vector>

namespace claret::runtime {

/// The loader's platforms, and then those of a bundled driver. It is empty if there is no loader.
std::vector<cl::Platform> find_platforms();

/// Throws a DeviceError that names the cause, if this status from opening a device comes from the
/// place where the bundled driver is installed.
void refuse_misplaced_driver(const cl::Device& device, cl_int status);

/// Throws a DeviceError that says what to install to get a device.
[[noreturn]] void refuse_without_device();

} // namespace claret::runtime
