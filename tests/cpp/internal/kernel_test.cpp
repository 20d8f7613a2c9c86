// What cannot be reached through the public API: the generator alone, and chosen random bits.

#include "codegen/generator.hpp"
#include "ops/random/random.hpp"

#include <claret/claret.hpp>

#include <gtest/gtest.h>

namespace claret {
namespace {

using codegen::Code;

/// b1 = exp(b0), over one axis.
codegen::KernelSpec exponential(int lanes, int group) {
  return {
      .instructions =
          {{.code = Code::Load, .type = Type::Float32},
           {.code = Code::Apply, .type = Type::Float32, .op = core::Op::exp, .arity = 1}},
      .accesses = {{.axes = 1, .buffer = 0, .unit = true}, {.axes = 1, .buffer = 1, .unit = true}},
      .buffers = {{Type::Float32, false}, {Type::Float32, true}},
      .stores = {{.value = 1, .access = 1}},
      .schedule = {.row_axes = 1, .lanes = lanes, .group = group},
      .target = {}};
}

TEST(generator, WritesExplicitVectorsWithNoDevice) {
  const std::string cpu = codegen::generate(exponential(16, 0));
  EXPECT_NE(cpu.find("float16 v1 = exp_float16(v0);"), std::string::npos) << cpu;
  EXPECT_NE(cpu.find("vload16"), std::string::npos);
  const std::string gpu = codegen::generate(exponential(4, 256));
  EXPECT_NE(gpu.find("*(global const float4*)p"), std::string::npos) << gpu;
  EXPECT_NE(gpu.find("reqd_work_group_size(256, 1, 1)"), std::string::npos);
}

TEST(random_bits, TheExtremesStayInTheUnitInterval) {
  for (const DType dtype : {float16, float32, default_queue().default_float()}) {
    const Array words = dtype == float64 ? to_device<std::uint64_t>({0, UINT64_MAX})
                                         : to_device<std::uint32_t>({0, UINT32_MAX});
    const Array ends = ops::to_unit_interval(words, dtype);
    EXPECT_TRUE(ends(0) == 0 && ends(1) > 0.999 && ends(1) < 1) << dtype;
  }
}

TEST(random_edges, NormalDrawsAreFinite) {
  const Array first = to_device<std::uint64_t>({0, 0, UINT64_MAX, UINT64_MAX});
  const Array second = to_device<std::uint64_t>({0, UINT64_MAX, 0, UINT64_MAX});
  for (const DType dtype : {float32, default_queue().default_float()}) {
    EXPECT_TRUE(all(isfinite(ops::to_normal(first, second, dtype)))) << dtype;
  }
}

} // namespace
} // namespace claret
