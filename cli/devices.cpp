#include "commands.hpp"

#include <claret/device.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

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
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const claret::Device& device : claret::devices()) {
    Json entry{{"index", list.size()}, {"default", device == claret::default_device()}};
    entry.update(Json::parse(to_json(device.info())));
    list.push_back(std::move(entry));
  }
  fmt::print("{}\n", list.dump(2));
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
