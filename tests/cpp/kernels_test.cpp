// The user's own kernels.

#include "support.hpp"

#include <random>

namespace {

constexpr const char* source = R"(
typedef float real;
typedef struct { int count; float step; } Walk;

kernel void scale(global real* items, float factor) { items[get_global_id(0)] *= factor; }

kernel void copy(global const float* from, global float* to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}

kernel void echo(global float* out, constant int* table, char small, ulong large, float4 vector,
                 Walk walk) {
  out[0] = table[1];
  out[1] = small;
  out[2] = large >> 60;
  out[3] = vector.w;
  out[4] = walk.count * walk.step;
}

kernel void mirror(global float* items, local float* tile) {
  tile[get_local_id(0)] = items[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  items[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void place(global int* out) {
  out[get_global_id(2) - get_global_offset(2)] =
      100 * get_global_id(0) + 10 * get_global_id(1) + get_global_id(2);
})";

struct Walk {
  int count;
  float step;
};

cr::Kernel kernel(const std::string& name) {
  return cr::Program(source).kernel(name);
}

cr::NDRange over(const Array& a) {
  return {.global = a.size()};
}

TEST(kernels, TakeEveryKindOfArgument) {
  const Array out = cr::empty({5}, cr::float32);
  kernel("echo").task(out, cr::to_device({1, 2}) * 10, -3, UINT64_MAX,
                      cr::vec::make_float4(1, 2, 3, 4), Walk{3, 0.5});
  EXPECT_ITEMS(out, 20, -3, 15, 4, 1.5);

  const Array a = stored(ramp(6));
  kernel("mirror")({.global = 6, .local = 3}, a, cr::local_memory<float>(3));
  EXPECT_ITEMS(a, 2, 1, 0, 5, 4, 3);
}

TEST(kernels, ThreeDimensionsWithAnOffset) {
  const Array out = cr::zeros({2}, cr::int32);
  kernel("place")({.global = {1, 1, 2}, .offset = {3, 4, 5}}, out);
  EXPECT_ITEMS(out, 345, 346);
}

TEST(kernels, WhatIsWrittenLandsInTheView) {
  const std::vector<std::function<Array(const Array&)>> views{
      [](const Array& m) { return m; },
      [](const Array& m) { return m(1); }, // aligned, so a sub-buffer will do
      [](const Array& m) { return m(2, slice(1, 9)); },
      [](const Array& m) { return m(slice(), 5); },
      [](const Array& m) { return m.transpose().reverse(); },
  };
  for (const auto& view : views) {
    const Array m = stored(ramp(3072), cr::float32, {3, 1024});
    const Array wanted = m.copy();
    view(wanted).assign(-view(m));
    const Array seen = cr::empty(view(m).size(), cr::float32);
    kernel("scale")(over(seen), view(m), -1).wait();
    kernel("copy")(over(seen), view(m), seen);
    EXPECT_EQ(items(m), items(wanted));
    EXPECT_EQ(items(seen), items(view(wanted)));
  }
}

TEST(kernels, ReadingLeavesPendingValuesPending) {
  const Array a = stored({1, 2});
  const Array pending = a + 1;
  const Array out = cr::empty_like(a);
  const Meter meter;
  kernel("copy")(over(a), a, out);
  EXPECT_EQ(meter.launches(), 1U);
  kernel("copy")(over(a), cr::broadcast_to(pending(1), {2}), out);
  EXPECT_ITEMS(out, 3, 3);
}

TEST(kernels, OverlappingArguments) {
  const Array a = stored(ramp(4));
  kernel("copy")({.global = 2}, a(slice({}, {}, 2)), a(slice(1, {}, 2)));
  kernel("copy")(over(a), a, a);
  EXPECT_ERROR(ValueError, "overlaps argument 1 (from)", kernel("copy")(over(a), a.reverse(), a));
  EXPECT_ITEMS(a, 0, 0, 2, 2);
}

TEST(kernels, NothingToDo) {
  const Meter meter;
  EXPECT_TRUE(kernel("scale")({.global = 0}, cr::zeros({0}, cr::float32), 2).is_complete());
  EXPECT_EQ(meter.launches(), 0U);
}

TEST(kernels, WrongArgumentsAreRefused) {
  const Array a = stored({1, 2, 3, 4});
  const Array ints = cr::zeros({4}, cr::int32);
  const cr::Kernel scale = kernel("scale");
  const auto v = cr::vec::make_float4(0, 0, 0, 0);
  EXPECT_ERROR(TypeError, "kernel 'scale', argument 2 (float factor): got an int32 array",
               scale(over(a), a, ints));
  EXPECT_ERROR(TypeError, "argument 1 (global real* items): got an int32", scale(over(a), ints, 2));
  EXPECT_ERROR(TypeError, "got the number 1", scale(over(a), 1, 2));
  EXPECT_ERROR(TypeError, "takes 2 arguments", scale(over(a), a));
  EXPECT_ERROR(TypeError, "got a float4 value", scale(over(a), a, v));
  EXPECT_ERROR(ValueError, "read-only", scale(over(a), cr::broadcast_to(a(0), {4}), 2));
  EXPECT_ERROR(TypeError, "got the number 0.5", kernel("echo").task(a, ints, 0.5, 1, v, Walk{}));
  EXPECT_ERROR(OverflowError, "128 is out", kernel("echo").task(a, ints, 128, 1, v, Walk{}));
  EXPECT_ERROR(TypeError, "a struct of 12 bytes, but the kernel's has 8",
               kernel("echo").task(a, ints, 1, 1, v, std::array<int, 3>{}));
  EXPECT_ERROR(ValueError, "local memory", kernel("mirror").task(a, cr::LocalMemory{1U << 30}));
  EXPECT_ITEMS(a, 1, 2, 3, 4);
}

TEST(kernels, TypesAreCheckedBesideOneThatHasNoSize) {
  const cr::Program program(R"(
    typedef float real;
    typedef enum { Off, On } Switch;
    struct Hidden;
    kernel void hide(global struct Hidden* p) {}
    kernel void put(global real* p, real value, Switch state) { *p = state == On ? value : 0; }
    kernel void triples(global float3* p) { *p = 1; })");
  enum class Switch : std::int32_t { Off, On }; // NOLINT(performance-enum-size): as the kernel's
  const Array a = cr::zeros({1}, cr::float32);
  program.kernel("put").task(a, 2.5, Switch::On);
  EXPECT_ITEMS(a, 2.5);
  EXPECT_ERROR(TypeError, "int8 array", program.kernel("put").task(cr::zeros({4}, cr::int8), 1, 1));
  EXPECT_ERROR(TypeError, "smaller than one float3", program.kernel("triples").task(a));
  EXPECT_ERROR(TypeError, "the room of 4",
               program.kernel("triples").task(cr::zeros({4, 3}, cr::float32)));
}

TEST(kernels, TooMuchLocalMemoryOfItsOwnIsAnError) {
  EXPECT_ERROR(Error, "",
               cr::Program(R"(kernel void f(global float* p) {
    volatile local float tile[1 << 24];
    tile[(int)p[0]] = 1;
    p[0] = tile[0];
  })")
                   .kernel("f")
                   .task(cr::zeros({1}, cr::float32)));
}

TEST(kernels, AnIncludeIsFoundInAFolderWithASpace) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch / "my kernels");
  scratch.write("my kernels/value.h", "#define VALUE 7");
  const Array out = cr::zeros({1}, cr::int32);
  const char* const text = "#include \"value.h\"\nkernel void f(global int* p) { *p = VALUE; }";
  cr::Program::from_file(scratch.write("my kernels/f.cl", text)).kernel("f").task(out);
  EXPECT_ITEMS(out, 7);
}

