// Sharing OpenCL objects with code that is not Claret's.

#include "support.hpp"

#include <claret/opencl.hpp>

namespace {

namespace bridge = cr::opencl;

/// A context, queue and buffer of 0..1023 that are the test's own.
class bridge_to_raw_objects : public testing::Test {
protected:
  bridge_to_raw_objects() { write(buffer, 0, ramp(1024)); }

  void write(const cl::Buffer& target, std::size_t first, const Items& values) const {
    const std::vector<std::int64_t> words(values.begin(), values.end());
    raw_queue.enqueueWriteBuffer(target, CL_TRUE, 8 * first, 8 * words.size(), words.data());
  }

  Items read(const cl::Buffer& source, std::size_t count) const {
    std::vector<std::int64_t> words(count);
    raw_queue.enqueueReadBuffer(source, CL_TRUE, 0, 8 * count, words.data());
    return {words.begin(), words.end()};
  }

  cl::Device device{bridge::handle(cr::default_device()), true};
  cl::Context context{device};
  cl::CommandQueue raw_queue{context, device};
  cl::Buffer buffer{context, CL_MEM_READ_WRITE, 8192};
  cr::Queue queue = bridge::adopt(raw_queue);
};

TEST_F(bridge_to_raw_objects, HandlesComeBackUnchanged) {
  EXPECT_EQ(bridge::command_queue(queue), raw_queue());
  EXPECT_EQ(bridge::context(queue), context());
  EXPECT_EQ(bridge::adopt(raw_queue), queue);
  EXPECT_EQ(bridge::adopt(device), queue.device());
  EXPECT_EQ(bridge::data(bridge::wrap(queue, buffer, {4}, cr::int64)), buffer());
}

constexpr const char* add_source = R"(
  typedef long Word;
  kernel void add(global Word* items, Word n, local int* unused) { items[get_global_id(0)] += n * FACTOR; })";

TEST_F(bridge_to_raw_objects, KernelsTakeBuffers) {
  const cr::Kernel add = cr::Program(add_source, "-D FACTOR=1", queue).kernel("add");
  const Array wrapped = bridge::wrap(queue, buffer, {3}, cr::int64);
  const Array before = wrapped + 0;
  add({.global = 2}, buffer, 10, cl::Local(4));
  add({.global = 1}, buffer(), 100, cl::Local(4));
  EXPECT_ITEMS(wrapped, 110, 11, 2);
  EXPECT_ITEMS(before, 0, 1, 2);
  const cl::Buffer foreign(cl::Context(bridge::context(cr::default_queue()), true), 0, 8);
  EXPECT_ERROR(ValueError, "another context", add.task(foreign, 1, cl::Local(4)));
  EXPECT_ERROR(TypeError, "(Word n): got a buffer", add.task(buffer, buffer, cl::Local(4)));
}

TEST_F(bridge_to_raw_objects, AnAdoptedKernelIsCheckedAndLeavesTheOriginalAlone) {
  const cl::Program program(context, add_source);
  ASSERT_EQ(program.build("-D FACTOR=2"), CL_SUCCESS);
  cl::Kernel own(program, "add");
  own.setArg(0, buffer);
  own.setArg(1, cl_long{5});
  own.setArg(2, cl::Local(4));
  const cr::Kernel adopted = bridge::adopt(queue, own);
  const Array a = cr::arange(4, queue);
  adopted({.global = 2}, a(slice(1, {}, 2)), 3, cl::Local(4));
  EXPECT_ITEMS(a, 0, 7, 2, 9);
  EXPECT_ERROR(TypeError, "got a float32 array",
               adopted.task(a.astype(cr::float32), 3, cl::Local(4)));
  raw_queue.enqueueNDRangeKernel(own, cl::NullRange, 1);
  EXPECT_EQ(read(buffer, 2), (Items{10, 1}));
  EXPECT_ERROR(ValueError, "another context", bridge::adopt(cr::default_queue(), own));

  const cl::Program loaded(context, {device}, program.getInfo<CL_PROGRAM_BINARIES>());
  ASSERT_EQ(loaded.build("-D FACTOR=2"), CL_SUCCESS);
  bridge::adopt(queue, cl::Kernel(loaded, "add")).task(a, cl_long{4}, cl::Local(4));
  EXPECT_ITEMS(a, 8, 7, 2, 9);
}

