// What drivers' compilers get wrong, and how it is put right.
#pragma once

#include <claret/device.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace claret::runtime {

inline bool is_pocl(const DeviceInfo& device) {
  return device.platform == "Portable Computing Language";
}

inline bool is_rusticl(const DeviceInfo& device) {
  return device.platform == "rusticl";
}

/// On a CPU, PoCL makes a kernel's machine code at its first launch, and keeps that in a cache of
/// its own. Asked for a binary, it compiles each kernel once more, in a form that no launch uses.
inline bool compiles_at_launch(const DeviceInfo& device) {
  return is_pocl(device) && device.type == DeviceType::Cpu;
}

/// The size of the largest buffer. NVIDIA's driver reports a quarter of its memory, but gives all.
inline std::size_t largest_buffer(const DeviceInfo& device) {
  return device.compute_capability > 0 ? device.memory_bytes : device.max_buffer_bytes;
}

/// NVIDIA's driver hands a launch's global offset to the kernel in a signed register of 32 bits.
inline constexpr std::int64_t offset_limit = std::int64_t{1} << 31;

/// PoCL 3 lists images of float16 with one channel, but its kernels read and write them wrongly.
inline bool needs_four_half_channels(const DeviceInfo& device) {
  return is_pocl(device);
}

/// A source for one-dimensional launches, whose kernels do nothing in a launch of two dimensions.
std::string with_idle_launches(std::string_view source);

/// A source for one-dimensional launches, in which no conversion to 64 bits looks like one. Mesa 22
/// gets it wrong when it compares an int that was widened to a long with a constant.
std::string with_hidden_widenings(std::string_view source);

/// A build log whose places follow the source's #line directives, which NVIDIA's compiler ignores,
/// and without the lines that NVIDIA's and Intel's write for every kernel.
std::string corrected_log(std::string_view log, std::string_view source);

inline constexpr std::string_view spare_parameter = "claret_spare";

/// The source with a spare parameter for each kernel that has none, if there is such a kernel.
/// With -cl-kernel-arg-info, NVIDIA's compiler fails on them.
std::optional<std::string> with_spare_parameters(std::string_view source);

} // namespace claret::runtime
