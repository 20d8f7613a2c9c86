#include "runtime/loader.hpp"

#include "core/error.hpp"
#include "core/libraries.hpp"
#include "os/files.hpp"
#include "os/libraries.hpp"
#include "os/process.hpp"

#include <algorithm>
#include <cstdlib>
#include <tuple>

namespace claret::runtime {
namespace {

const core::SharedLibrary& loader() {
  static const auto* const library = [] {
    std::vector<std::filesystem::path> files = os::opencl_loader_package().files;
    files.push_back(core::bundled_libraries().loader);
    return new core::SharedLibrary(files);
  }();
  return *library;
}

bool has_loader() {
  return os::find_preloaded_symbol("clGetPlatformIDs") != nullptr || loader();
}

template <class Signature>
Signature* opencl_function(const char* name) {
  if (void* const symbol = os::find_preloaded_symbol(name))
    return reinterpret_cast<Signature*>(symbol);
  if (!loader()) refuse_without_device();
  return loader().function<Signature>(name);
}

/// Some versions of Khronos' loader cut OCL_ICD_FILENAMES at its first colon while they read it,
/// which would hide all other drivers from the processes that this one starts.
std::vector<cl::Platform> installed_platforms() {
  const auto drivers = [] {
    const char* const list = std::getenv("OCL_ICD_FILENAMES");
    return std::string(list != nullptr ? list : "");
  };
  const std::string before = drivers();
  std::vector<cl::Platform> found;
  cl::Platform::get(&found); // a failure means that no driver is installed
  if (drivers() != before) os::set_variable("OCL_ICD_FILENAMES", before.c_str());
  return found;
}

const core::SharedLibrary& bundled_driver() {
  static const auto* const library = [] {
    const std::filesystem::path& driver = core::bundled_libraries().driver;
    if (driver.empty()) return new core::SharedLibrary({driver});
    for (const std::filesystem::path& file : os::needs_of_intels_runtime()) {
      // One that the system lacks stands in for the driver, so that its absence is the problem.
      if (const core::SharedLibrary needed({file}); !needed) return new core::SharedLibrary(needed);
    }
    return new core::SharedLibrary({driver});
  }();
  return *library;
}

/// Asks the driver for its platforms as a loader would, by the extension cl_khr_icd. Under that
/// extension each object points to its driver's functions, so any loader can then pass calls on.
std::vector<cl_platform_id> bundled_platforms() {
  const char* const entry = "clGetExtensionFunctionAddress";
  if (!bundled_driver().has(entry)) return {};
  auto* const list = reinterpret_cast<decltype(clGetPlatformIDs)*>(
      bundled_driver().function<void*(const char*)>(entry)("clIcdGetPlatformIDsKHR"));
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> found(count);
  if (list(count, found.data(), nullptr) != CL_SUCCESS) return {};
  return found;
}

} // namespace

std::vector<cl::Platform> find_platforms() {
  if (!has_loader()) return {};
  std::vector<cl::Platform> found = installed_platforms();
  for (cl_platform_id id : bundled_platforms()) {
    if (std::ranges::none_of(found, [&](const cl::Platform& known) { return known() == id; }))
      found.emplace_back(id);
  }
  return found;
}

// Intel's runtime reads its own path from /proc/self/maps, and stops at the first space.
void refuse_misplaced_driver(const cl::Device& device, cl_int status) {
  if (status != CL_DEVICE_NOT_AVAILABLE) return;
  cl_platform_id platform = nullptr;
  device.getInfo(CL_DEVICE_PLATFORM, &platform);
  if (std::ranges::count(bundled_platforms(), platform) == 0) return;
  const std::string path =
      os::to_utf8(std::filesystem::canonical(core::bundled_libraries().driver));
  if (path.find(' ') == std::string::npos) return;
  throw DeviceError(fmt::format("Intel's runtime cannot start from '{}', since that path has a "
                                "space; install claret[cpu] in an environment whose path has none",
                                path),
                    status);
}

void refuse_without_device() {
  if (!has_loader()) {
    throw DeviceError(fmt::format("OpenCL is not installed; install {} ({})",
                                  os::opencl_loader_package().remedy, loader().problem()));
  }
  const std::string& problem = bundled_driver().problem();
  throw DeviceError(fmt::format("no OpenCL device found; install {}{}", os::opencl_driver_remedy(),
                                problem.empty() ? "" : " (" + problem + ")"));
}

template <class Signature>
struct Prototype;

template <class R, class... Parameters>
struct Prototype<R(Parameters...)> {
  using Result = R;
  template <std::size_t Place>
  using Parameter = std::tuple_element_t<Place, std::tuple<Parameters...>>;
};

} // namespace claret::runtime