TEST_F(bridge_to_raw_objects, ErrorsNameABuffersFlagsAndTheOtherQueue) {
  Array constant = bridge::wrap(queue, cl::Buffer(context, CL_MEM_READ_ONLY, 8), {1}, cr::int64);
  EXPECT_ERROR(ValueError, "CL_MEM_READ_ONLY", constant.fill(1));
  EXPECT_ERROR(ValueError, "set_default_queue", constant + cr::arange(1));

  Array hidden =
      bridge::wrap(queue, cl::Buffer(context, CL_MEM_HOST_NO_ACCESS, 16), {2}, cr::int64);
  EXPECT_ERROR(ValueError, "CL_MEM_HOST_NO_ACCESS", hidden.set(std::vector<std::int64_t>{1, 2}));
  hidden.assign(cr::to_device({3, 4}, queue));
  EXPECT_ERROR(ValueError, "CL_MEM_HOST_NO_ACCESS", hidden.get<std::int64_t>());
  EXPECT_ITEMS(hidden.copy(), 3, 4);
}

TEST_F(bridge_to_raw_objects, WrapsWithOffsetAndStrides) {
  const Array view =
      bridge::wrap(queue, buffer, {2, 3}, cr::int64, {.offset = 32, .strides = {{8, -16}}});
  EXPECT_ITEMS(view, 4, 2, 0, 5, 3, 1);
  view(0) *= 10;
  EXPECT_EQ(read(buffer, 6), (Items{0, 1, 20, 3, 40, 5}));
}

TEST_F(bridge_to_raw_objects, AWrappedBufferIsReadAndWrittenAtOnce) {
  Array a = bridge::wrap(queue, buffer, {1024}, cr::int64);
  const Array twice = a * 2;
  const Array copy = a.copy();
  write(buffer, 0, {-1});
  EXPECT_EQ(items(twice), ramp(1024, 0, 2));
  EXPECT_EQ(items(copy), ramp(1024));
  a.fill(3);
  EXPECT_EQ(read(buffer, 1024), Items(1024, 3));
}

TEST_F(bridge_to_raw_objects, TwoWrapsOfOneBufferAreKnownToOverlap) {
  const cl_buffer_region upper{4096, 4096};
  const cl::Buffer part = buffer.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &upper);
  Array whole = bridge::wrap(queue, buffer, {1024}, cr::int64);
  whole(slice(512, {})) = bridge::wrap(queue, part, {512}, cr::int64).reverse();
  EXPECT_EQ(items(whole(slice(512, {}))), ramp(512, 1023, -1));
}

TEST_F(bridge_to_raw_objects, ABufferThatWasHandedOutIsNeverReused) {
  const cl::Buffer kept = bridge::buffer(cr::full({4}, 7, queue));
  cr::zeros({4}, cr::int64, queue).finish();
  EXPECT_EQ(read(kept, 4), Items(4, 7));
}

TEST_F(bridge_to_raw_objects, LazinessResumesAfterABorrow) {
  const Array a = cr::arange(4, queue);
  {
    const bridge::Borrow borrow(a, bridge::Intent::Write);
    const Array before = a + 1;
    write(borrow.buffer(), 1, {9});
    EXPECT_ITEMS(before, 1, 2, 3, 4);
  }
  const Meter meter(queue);
  const Array after = a + 1;
  EXPECT_EQ(meter.launches(), 0U);
  EXPECT_ITEMS(after, 1, 10, 3, 4);
  EXPECT_EQ(read(bridge::Borrow(after, bridge::Intent::Read).buffer(), 2), (Items{1, 10}));
}

