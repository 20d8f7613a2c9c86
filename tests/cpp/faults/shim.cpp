#include "shim.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <numeric>
#include <tuple>
#include <utility>

namespace {

/// Guards the next three, since the kernels of a plan are built by several threads.
std::mutex countdown_mutex;
int countdown = -1;
bool is_lasting = false;
std::string first_failure;
std::atomic<long> alive = 0;
std::atomic<long> mapped = 0;

/// Guards the maps.
std::recursive_mutex maps_mutex;
std::map<cl_context, long> context_references;
std::map<cl_kernel, std::map<cl_uint, cl_mem>> pointer_arguments;
/// Each sub-buffer's parent.
std::map<cl_mem, cl_mem> parents;
/// The tests build the same few programs thousands of times, so each is built once and then shared.
using Source = std::pair<cl_context, std::string>;
std::map<cl_program, Source> sources;
std::map<Source, cl_program> built;

bool should_fail(const char* name) {
  const std::lock_guard lock(countdown_mutex);
  if (countdown < 0 || countdown-- > 0) return false;
  if (is_lasting) countdown = 0;
  if (first_failure.empty()) first_failure = name;
  return true;
}

template <class R, class... Parameters>
R forward(R (* /*own*/)(Parameters...), const char* name,
          std::type_identity_t<Parameters>... arguments) {
  static void* const loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  return reinterpret_cast<R (*)(Parameters...)>(dlsym(loader, name))(arguments...);
}

template <class T, class... Arguments>
T argument(Arguments... arguments) {
  if constexpr ((std::is_same_v<T, Arguments> || ...)) {
    return std::get<T>(std::tuple(arguments...));
  } else {
    return nullptr;
  }
}

/// Fails, or else makes the call and counts the object or event that it gives.
template <class R, class... Parameters>
R attempt(R (*own)(Parameters...), const char* name,
          std::type_identity_t<Parameters>... arguments) {
  const bool fails = should_fail(name);
  if constexpr (std::is_pointer_v<R>) {
    cl_int* const status = std::get<sizeof...(arguments) - 1>(std::tuple(arguments...));
    if (fails && status != nullptr) *status = CL_OUT_OF_HOST_MEMORY;
    R made = fails ? nullptr : forward(own, name, arguments...);
    if (made != nullptr &&
        (!std::is_same_v<R, void*> || argument<cl_event*>(arguments...) != nullptr))
      ++alive;
    return made;
  } else {
    const cl_int status = fails ? CL_OUT_OF_RESOURCES : forward(own, name, arguments...);
    if (status == CL_SUCCESS && argument<cl_event*>(arguments...) != nullptr) ++alive;
    return status;
  }
}

} // namespace

void shim::arm(int successes, bool lasting) {
  countdown = successes;
  is_lasting = lasting;
}

std::string shim::disarm() {
  countdown = -1;
  return std::exchange(first_failure, "");
}

shim::Strictness& shim::strictness() {
  static Strictness instance;
  return instance;
}

long shim::references() {
  return alive;
}

long shim::mappings() {
  return mapped;
}

