// Khronos' C++ bindings, and turning their status codes into errors. The header is slow to
// compile, so the layers above include it only where they talk to the driver.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120

#include <CL/opencl.hpp>

#include <string>
#include <string_view>

namespace claret::runtime {

/// The name of a status code, such as "CL_INVALID_VALUE".
std::string status_name(cl_int status);

/// Throws MemoryError for a status that means so, else DeviceError.
[[noreturn]] void throw_status(cl_int status, std::string_view doing);

inline void check(cl_int status, std::string_view doing) {
  if (status != CL_SUCCESS) throw_status(status, doing);
}

/// The same for a command that gives the host a buffer's bytes, which its flags may forbid.
void check_host_access(cl_int status, cl_mem buffer, std::string_view doing);

/// object.getInfo<Name>(), checked.
template <cl_uint Name, class Object>
auto query(const Object& object) {
  cl_int status = CL_SUCCESS;
  auto value = object.template getInfo<Name>(&status);
  check(status, "querying an OpenCL object");
  return value;
}

/// A command queue does not keep its context usable, so whoever holds one must hold both.
struct QueueInContext {
  cl::Context context;
  cl::CommandQueue queue;

  /// Retains a queue whose context somebody else still holds.
  static QueueInContext of(cl_command_queue handle) {
    cl::CommandQueue queue(handle, true);
    return {query<CL_QUEUE_CONTEXT>(queue), std::move(queue)};
  }
};

/// A wrapper from its constructor's arguments, checked.
template <class Object, class... Args>
Object create(std::string_view doing, const Args&... args) {
  cl_int status = CL_SUCCESS;
  Object object(args..., &status);
  check(status, doing);
  return object;
}

} // namespace claret::runtime