// CLARET_LIST_n(item, name) is item(name, 0), ..., item(name, n - 1).
#define CLARET_LIST_1(item, name) item(name, 0)
#define CLARET_LIST_2(item, name) CLARET_LIST_1(item, name), item(name, 1)
#define CLARET_LIST_3(item, name) CLARET_LIST_2(item, name), item(name, 2)
#define CLARET_LIST_4(item, name) CLARET_LIST_3(item, name), item(name, 3)
#define CLARET_LIST_5(item, name) CLARET_LIST_4(item, name), item(name, 4)
#define CLARET_LIST_6(item, name) CLARET_LIST_5(item, name), item(name, 5)
#define CLARET_LIST_7(item, name) CLARET_LIST_6(item, name), item(name, 6)
#define CLARET_LIST_8(item, name) CLARET_LIST_7(item, name), item(name, 7)
#define CLARET_LIST_9(item, name) CLARET_LIST_8(item, name), item(name, 8)
#define CLARET_LIST_10(item, name) CLARET_LIST_9(item, name), item(name, 9)
#define CLARET_PROTOTYPE(name) claret::runtime::Prototype<decltype(name)>
#define CLARET_PARAMETER(name, place) CLARET_PROTOTYPE(name)::Parameter<place> argument##place
#define CLARET_ARGUMENT(name, place) argument##place

/// Defines the OpenCL function of this name and number of parameters.
#define CLARET_FORWARD(name, count)                                                                \
  CLARET_PROTOTYPE(name)::Result name(CLARET_LIST_##count(CLARET_PARAMETER, name)) {               \
    static auto* const function = claret::runtime::opencl_function<decltype(name)>(#name);         \
    return function(CLARET_LIST_##count(CLARET_ARGUMENT, name));                                   \
  }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CLARET_FORWARD(clBuildProgram, 6)
CLARET_FORWARD(clCreateBuffer, 5)
CLARET_FORWARD(clCreateCommandQueue, 4)
CLARET_FORWARD(clCreateContext, 6)
CLARET_FORWARD(clCreateImage, 6)
CLARET_FORWARD(clCreateKernel, 3)
CLARET_FORWARD(clCreateKernelsInProgram, 4)
CLARET_FORWARD(clCreateProgramWithBinary, 7)
CLARET_FORWARD(clCreateProgramWithSource, 5)
CLARET_FORWARD(clCreateSampler, 5)
CLARET_FORWARD(clCreateSubBuffer, 5)
CLARET_FORWARD(clEnqueueBarrierWithWaitList, 4)
CLARET_FORWARD(clEnqueueCopyBuffer, 9)
CLARET_FORWARD(clEnqueueCopyBufferToImage, 9)
CLARET_FORWARD(clEnqueueCopyImageToBuffer, 9)
CLARET_FORWARD(clEnqueueMapBuffer, 10)
CLARET_FORWARD(clEnqueueMarkerWithWaitList, 4)
CLARET_FORWARD(clEnqueueMigrateMemObjects, 7)
CLARET_FORWARD(clEnqueueNDRangeKernel, 9)
CLARET_FORWARD(clEnqueueReadBuffer, 9)
CLARET_FORWARD(clEnqueueUnmapMemObject, 6)
CLARET_FORWARD(clEnqueueWriteBuffer, 9)
CLARET_FORWARD(clFinish, 1)
CLARET_FORWARD(clFlush, 1)
CLARET_FORWARD(clGetCommandQueueInfo, 5)
CLARET_FORWARD(clGetDeviceIDs, 5)
CLARET_FORWARD(clGetDeviceInfo, 5)
CLARET_FORWARD(clGetEventInfo, 5)
CLARET_FORWARD(clGetEventProfilingInfo, 5)
CLARET_FORWARD(clGetImageInfo, 5)
CLARET_FORWARD(clGetKernelArgInfo, 6)
CLARET_FORWARD(clGetKernelInfo, 5)
CLARET_FORWARD(clGetKernelWorkGroupInfo, 6)
CLARET_FORWARD(clGetMemObjectInfo, 5)
CLARET_FORWARD(clGetPlatformIDs, 3)
CLARET_FORWARD(clGetPlatformInfo, 5)
CLARET_FORWARD(clGetProgramBuildInfo, 6)
CLARET_FORWARD(clGetProgramInfo, 5)
CLARET_FORWARD(clGetSamplerInfo, 5)
CLARET_FORWARD(clGetSupportedImageFormats, 6)
CLARET_FORWARD(clReleaseCommandQueue, 1)
CLARET_FORWARD(clReleaseContext, 1)
CLARET_FORWARD(clReleaseDevice, 1)
CLARET_FORWARD(clReleaseEvent, 1)
CLARET_FORWARD(clReleaseKernel, 1)
CLARET_FORWARD(clReleaseMemObject, 1)
CLARET_FORWARD(clReleaseProgram, 1)
CLARET_FORWARD(clReleaseSampler, 1)
CLARET_FORWARD(clRetainCommandQueue, 1)
CLARET_FORWARD(clRetainContext, 1)
CLARET_FORWARD(clRetainDevice, 1)
CLARET_FORWARD(clRetainEvent, 1)
CLARET_FORWARD(clRetainKernel, 1)
CLARET_FORWARD(clRetainMemObject, 1)
CLARET_FORWARD(clRetainProgram, 1)
CLARET_FORWARD(clRetainSampler, 1)
CLARET_FORWARD(clSetEventCallback, 4)
CLARET_FORWARD(clSetKernelArg, 4)
CLARET_FORWARD(clWaitForEvents, 2)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