TEST(kernels, WrongRangesAreRefused) {
  const Array a = stored({1, 2, 3, 4});
  const cr::Kernel scale = kernel("scale");
  EXPECT_ERROR(ValueError, "local size (3,) does not divide global size (4,)",
               scale({.global = 4, .local = 3}, a, 2));
  EXPECT_ERROR(ValueError, "differ in dimensions", scale({.global = 4, .local = {2, 1}}, a, 2));
  EXPECT_ERROR(ValueError, "1 to 3 dimensions", scale({}, a, 2));
  EXPECT_ERROR(ValueError, "limit", scale({.global = 1 << 20, .local = 1 << 20}, a, 2));
  EXPECT_ITEMS(a, 1, 2, 3, 4);
}

TEST(kernels, SignaturesCanBeRead) {
  EXPECT_EQ(cr::Program(source).kernel_names(),
            (std::vector<std::string>{"copy", "echo", "mirror", "place", "scale"}));
  const cr::Parameter items = kernel("scale").parameters().at(0);
  EXPECT_EQ(items.name, "items");
  EXPECT_EQ(items.dtype, cr::float32);
  EXPECT_EQ(items.space, cr::Parameter::Space::Global);
  EXPECT_ERROR(ValueError, "no kernel 'scal'; it has [copy, ", kernel("scal"));
}

TEST(kernels, ABuildErrorCarriesTheLog) {
  const char* const broken = "kernel void f(global int* p) { *p = nowhere; }";
  EXPECT_ERROR(BuildError, "CL_BUILD_PROGRAM_FAILURE", cr::Program{broken});
  EXPECT_ERROR(BuildError, "nowhere", cr::Program{broken});
  EXPECT_ERROR(FileError, "missing.cl", cr::Program::from_file("missing.cl"));
}

TEST(kernels, WarningsAreThereOnRequest) {
  NOT_ON_RUSTICL("logs no warnings");
  // A body of its own each time, since a driver's cache may drop the log.
  const std::string unique = std::to_string(std::random_device()());
  const cr::Program program(
      "#warning mind the gap\nkernel void f(global uint* p) { *p = " + unique + "u; }");
  EXPECT_NE(program.build_log().find("mind the gap"), std::string::npos);
}

TEST(kernels, EachBodyAndSetOfOptionsRunsItsOwnCode) {
  const auto run = [](const std::string& value, const std::string& options) {
    const Array out = cr::zeros({1}, cr::int32);
    cr::Program("kernel void f(global int* p) { *p = " + value + "; }", options)
        .kernel("f")
        .task(out);
    return out.item<int>();
  };
  EXPECT_EQ(run("1", ""), 1);
  EXPECT_EQ(run("2", ""), 2);
  EXPECT_EQ(run("N", "-D N=3"), 3);
  EXPECT_EQ(run("N", "-D N=4"), 4);
  const Meter meter;
  EXPECT_EQ(run("1", ""), 1);
  EXPECT_EQ(meter.builds(), 0U);
}

TEST(kernels, AChangedIncludeIsSeen) {
  const Scratch scratch;
  const auto path =
      scratch.write("f.cl", "#include \"n.h\"\nkernel void f(global int* p) { *p = N; }");
  for (const int n : {5, 6}) {
    scratch.write("n.h", "#define N " + std::to_string(n) + "\n");
    const Array out = cr::zeros({1}, cr::int32);
    cr::Program::from_file(path).kernel("f").task(out);
    EXPECT_EQ(out.item<int>(), n);
  }
}

} // namespace
