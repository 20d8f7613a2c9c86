#include "interop/image.hpp"

#include "core/error.hpp"
#include "ops/logger.hpp"
#include "runtime/device.hpp"
#include "runtime/quirks.hpp"
#include "runtime/stream.hpp"

#include <claret/opencl.hpp>

namespace claret {
namespace {

using detail::ImageState;
using runtime::query;

struct ChannelType {
  cl_channel_type code;
  DType dtype;
  bool is_normalized = false;
};

constexpr ChannelType channel_types[] = {
    {CL_FLOAT, float32},           {CL_HALF_FLOAT, float16},     {CL_SIGNED_INT8, int8},
    {CL_SIGNED_INT16, int16},      {CL_SIGNED_INT32, int32},     {CL_UNSIGNED_INT8, uint8},
    {CL_UNSIGNED_INT16, uint16},   {CL_UNSIGNED_INT32, uint32},  {CL_SNORM_INT8, int8, true},
    {CL_SNORM_INT16, int16, true}, {CL_UNORM_INT8, uint8, true}, {CL_UNORM_INT16, uint16, true}};

/// By the number of dimensions, less one.
constexpr cl_mem_object_type image_types[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                              CL_MEM_OBJECT_IMAGE3D};

/// In the order of Sampler::Address.
constexpr cl_addressing_mode addressing_modes[] = {CL_ADDRESS_NONE, CL_ADDRESS_CLAMP_TO_EDGE,
                                                   CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                   CL_ADDRESS_MIRRORED_REPEAT};

constexpr int most_channels = 4;

cl_channel_type channel_type_of(DType lane, bool is_normalized) {
  for (const ChannelType& type : channel_types) {
    if (type.dtype == lane && type.is_normalized == is_normalized) return type.code;
  }
  if (is_normalized)
    core::fail<TypeError>("Image: only integers of 8 or 16 bits can be normalized, not {}", lane);
  core::fail<TypeError>(
      "Image: a channel cannot hold {}; cast it to float32, float16 or an integer "
      "of up to 32 bits",
      lane);
}

/// A view whose axes are the pixels' and then the channels'.
Array with_channel_axis(const Array& pixels, OptionalInt dimensions) {
  const bool is_vector = pixels.dtype().lanes() > 1;
  const Array items = is_vector ? lanes(pixels) : pixels;
  const int rank = items.ndim();
  const bool seems_coloured = rank > 3 || (rank == 3 && items.shape(-1) <= most_channels);
  const std::int64_t count = dimensions.value_or(is_vector || seems_coloured ? rank - 1 : rank);
  const bool has_channels = count == rank - 1;
  if (count < 1 || count > 3 || (!has_channels && (is_vector || count != rank)) ||
      (has_channels && items.shape(-1) > most_channels) || items.size() == 0) {
    core::fail<ValueError>(
        "Image: {} {} is no {}-d image; that has 1 to 3 dimensions, at least one "
        "pixel, and 1 to 4 channels",
        pixels.dtype(), pixels.shape(), count);
  }
  return has_channels ? items : Array(items(ellipsis, newaxis));
}

void check_limits(const Device& device, const Dims& extents) {
  const cl::Device& handle = runtime::handle(device);
  if (query<CL_DEVICE_IMAGE_SUPPORT>(handle) == CL_FALSE)
    core::fail<ValueError>("Image: device '{}' has no images", device.name());
  const Dims limits = extents.size() == 3 ? Dims{query<CL_DEVICE_IMAGE3D_MAX_WIDTH>(handle),
                                                 query<CL_DEVICE_IMAGE3D_MAX_HEIGHT>(handle),
                                                 query<CL_DEVICE_IMAGE3D_MAX_DEPTH>(handle)}
                                          : Dims{query<CL_DEVICE_IMAGE2D_MAX_WIDTH>(handle),
                                                 query<CL_DEVICE_IMAGE2D_MAX_HEIGHT>(handle)};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] <= limits[axis]) continue;
    core::fail<ValueError>("Image: {} pixels along {} are more than the {} that device '{}' allows",
                           extents[axis], "xyz"[axis], limits[axis], device.name());
  }
}

