// Finding OpenCL platforms and devices.
#pragma once

#include <claret/detail.hpp>
#include <claret/export.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace claret {

/// The kind of hardware that a device is.
enum class DeviceType : std::uint8_t { Cpu, Gpu, Accelerator };

/// What a device says about itself.
struct DeviceInfo {
  std::string name;
  std::string vendor;
  /// The name of the OpenCL platform, which is usually that of the driver.
  std::string platform;
  /// The version of OpenCL that it supports, in the driver's words.
  std::string version;
  std::string driver_version;
  DeviceType type = DeviceType::Cpu;
  /// Whether it shares the host's memory, as CPUs and integrated GPUs do.
  bool unified_memory = false;
  /// Whether it can compute in float64 and complex128.
  bool doubles = false;
  /// Whether float32 division and sqrt can be correctly rounded.
  bool exact_division = false;
  /// Its cores, or on a GPU its multiprocessors.
  std::size_t compute_units = 0;
  std::size_t memory_bytes = 0;
  /// The largest single allocation that the driver promises. It limits the size of one array,
  /// except on NVIDIA's GPUs, where an array may fill the memory.
  std::size_t max_buffer_bytes = 0;
  /// The memory that the work-items of one group can share.
  std::size_t local_memory_bytes = 0;
  std::size_t max_work_group_size = 0;
  /// The limit on the total size of a kernel's arguments.
  std::size_t max_argument_bytes = 0;
  /// The compute capability of an NVIDIA GPU, such as 90 for 9.0. It is 0 for any other device.
  std::size_t compute_capability = 0;
};

/// Returns a JSON object with a member for each field.
CLARET_API std::string to_json(const DeviceInfo& info);

/// An OpenCL device.
class CLARET_API Device {
public:
  /// Returns the device's names, features and limits.
  const DeviceInfo& info() const;
  /// Returns the name that the driver gives the device.
  const std::string& name() const { return info().name; }
  /// Returns whether it is a CPU, a GPU or an accelerator.
  DeviceType type() const { return info().type; }

  /// Returns whether two handles refer to the same device.
  bool operator==(const Device& other) const;

private:
  friend detail::Access;
  explicit Device(std::shared_ptr<const detail::DeviceState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::DeviceState> state_;
};

/// An installed OpenCL driver and its usable devices.
struct Platform {
  std::string name;
  std::string vendor;
  std::string version;
  std::vector<Device> devices;
};

/// Returns the platforms, in the OpenCL loader's order.
CLARET_API std::vector<Platform> platforms();

/// Returns the devices of all platforms, best first: discrete GPUs, other GPUs, accelerators, CPUs,
/// emulators, and last those that are older than OpenCL 1.2, which are never chosen by default.
CLARET_API std::vector<Device> devices();

/// Returns the best device that matches: "gpu", "cpu", an index into devices(), or part of a
/// device's or platform's name in any case. Throws DeviceError if none does.
CLARET_API Device find_device(std::string_view selector);

/// Returns the device that the environment variable CLARET_DEVICE selects, or else the best one.
CLARET_API Device default_device();

} // namespace claret
