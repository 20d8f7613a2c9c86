// Images and samplers, and kernels that take OpenCL's own objects.

#include "support.hpp"

#include <claret/opencl.hpp>

namespace {

namespace bridge = cr::opencl;
using cr::Image;
using cr::Sampler;

constexpr const char* source = R"(
  kernel void sample(read_only image2d_t image, sampler_t sampler, float2 at, global float4* out) {
    *out = read_imagef(image, sampler, at);
  }
  kernel void twice(read_only image2d_t from, write_only image2d_t to) {
    const int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(to, at, 2 * read_imagef(from, at));
  }
  kernel void corners(read_only image1d_t line, read_only image3d_t block, global int* out) {
    out[0] = read_imagei(line, 2).x;
    out[1] = read_imagei(block, (int4)(4, 0, 1, 0)).x;
  })";

class images : public testing::Test {
protected:
  void SetUp() override {
    if (device.getInfo<CL_DEVICE_IMAGE_SUPPORT>() == CL_FALSE) GTEST_SKIP() << "no images";
  }

  cr::Kernel kernel(const std::string& name) const { return cr::Program(source).kernel(name); }

  Items sampled(const cr::KernelArgument& image, const cr::KernelArgument& sampler, float x,
                float y) const {
    const Array out = cr::zeros(4, cr::float32);
    kernel("sample").task(image, sampler, cr::vec::make_float2(x, y), out);
    return items(out);
  }

  cl::Device device{bridge::handle(cr::default_device()), true};
  cl::Context context{bridge::context(cr::default_queue()), true};
  Array square = stored({0, 4, 8, 12}, cr::float32, {2, 2});
};

TEST_F(images, GiveTheirArraysBack) {
  for (const cr::DType dtype : {cr::uint8, cr::int16, cr::int32, cr::float16, cr::float32}) {
    for (const cr::Shape& shape : {cr::Shape{7},
                                   {3, 5},
                                   {3, 5, 1},
                                   {3, 5, 2},
                                   {3, 5, 3},
                                   {3, 5, 4},
                                   {2, 3, 5},
                                   {2, 3, 5, 3}}) {
      const Array all = cr::arange(2 * cr::empty(shape).size()).astype(dtype);
      for (const Array& view : {all(slice({}, {}, -2)), all(slice(all.size() / 2, {}))}) {
        const Array back = Image(view.reshape(shape)).to_array();
        EXPECT_EQ(back.shape(), shape);
        EXPECT_EQ(back.dtype(), dtype);
        EXPECT_TRUE(same(items(back), items(view)));
      }
    }
  }
  for (const cr::DType dtype : {cr::vec::float2, cr::vec::float3, cr::vec::uchar4}) {
    const Array vectors = square.astype(dtype);
    EXPECT_TRUE(cr::array_equal(Image(vectors).to_array(), vectors));
    EXPECT_EQ(Image(vectors).channels(), dtype.lanes());
  }
  EXPECT_EQ(Image(square, {.dimensions = 1}).channels(), 2);
  EXPECT_EQ(Image(cr::zeros({4, 3, 2}, cr::uint8), {.dimensions = 3}).extents(),
            (cr::Dims{2, 3, 4}));
}

TEST_F(images, AreSampled) {
  const Image image(square);
  square.fill(-1);
  EXPECT_TRUE(same(sampled(image, Sampler{}, 9, 0), {4, 0, 0, 1}));
  EXPECT_TRUE(same(sampled(image, Sampler{Sampler::Filter::Linear}, 1, 1), {6, 0, 0, 1}));
  const Sampler tiled{.address = Sampler::Address::Repeat, .normalized_coordinates = true};
  EXPECT_TRUE(same(sampled(image, tiled, 1.25F, 1.75F), {8, 0, 0, 1}));
  const Image colours(stored({0, 51, 255}, cr::uint8, {1, 1, 3}), {.normalized = true});
  EXPECT_TRUE(same(sampled(colours, Sampler{}, 0, 0), {0, 0.2, 1, 1}, 1e-6));

  const Array out = cr::zeros(2, cr::int32);
  kernel("corners").task(Image(cr::arange(5, cr::int32)),
                         Image(cr::arange(30, cr::int16).reshape(2, 3, 5)), out);
  EXPECT_ITEMS(out, 2, 19);
}