/// The format with the fewest channels that will do, and how many those are.
std::pair<cl_image_format, int> choose_format(const ImageState& state, cl_channel_type type) {
  std::vector<cl::ImageFormat> formats;
  runtime::check(state.engine->stream().context().getSupportedImageFormats(
                     CL_MEM_READ_WRITE, image_types[state.extents.size() - 1], &formats),
                 "listing the formats of images");
  const bool needs_all =
      type == CL_HALF_FLOAT && runtime::needs_four_half_channels(state.engine->device().info());
  const int fewest = needs_all ? most_channels : state.channels;
  for (const auto& [order, channels] : {std::pair{CL_R, 1}, {CL_RG, 2}, {CL_RGBA, most_channels}}) {
    for (const cl::ImageFormat& format : formats) {
      if (channels >= fewest && std::cmp_equal(format.image_channel_order, order) &&
          format.image_channel_data_type == type)
        return {format, channels};
    }
  }
  core::fail<TypeError>("Image: device '{}' has no {}-d images of {}{}",
                        state.engine->device().name(), state.extents.size(),
                        state.is_normalized ? "normalized " : "", state.dtype);
}

std::array<std::size_t, 3> region_of(const ImageState& state) {
  std::array<std::size_t, 3> region{1, 1, 1};
  std::ranges::copy(state.extents, region.begin());
  return region;
}

constexpr std::array<std::size_t, 3> corner{};

cl::Memory allocate_image(const ImageState& state, const cl_image_format& format) {
  const auto [width, height, depth] = region_of(state);
  cl_image_desc description{};
  description.image_type = image_types[state.extents.size() - 1];
  description.image_width = width;
  description.image_height = height;
  description.image_depth = depth;
  cl_int status = CL_SUCCESS;
  cl::Memory image(clCreateImage(state.engine->stream().context()(), CL_MEM_READ_WRITE, &format,
                                 &description, nullptr, &status),
                   false);
  runtime::check(status, "making an image");
  return image;
}

/// An array that is laid out as the image is.
Array blank_pixels(const ImageState& state) {
  return zeros(core::joined(core::reversed(state.extents), state.stored_channels),
               DType(state.dtype.scalar_type()), ops::Access::make<Queue>(state.engine));
}

/// The channels that are added hold what a kernel reads from one that an image lacks.
Array as_stored(const ImageState& state, const Array& items) {
  if (state.stored_channels == state.channels) return items.is_contiguous() ? items : items.copy();
  Array padded = blank_pixels(state);
  padded(ellipsis, slice(state.channels)) = items;
  padded(ellipsis, -1) = state.is_normalized ? iinfo(items.dtype()).max : 1;
  return padded;
}

void copy_in(const ImageState& state, const Array& stored) {
  const opencl::Borrow source(stored, opencl::Intent::Read);
  const auto lock = state.engine->lock();
  runtime::check(
      clEnqueueCopyBufferToImage(state.engine->stream().lend_queue()(), source.data(),
                                 state.image(), static_cast<std::size_t>(stored.offset()),
                                 corner.data(), region_of(state).data(), 0, nullptr, nullptr),
      "copying an array to an image");
}

Array copy_out(const ImageState& state) {
  const ops::AudienceScope unlogged({});
  Array stored = blank_pixels(state);
  const opencl::Borrow target(stored, opencl::Intent::Write);
  const auto lock = state.engine->lock();
  runtime::check(clEnqueueCopyImageToBuffer(state.engine->stream().lend_queue()(), state.image(),
                                            target.data(), corner.data(), region_of(state).data(),
                                            0, 0, nullptr, nullptr),
                 "copying an image to an array");
  return stored;
}

} // namespace

Image::Image(const Array& pixels, const ImageOptions& options) {
  ops::note_read("Image", pixels, "cannot make an image; do that outside it");
  const ops::AudienceScope unlogged({});
  ops::refuse_structs("Image", pixels.dtype());
  const Array items = with_channel_axis(pixels, options.dimensions);
  const cl_channel_type type = channel_type_of(items.dtype(), options.normalized);
  const Dims extents = core::reversed(core::part(items.shape(), 0, items.shape().size() - 1));
  const auto channels = static_cast<int>(items.shape(-1));
  const ops::EnginePtr& engine = ops::state(pixels).engine;
  runtime::enter_driver();
  check_limits(engine->device(), extents);

  const auto state =
      runtime::make_guarded<ImageState>(engine, cl::Memory(), pixels.shape(), pixels.dtype(),
                                        extents, channels, channels, options.normalized);
  const auto [format, stored_channels] = choose_format(*state, type);
  state->stored_channels = stored_channels;
  state->image = allocate_image(*state, format);
  copy_in(*state, as_stored(*state, items));
  state_ = state;
}

