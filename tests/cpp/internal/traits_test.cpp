// What Claret concludes from the descriptions of devices that are not at hand.

#include "codegen/numbers.hpp"
#include "plan/work.hpp"
#include "primitives/matmul/tiling.hpp"
#include "runtime/device.hpp"

#include <gtest/gtest.h>

namespace claret {
namespace {

DeviceInfo device_of(const char* name, DeviceType type, std::size_t compute_units = 1) {
  DeviceInfo device;
  device.name = name;
  device.type = type;
  device.doubles = true;
  device.compute_units = compute_units;
  device.local_memory_bytes = 48 << 10;
  device.max_work_group_size = 1024;
  return device;
}

plan::Traits traits_of(const DeviceInfo& device) {
  return {device, {.traits = "schedule=gpu,doubles=1"}};
}

plan::Traits nvidia(const char* name, std::size_t capability, std::size_t compute_units) {
  DeviceInfo device = device_of(name, DeviceType::Gpu, compute_units);
  device.platform = "NVIDIA CUDA";
  device.compute_capability = capability;
  return traits_of(device);
}

TEST(traits, OnlyFastDoublesMultiplyFloats) {
  using primitives::Core;
  for (const char* name : {"NVIDIA H100 80GB HBM3", "NVIDIA H200", "NVIDIA GH200 480GB"})
    EXPECT_EQ(primitives::core_for(nvidia(name, 90, 132), Type::Float32), Core::TallDoubleTensors);
  for (const char* name : {"NVIDIA H20", "NVIDIA H20-3e", "NVIDIA H800"}) {
    EXPECT_EQ(primitives::core_for(nvidia(name, 90, 78), Type::Float32), Core::Scalars);
    EXPECT_EQ(primitives::core_for(nvidia(name, 90, 78), Type::Float16), Core::HalfTensors);
  }
}

TEST(traits, TheBoundOnALaunchGrowsWithTheDevice) {
  const double product = 8192.0 * 8192 * 8192;
  EXPECT_EQ(plan::groups_per_slice(4096, product, nvidia("NVIDIA H100", 90, 132)), 4096);
  EXPECT_EQ(plan::groups_per_slice(4096, product, nvidia("GeForce GTX 1050", 61, 5)), 160);
  const DeviceInfo integrated = device_of("Intel(R) UHD Graphics 620", DeviceType::Gpu, 24);
  EXPECT_EQ(plan::groups_per_slice(4096, product, traits_of(integrated)), 24);
  EXPECT_EQ(plan::groups_per_slice(4096, product, traits_of(device_of("Xeon", DeviceType::Cpu))),
            4096);
}

TEST(traits, AnEmulatorComesAfterTheCpu) {
  const int cpu = runtime::preference(device_of("Xeon", DeviceType::Cpu));
  EXPECT_LT(runtime::preference(device_of("Xeon Phi", DeviceType::Accelerator)), cpu);
  EXPECT_GT(
      runtime::preference(device_of("Intel(R) FPGA Emulation Device", DeviceType::Accelerator)),
      cpu);
  EXPECT_GT(runtime::preference(device_of("llvmpipe (LLVM 15.0.6, 256 bits)", DeviceType::Cpu)),
            cpu);
}

TEST(numbers, FillTheirStruct) {
  for (const Type type : {Type::Bool, Type::Int16, Type::Float32, Type::Complex128}) {
    codegen::KernelSpec spec;
    spec.instructions = {{.code = codegen::Code::Constant, .type = type}};
    spec.schedule.group = 1;
    std::size_t size = 0;
    for (const codegen::Number& number : codegen::numbers_of(spec)) size += number.bytes;
    EXPECT_EQ(size % codegen::numbers_alignment, 0U);
  }
}

} // namespace
} // namespace claret
