#include "runtime/device.hpp"

#include "core/access.hpp"
#include "core/error.hpp"
#include "os/process.hpp"
#include "os/signals.hpp"
#include "runtime/blocking.hpp"
#include "runtime/loader.hpp"
#include "runtime/process.hpp"
#include "runtime/quirks.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <mutex>

namespace claret {
namespace {

using runtime::query;

DeviceType type_of(const cl::Device& device) {
  const cl_device_type type = query<CL_DEVICE_TYPE>(device);
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::Gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::Cpu : DeviceType::Accelerator;
}

std::size_t compute_capability(const cl::Device& device) {
  if (query<CL_DEVICE_EXTENSIONS>(device).find("cl_nv_device_attribute_query") == std::string::npos)
    return 0;
  return 10 * query<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>(device) +
         query<CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV>(device);
}

/// The specification has the version start with "OpenCL <major>.<minor>".
bool is_too_old(const DeviceInfo& device) {
  return device.version.starts_with("OpenCL 1.0") || device.version.starts_with("OpenCL 1.1");
}

/// Whether it is a program that plays another kind of device on the CPU, and so is slower than a
/// driver for the CPU itself.
bool is_emulated(const DeviceInfo& device) {
  constexpr std::string_view names[] = {"FPGA Emulation", "llvmpipe", "Microsoft Basic Render"};
  return std::ranges::any_of(
      names, [&](std::string_view name) { return device.name.find(name) != std::string::npos; });
}

std::string lowercase(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

bool matches(const Device& device, std::size_t position, const std::string& selector) {
  if (selector == "gpu") return device.type() == DeviceType::Gpu;
  if (selector == "cpu") return device.type() == DeviceType::Cpu;
  // Two digits are enough for any index, and leave "4090" to be part of a name.
  std::size_t index = 0;
  const char* const end = selector.data() + selector.size();
  if (!selector.empty() && selector.size() <= 2 &&
      std::from_chars(selector.data(), end, index).ptr == end) {
    return index == position;
  }
  return lowercase(device.name()).find(selector) != std::string::npos ||
         lowercase(device.info().platform).find(selector) != std::string::npos;
}

/// Across a barrier, PoCL 7 works some variables out again instead of keeping them, and can get
/// them wrong, as in VkFFT's kernels. Only its environment turns that off.
void avoid_miscompilation(const DeviceInfo& device) {
  const char* const variable = "POCL_PREGION_VALUE_REMAT";
  if (runtime::is_pocl(device) && device.driver_version.starts_with("7.") &&
      std::getenv(variable) == nullptr)
    os::set_variable(variable, "0");
}

Device select(std::string_view asker, std::string_view selector) {
  const std::vector<Device> all = devices();
  if (all.empty()) runtime::refuse_without_device();
  const std::string wanted = lowercase(selector);
  // A device that is too old can still be asked for by its name or index.
  const bool is_generic = wanted.empty() || wanted == "gpu" || wanted == "cpu";
  std::string choices;
  for (std::size_t position = 0; position < all.size(); ++position) {
    const Device& device = all[position];
    if (matches(device, position, wanted) && !(is_generic && is_too_old(device.info())))
      return device;
    choices += fmt::format(
        "{}{}: {}{}", position == 0 ? "" : ", ", position, device.name(),
        is_too_old(device.info()) ? " (older than the OpenCL 1.2 that Claret needs)" : "");
  }
  core::fail<DeviceError>("{}: no device matches '{}'; the devices are {}", asker, selector,
                          choices);
}

} // namespace

namespace runtime {

Device describe(const cl::Device& device) {
  cl_bool unified = CL_FALSE;
  check(device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified), "querying a device");
  DeviceInfo info{
      .name = query<CL_DEVICE_NAME>(device),
      .vendor = query<CL_DEVICE_VENDOR>(device),
      .platform = query<CL_PLATFORM_NAME>(cl::Platform(query<CL_DEVICE_PLATFORM>(device))),
      .version = query<CL_DEVICE_VERSION>(device),
      .driver_version = query<CL_DRIVER_VERSION>(device),
      .type = type_of(device),
      .unified_memory = unified == CL_TRUE,
      .doubles = device.getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() != 0,
      .exact_division =
          (query<CL_DEVICE_SINGLE_FP_CONFIG>(device) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
      .compute_units = query<CL_DEVICE_MAX_COMPUTE_UNITS>(device),
      .memory_bytes = query<CL_DEVICE_GLOBAL_MEM_SIZE>(device),
      .max_buffer_bytes = query<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(device),
      .local_memory_bytes = query<CL_DEVICE_LOCAL_MEM_SIZE>(device),
      .max_work_group_size = query<CL_DEVICE_MAX_WORK_GROUP_SIZE>(device),
      .max_argument_bytes = query<CL_DEVICE_MAX_PARAMETER_SIZE>(device),
      .compute_capability = compute_capability(device),
  };
  avoid_miscompilation(info);
  return detail::Access::make<Device>(make_guarded<detail::DeviceState>(device, std::move(info)));
}

const cl::Device& handle(const Device& device) {
  return detail::Access::state(device)->device;
}

int preference(const DeviceInfo& device) {
  if (is_too_old(device)) return 5;
  if (is_emulated(device)) return 4;
  if (device.type == DeviceType::Gpu) return device.unified_memory ? 1 : 0;
  return device.type == DeviceType::Accelerator ? 2 : 3;
}

std::size_t work_group_limit(const cl::Kernel& kernel, const cl::Device& device) {
  std::size_t limit = 0;
  check(kernel.getWorkGroupInfo(device, CL_KERNEL_WORK_GROUP_SIZE, &limit), "querying a kernel");
  return std::clamp<std::size_t>(limit, 1, query<CL_DEVICE_MAX_WORK_ITEM_SIZES>(device).front());
}

} // namespace runtime

const DeviceInfo& Device::info() const {
  return state_->info;
}

bool Device::operator==(const Device& other) const {
  return state_->device() == other.state_->device();
}

std::vector<Platform> platforms() {
  runtime::enter_driver();
  // Drivers start up during the first enumeration, and some cannot do that in two threads at once.
  static std::mutex mutex;
  const runtime::Blocking blocking;
  const std::lock_guard lock(mutex);
  const os::SignalShield shield(os::SignalShield::During::StartUp);

  // A failure here means a broken driver, which must not hide the others.
  std::vector<Platform> result;
  for (const cl::Platform& platform : runtime::find_platforms()) {
    Platform& entry = result.emplace_back();
    entry.name = platform.getInfo<CL_PLATFORM_NAME>();
    entry.vendor = platform.getInfo<CL_PLATFORM_VENDOR>();
    entry.version = platform.getInfo<CL_PLATFORM_VERSION>();
    std::vector<cl::Device> members;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &members);
    for (const cl::Device& device : members) {
      if (device.getInfo<CL_DEVICE_AVAILABLE>() == CL_TRUE &&
          device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == CL_TRUE) {
        entry.devices.push_back(runtime::describe(device));
      }
    }
  }
  return result;
}

std::vector<Device> devices() {
  std::vector<Device> result;
  for (const Platform& platform : platforms()) {
    result.insert(result.end(), platform.devices.begin(), platform.devices.end());
  }
  std::stable_sort(result.begin(), result.end(), [](const Device& a, const Device& b) {
    return runtime::preference(a.info()) < runtime::preference(b.info());
  });
  return result;
}

Device find_device(std::string_view selector) {
  return select("find_device", selector);
}

Device default_device() {
  const char* const selector = std::getenv("CLARET_DEVICE");
  return select("CLARET_DEVICE", selector != nullptr ? selector : "");
}

} // namespace claret