Array Image::to_array() const {
  ops::cannot_replay("to_array", "cannot read an image; do that outside it");
  const Array stored = copy_out(*state_);
  if (ops::is_logging()) ops::current_logger()->log_upload(stored);
  const int kept = std::max(channels(), dtype().padded_lanes());
  const Array items = kept < stored.shape(-1) ? stored(ellipsis, slice(kept)).copy() : stored;
  return items.view(dtype()).reshape(shape());
}

const Shape& Image::shape() const {
  return state_->shape;
}
DType Image::dtype() const {
  return state_->dtype;
}
Dims Image::extents() const {
  return state_->extents;
}
int Image::channels() const {
  return state_->channels;
}
bool Image::is_normalized() const {
  return state_->is_normalized;
}
Queue Image::queue() const {
  return ops::Access::make<Queue>(state_->engine);
}

namespace interop {

Image adopt_image(const ops::EnginePtr& engine, const cl::Memory& image) {
  const auto* const type = std::ranges::find(image_types, query<CL_MEM_TYPE>(image));
  if (type == std::end(image_types))
    core::fail<TypeError>("adopt: got a {}, and not a 1-d, 2-d or 3-d image", type_name(image));
  const auto get = [&](cl_image_info what, auto value) {
    runtime::check(clGetImageInfo(image(), what, sizeof value, &value, nullptr),
                   "querying an image");
    return value;
  };
  const cl_channel_type code = get(CL_IMAGE_FORMAT, cl_image_format{}).image_channel_data_type;
  const auto* const channel = std::ranges::find(channel_types, code, &ChannelType::code);
  if (channel == std::end(channel_types))
    throw TypeError("adopt: the image packs its channels into bits, which no dtype does");
  const auto channels = static_cast<int>(Int(get(CL_IMAGE_ELEMENT_SIZE, std::size_t{})).value /
                                         channel->dtype.itemsize());
  Dims extents{get(CL_IMAGE_WIDTH, std::size_t{}), get(CL_IMAGE_HEIGHT, std::size_t{}),
               get(CL_IMAGE_DEPTH, std::size_t{})};
  extents.resize(static_cast<std::size_t>(type - std::begin(image_types)) + 1);
  Shape shape = core::reversed(extents);
  if (channels > 1) shape.push_back(channels);
  return ops::Access::make<Image, std::shared_ptr<const ImageState>>(
      runtime::make_guarded<ImageState>(engine, image, shape, channel->dtype, extents, channels,
                                        channels, channel->is_normalized));
}

std::string_view type_name(const cl::Memory& memory) {
  switch (query<CL_MEM_TYPE>(memory)) {
    case CL_MEM_OBJECT_BUFFER: return "buffer";
    case CL_MEM_OBJECT_IMAGE1D: return "image1d_t";
    case CL_MEM_OBJECT_IMAGE1D_ARRAY: return "image1d_array_t";
    case CL_MEM_OBJECT_IMAGE1D_BUFFER: return "image1d_buffer_t";
    case CL_MEM_OBJECT_IMAGE2D: return "image2d_t";
    case CL_MEM_OBJECT_IMAGE2D_ARRAY: return "image2d_array_t";
    case CL_MEM_OBJECT_IMAGE3D: return "image3d_t";
    default: return "pipe";
  }
}

Sampler describe_sampler(cl_sampler sampler) {
  const cl::Sampler given(sampler, true);
  const auto* const mode =
      std::ranges::find(addressing_modes, query<CL_SAMPLER_ADDRESSING_MODE>(given));
  return {query<CL_SAMPLER_FILTER_MODE>(given) == CL_FILTER_LINEAR ? Sampler::Filter::Linear
                                                                   : Sampler::Filter::Nearest,
          static_cast<Sampler::Address>(mode - std::begin(addressing_modes)),
          query<CL_SAMPLER_NORMALIZED_COORDS>(given) != CL_FALSE};
}

cl_sampler sampler_for(detail::Engine& engine, const Sampler& sampler) {
  const auto lock = engine.lock();
  return engine.stream().sampler(
      sampler.normalized_coordinates, addressing_modes[static_cast<std::size_t>(sampler.address)],
      sampler.filter == Sampler::Filter::Linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
}

} // namespace interop
} // namespace claret
