#include "commands.hpp"

#include <claret/device.hpp>

#include <fmt/core.h>

namespace cli {
namespace {

const char* kind_of(const claret::DeviceInfo& info) {
  switch (info.type) {
    case claret::DeviceType::Cpu: return "CPU";
    case claret::DeviceType::Gpu: return info.unified_memory ? "integrated GPU" : "GPU";
    default: return "accelerator";
  }
}

void print_json() {
  const std::vector<claret::Device> devices = claret::devices();
  std::string list;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    list += fmt::format(R"({}  {{"index": {}, "default": {}, {})", index == 0 ? "\n" : ",\n", index,
                        devices[index] == claret::default_device(),
                        to_json(devices[index].info()).substr(1));
  }
  fmt::print("[{}\n]\n", list);
}

} // namespace

void list_devices(bool as_json) {
  if (as_json) return print_json();
  const claret::Device chosen = claret::default_device(); // with none, this says what to install
  int index = 0;
  for (const claret::Device& device : claret::devices()) {
    const claret::DeviceInfo& info = device.info();
    const bool is_default = device == chosen;
    fmt::print("{} {}: {}{}\n", is_default ? '*' : ' ', index++, info.name,
               is_default ? " (default)" : "");
    fmt::print("     {}, {} compute units, {:.1f} GiB, {}\n", kind_of(info), info.compute_units,
               static_cast<double>(info.memory_bytes) / (1 << 30),
               info.doubles ? "doubles" : "no doubles");
    fmt::print("     {}, driver {}\n", info.platform, info.driver_version);
  }
  fmt::print("\nTo choose another, set CLARET_DEVICE to gpu, cpu, an index or part of a name.\n");
}

} // namespace cli