using Size = std::size_t;
using Queue = cl_command_queue;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
// clang-format off
#define FALLIBLE(Result, name, parameters, ...) \
  Result name parameters { return attempt(name, #name, __VA_ARGS__); }
#define WAITS cl_uint count, const cl_event* waits, cl_event* event
#define WAITED count, waits, event

FALLIBLE(Queue, clCreateCommandQueue, (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int* d), a, b, c, d)
FALLIBLE(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, Size c, void* d, cl_int* e), a, b, c, d, e)
FALLIBLE(cl_mem, clCreateImage, (cl_context a, cl_mem_flags b, const cl_image_format* c, const cl_image_desc* d, void* e, cl_int* f), a, b, c, d, e, f)
FALLIBLE(cl_int, clEnqueueCopyBufferToImage, (Queue a, cl_mem b, cl_mem c, Size d, const Size* e, const Size* f, WAITS), a, b, c, d, e, f, WAITED)
FALLIBLE(cl_int, clEnqueueCopyImageToBuffer, (Queue a, cl_mem b, cl_mem c, const Size* d, const Size* e, Size f, WAITS), a, b, c, d, e, f, WAITED)
FALLIBLE(cl_program, clCreateProgramWithBinary, (cl_context a, cl_uint b, const cl_device_id* c, const Size* d, const unsigned char** e, cl_int* f, cl_int* g), a, b, c, d, e, f, g)
FALLIBLE(cl_kernel, clCreateKernel, (cl_program a, const char* b, cl_int* c), a, b, c)
FALLIBLE(cl_int, clEnqueueReadBuffer, (Queue a, cl_mem b, cl_bool c, Size d, Size e, void* f, WAITS), a, b, c, d, e, f, WAITED)
FALLIBLE(cl_int, clEnqueueWriteBuffer, (Queue a, cl_mem b, cl_bool c, Size d, Size e, const void* f, WAITS), a, b, c, d, e, f, WAITED)
FALLIBLE(cl_int, clEnqueueCopyBuffer, (Queue a, cl_mem b, cl_mem c, Size d, Size e, Size f, WAITS), a, b, c, d, e, f, WAITED)
FALLIBLE(cl_int, clEnqueueMigrateMemObjects, (Queue a, cl_uint b, const cl_mem* c, cl_mem_migration_flags d, WAITS), a, b, c, d, WAITED)
FALLIBLE(cl_int, clEnqueueMarkerWithWaitList, (Queue a, WAITS), a, WAITED)
FALLIBLE(cl_int, clEnqueueBarrierWithWaitList, (Queue a, WAITS), a, WAITED)

#define COUNTED(Type, Name) \
  cl_int clRetain##Name(Type object) { ++alive; return forward(clRetain##Name, "clRetain" #Name, object); } \
  cl_int clRelease##Name(Type object) { --alive; return forward(clRelease##Name, "clRelease" #Name, object); }

COUNTED(Queue, CommandQueue)
COUNTED(cl_mem, MemObject)
COUNTED(cl_program, Program)
COUNTED(cl_kernel, Kernel)
COUNTED(cl_event, Event)
// clang-format on

cl_context clCreateContext(const cl_context_properties* a, cl_uint b, const cl_device_id* c,
                           void (*d)(const char*, const void*, Size, void*), void* e, cl_int* f) {
  cl_context context = attempt(clCreateContext, "clCreateContext", a, b, c, d, e, f);
  context_references[context] = 1;
  return context;
}

cl_int clRetainContext(cl_context context) {
  if (context_references[context] == 0) return CL_INVALID_CONTEXT;
  ++alive;
  ++context_references[context];
  return forward(clRetainContext, "clRetainContext", context);
}

cl_int clReleaseContext(cl_context context) {
  --alive;
  if (context_references[context] == 0) return CL_INVALID_CONTEXT;
  --context_references[context];
  return forward(clReleaseContext, "clReleaseContext", context);
}

cl_program clCreateProgramWithSource(cl_context a, cl_uint count, const char** texts,
                                     const Size* lengths, cl_int* b) {
  const char* const name = "clCreateProgramWithSource";
  shim::Strictness& strictness = shim::strictness();
  const std::lock_guard lock(maps_mutex);
  Source source{a, ""};
  for (cl_uint k = 0; k < count; ++k)
    source.second.append(texts[k], lengths != nullptr ? lengths[k] : std::strlen(texts[k]));
  if (!strictness.unbuildable.empty() &&
      source.second.find(strictness.unbuildable) != std::string::npos) {
    ++strictness.refused_builds;
    source.second = "#error too much for this compiler";
  }
  const char* text = source.second.c_str();
  cl_program program = attempt(clCreateProgramWithSource, name, a, 1, &text, nullptr, b);
  if (program == nullptr) return nullptr;
  if (built.contains(source)) {
    clReleaseProgram(std::exchange(program, built[source]));
    clRetainProgram(program);
  }
  sources[program] = source;
  return program;
}

cl_int clBuildProgram(cl_program program, cl_uint b, const cl_device_id* c, const char* d,
                      void (*e)(cl_program, void*), void* f) {
  if (should_fail("clBuildProgram")) return CL_OUT_OF_RESOURCES;
  const std::lock_guard lock(maps_mutex);
  const auto source = sources.extract(program);
  if (std::ranges::count(built, program, &decltype(built)::value_type::second) > 0)
    return CL_SUCCESS;
  const cl_int status = forward(clBuildProgram, "clBuildProgram", program, b, c, d, e, f);
  if (status == CL_SUCCESS && source && built.emplace(source.mapped(), program).second)
    forward(clRetainProgram, "clRetainProgram", program);
  return status;
}

cl_int clEnqueueFillBuffer(Queue a, cl_mem b, const void* c, Size d, Size e, Size f, WAITS) {
  if (event == nullptr) return CL_SUCCESS;
  return attempt(clEnqueueFillBuffer, "clEnqueueFillBuffer", a, b, c, d, e, f, WAITED);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags b, cl_buffer_create_type c, const void* d,
                         cl_int* e) {
  cl_mem part = attempt(clCreateSubBuffer, "clCreateSubBuffer", parent, b, c, d, e);
  const std::lock_guard lock(maps_mutex);
  parents[part] = parent;
  return part;
}

void* clEnqueueMapBuffer(Queue a, cl_mem b, cl_bool c, cl_map_flags d, Size e, Size f, WAITS,
                         cl_int* g) {
  void* memory = attempt(clEnqueueMapBuffer, "clEnqueueMapBuffer", a, b, c, d, e, f, WAITED, g);
  if (memory != nullptr) ++mapped;
  return memory;
}

cl_int clEnqueueUnmapMemObject(Queue a, cl_mem b, void* c, WAITS) {
  const cl_int status =
      attempt(clEnqueueUnmapMemObject, "clEnqueueUnmapMemObject", a, b, c, WAITED);
  if (status == CL_SUCCESS) --mapped;
  return status;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, Size size, const void* value) {
  const std::lock_guard lock(maps_mutex);
  unsigned& most = shim::strictness().most_arguments;
  most = std::max(most, index + 1);
  if (index == 0) pointer_arguments[kernel].clear();
  if (size == sizeof(cl_mem) && value != nullptr)
    std::memcpy(&pointer_arguments[kernel][index], value, size);
  return attempt(clSetKernelArg, "clSetKernelArg", kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(Queue queue, cl_kernel kernel, cl_uint rank, const Size* offset,
                              const Size* global, const Size* local, WAITS) {
  shim::Strictness& strictness = shim::strictness();
  if (strictness.group_limit > 0 && local != nullptr &&
      std::reduce(local, local + rank, Size{1}, std::multiplies()) > strictness.group_limit) {
    return CL_INVALID_WORK_GROUP_SIZE;
  }
  const std::lock_guard lock(maps_mutex);
  for (const auto& part : pointer_arguments[kernel]) {
    for (const auto& whole : pointer_arguments[kernel]) {
      if (parents.contains(part.second) && parents[part.second] == whole.second)
        strictness.saw_buffer_with_its_part = true;
    }
  }
  return attempt(clEnqueueNDRangeKernel, "clEnqueueNDRangeKernel", queue, kernel, rank, offset,
                 global, local, WAITED);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, Size room, void* value,
                                Size* size) {
  const cl_int status = forward(clGetKernelWorkGroupInfo, "clGetKernelWorkGroupInfo", kernel,
                                device, what, room, value, size);
  if (what == CL_KERNEL_WORK_GROUP_SIZE && shim::strictness().group_limit > 0)
    *static_cast<Size*>(value) = shim::strictness().group_limit;
  return status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, Size room, void* value,
                       Size* size) {
  const std::string& version = shim::strictness().version;
  if (what != CL_DEVICE_VERSION || version.empty())
    return forward(clGetDeviceInfo, "clGetDeviceInfo", device, what, room, value, size);
  if (size != nullptr) *size = version.size() + 1;
  if (value != nullptr) std::memcpy(value, version.c_str(), std::min(room, version.size() + 1));
  return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel* kernels,
                                cl_uint* count) {
  const cl_int status =
      attempt(clCreateKernelsInProgram, "clCreateKernelsInProgram", program, room, kernels, count);
  if (status == CL_SUCCESS && kernels != nullptr) alive += room;
  return status;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