TEST_F(bridge_to_raw_objects, EventsCrossInBothDirections) {
  cl::UserEvent gate(context);
  std::vector<std::int64_t> host(2);
  const cr::Event done = bridge::wrap(queue, buffer, {2}, cr::int64)
                             .get_async(host, {.wait_for = {bridge::adopt(gate)}});
  EXPECT_FALSE(done.is_complete());
  gate.setStatus(CL_COMPLETE);
  EXPECT_EQ(cl::Event(bridge::handle(done), true).wait(), CL_SUCCESS);
  EXPECT_EQ(host, (std::vector<std::int64_t>{0, 1}));
  NOT_ON_RUSTICL("gives times without profiling");
  EXPECT_ERROR(DeviceError, "CL_PROFILING_INFO_NOT_AVAILABLE", done.times());
}

TEST_F(bridge_to_raw_objects, AProfileSaysThatAQueueHasNoTimes) {
  NOT_ON_RUSTICL("has no times on any queue");
  const cr::Profile profile;
  EXPECT_ITEMS(cr::arange(2, queue) + 1, 1, 2);
  EXPECT_ITEMS(cr::arange(2) + 1, 1, 2);
  std::vector<cr::ProfileEntry> kernels = profile.entries();
  std::erase_if(kernels,
                [](const auto& entry) { return entry.kind != cr::ProfileEntry::Kind::Kernel; });
  EXPECT_EQ(std::ranges::count(kernels, false, &cr::ProfileEntry::is_timed), 1);
  EXPECT_EQ(std::ranges::count(kernels, true, &cr::ProfileEntry::is_timed), 1);
  EXPECT_NE(profile.table().find("   no times  "), std::string::npos) << profile;
}

TEST_F(bridge_to_raw_objects, AWaitListDoesNotBlockTheCheckOfIndices) {
  const Array picked = cr::take(stored({5, 6}), cr::to_device({1, 0}));
  cl::UserEvent gate(cl::Context(cr::opencl::context(picked.queue()), true));
  std::vector<float> host(2);
  const cr::Event done = picked.get_async(host, {.wait_for = {cr::opencl::adopt(gate)}});
  gate.setStatus(CL_COMPLETE);
  done.wait();
  EXPECT_EQ(host, (std::vector<float>{6, 5}));
}

TEST_F(bridge_to_raw_objects, WrapsHostMemoryThatIsNotAlignedForVectors) {
  alignas(64) std::array<float, 65> host{};
  const cr::Queue own = cr::default_queue();
  const cl::Buffer unaligned(cl::Context(cr::opencl::context(own), true), CL_MEM_USE_HOST_PTR,
                             64 * sizeof(float), &host[1]);
  Array a = cr::opencl::wrap(own, unaligned, {64}, cr::float32);
  a += 1;
  EXPECT_ITEMS(cr::sum(a * 2), 128);
}

TEST_F(bridge_to_raw_objects, RefusesWhatDoesNotFit) {
  const auto wrap = [&](const cr::Shape& shape, const bridge::WrapOptions& options) {
    return bridge::wrap(queue, buffer, shape, cr::int64, options);
  };
  EXPECT_ERROR(ValueError, "does not fit in the buffer's 8192 bytes", wrap({1024}, {.offset = 8}));
  EXPECT_ERROR(ValueError, "does not fit", wrap({2}, {.strides = {{-8}}}));
  EXPECT_ERROR(ValueError, "not aligned", wrap({2}, {.offset = 4}));
  EXPECT_ERROR(ValueError, "read-only", wrap({2}, {.strides = cr::Strides(0)}).fill(1));
  EXPECT_ERROR(ValueError, "another context",
               bridge::wrap(cr::default_queue(), buffer, {1}, cr::int8));
  EXPECT_ERROR(ValueError, "null", bridge::adopt(cl_command_queue{}));
}

} // namespace
