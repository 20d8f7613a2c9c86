// OpenCL's images and samplers, for your own kernels.
#pragma once

#include <claret/array.hpp>

namespace claret {

/// How an array becomes an image.
struct ImageOptions {
  /// Whether kernels see integers of 8 or 16 bits as floats, from 0 to 1 if they are unsigned and
  /// from -1 to 1 if not. They then use read_imagef and write_imagef.
  bool normalized = false;
  /// 1, 2 or 3. An array with one more axis has the channels along its last. By default that is so
  /// for an array of four axes, and for one of three whose last extent is at most 4.
  OptionalInt dimensions{};
};

/// An image of 1, 2 or 3 dimensions on a device. It is a handle: copying it shares the pixels.
///
/// Its x runs along the array's last axis of pixels, so `a(y, x)` is the pixel at (x, y). It has 1
/// to 4 channels, of float32, float16 or integers of up to 32 bits. Kernels read a channel that it
/// lacks as 0, or as 1 for alpha. Where the device stores more channels than it has, as all do for
/// three, a kernel's writes change those too.
class CLARET_API Image {
public:
  /// Copies an array into a new image, on the device. The lanes of vectors are the channels.
  explicit Image(const Array& pixels, const ImageOptions& options = {});

  /// Copies the pixels into a new array of shape() and dtype(), on the device.
  Array to_array() const;

  /// Returns the shape of the array that the image stands for.
  const Shape& shape() const;
  /// Returns the dtype of the array that the image stands for.
  DType dtype() const;
  /// Returns the number of pixels along x, y and z, as far as it has those. That is the global size
  /// of a launch with a work-item for each pixel.
  Dims extents() const;
  /// Returns the number of channels.
  int channels() const;
  /// Returns whether kernels see its integers as floats.
  bool is_normalized() const;
  /// Returns the queue that the image lives on.
  Queue queue() const;

private:
  friend detail::Access;
  explicit Image(std::shared_ptr<const detail::ImageState> state) : state_(std::move(state)) {}

  std::shared_ptr<const detail::ImageState> state_;
};

/// The argument for a `sampler_t`, which says how a kernel reads an image.
struct Sampler {
  /// Whether a read takes the nearest pixel, or interpolates between its neighbours.
  enum class Filter : std::uint8_t { Nearest, Linear };
  /// What lies beyond the edge. Repeat and MirroredRepeat need normalized coordinates.
  enum class Address : std::uint8_t { None, ClampToEdge, Clamp, Repeat, MirroredRepeat };

  Filter filter = Filter::Nearest;
  Address address = Address::ClampToEdge;
  /// Whether coordinates run from 0 to 1, instead of counting pixels.
  bool normalized_coordinates = false;
};

} // namespace claret