TEST_F(images, OfEachFormatAreReadAndWritten) {
  std::vector dtypes{cr::float32, cr::float16, cr::uint8, cr::uint16};
  // A device need not have signed normalized formats.
  std::vector<cl::ImageFormat> formats;
  context.getSupportedImageFormats(CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, &formats);
  for (const auto& [order, type] : std::vector<cl_image_format>(formats.begin(), formats.end())) {
    if (order == CL_RGBA && type == CL_SNORM_INT8) dtypes.push_back(cr::int8);
    if (order == CL_RGBA && type == CL_SNORM_INT16) dtypes.push_back(cr::int16);
  }
  for (const cr::DType dtype : dtypes) {
    for (const int channels : {1, 2, 3, 4}) {
      const cr::ImageOptions options{.normalized = dtype.kind() != cr::Kind::Real};
      const Array pixels = cr::arange(6 * channels).reshape(2, 3, channels).astype(dtype);
      const Image target(cr::zeros_like(pixels), options);
      kernel("twice")({.global = target.extents()}, Image(pixels, options), target);
      EXPECT_TRUE(same(items(target.to_array()), items(2 * pixels))) << dtype << ' ' << channels;
    }
  }
}

TEST_F(images, MayBeOpenClsOwn) {
  std::vector<float> pixels{1, 2, 3, 4, 5, 6, 7, 8};
  const cl::Image2D own(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, {CL_RGBA, CL_FLOAT}, 2, 1,
                        0, pixels.data());
  const cl::Sampler linear(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR);
  EXPECT_TRUE(same(sampled(own, linear, 1, 0.5), {3, 4, 5, 6}));
  EXPECT_TRUE(same(sampled(own(), linear(), 0, 0.5), {1, 2, 3, 4}));
  const Image adopted = bridge::adopt(cr::default_queue(), own);
  EXPECT_EQ(bridge::handle(adopted), own());
  EXPECT_SHAPE(adopted, 1, 2, 4);
  EXPECT_TRUE(same(items(adopted.to_array()), ramp(8, 1)));
  EXPECT_ERROR(TypeError, "CL_MEM_READ_ONLY", kernel("twice").task(Image(square), own));
}

TEST_F(images, ThatChangeAreSeenByACompiledFunctionAndAreConstantsOfAGradient) {
  const Image image(square);
  const auto read = [&](const Array& weights) {
    const Array out = cr::zeros(4, cr::float32);
    kernel("sample").task(image, Sampler{}, cr::vec::make_float2(1, 1), out);
    return cr::sum(out * weights) + image.to_array()(0, 1);
  };
  const Array ones = cr::ones(4, cr::float32);
  const auto compiled = cr::compile(read);
  EXPECT_ITEMS(compiled(ones), 17);
  kernel("twice")({.global = {2, 2}}, Image(square), image);
  const double alpha = sampled(image, Sampler{}, 1, 1)[3];
  EXPECT_ITEMS(compiled(ones), 32 + alpha);
  EXPECT_ITEMS(cr::grad(read)(ones), 24, 0, 0, alpha);
  EXPECT_ERROR(ValueError, "cannot pass an image", cr::compile(read, {.strict = true})(ones));
  const auto through = [](const Array& x) { return Image(x).to_array().sum(); };
  EXPECT_ERROR(Error, "stop_gradient", cr::grad(through)(square));
}

TEST_F(images, SayWhatIsWrong) {
  const Image image(square);
  EXPECT_ERROR(TypeError, "cannot hold int64", Image(cr::arange(3)));
  EXPECT_ERROR(TypeError, "can be normalized", Image(square, {.normalized = true}));
  EXPECT_ERROR(ValueError, "1 to 4 channels", Image(cr::zeros({2, 2, 2, 5}, cr::uint8)));
  EXPECT_ERROR(ValueError, "at least one pixel", Image(square(slice(0))));
  EXPECT_ERROR(ValueError, "pixels along y", Image(cr::empty({1 << 30, 1}, cr::uint8)));
  EXPECT_ERROR(TypeError, "make an Image of it", sampled(square, Sampler{}, 0, 0));
  EXPECT_ERROR(TypeError, "got an image1d_t", sampled(Image(square(0)), Sampler{}, 0, 0));
  EXPECT_ERROR(TypeError, "(sampler_t sampler): got the number", sampled(image, 1, 0, 0));
  EXPECT_ERROR(ValueError, "needs normalized coordinates",
               sampled(image, Sampler{.address = Sampler::Address::Repeat}, 0, 0));
  EXPECT_ERROR(ValueError, "cannot be filtered linearly",
               sampled(Image(square.astype(cr::uint8)), Sampler{Sampler::Filter::Linear}, 0, 0));
  EXPECT_ERROR(ValueError, "also reads this image", kernel("twice").task(image, image));
}

} // namespace
