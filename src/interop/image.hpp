// What an Image handle points at, and OpenCL's terms for images and samplers.
#pragma once

#include "ops/state.hpp"
#include "runtime/cl.hpp"

#include <claret/image.hpp>

namespace claret::detail {

struct ImageState {
  ops::EnginePtr engine;
  cl::Memory image;
  /// These two are the array's.
  Shape shape;
  DType dtype;
  Dims extents;
  int channels;
  /// It is 4 if the device has no format with as few channels.
  int stored_channels;
  bool is_normalized;
};

} // namespace claret::detail

namespace claret::interop {

Image adopt_image(const ops::EnginePtr& engine, const cl::Memory& image);

/// A memory object's type in OpenCL C, such as "image2d_t", or "buffer".
std::string_view type_name(const cl::Memory& memory);

Sampler describe_sampler(cl_sampler sampler);
cl_sampler sampler_for(detail::Engine& engine, const Sampler& sampler);

} // namespace claret::interop
