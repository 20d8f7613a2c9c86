// A filter that samples an image: it twists a picture about its centre, and writes it to a file.
//
// Array code draws the picture and measures the result. The device's sampler interpolates.

#include "picture.hpp"

#include <iostream>

namespace cr = claret;

constexpr const char* source = R"(
kernel void swirl(read_only image2d_t picture, sampler_t sampler, float turn, global float* out) {
  const int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  const float2 centre = convert_float2(get_image_dim(picture)) / 2;
  const float2 arm = convert_float2(pixel) + 0.5f - centre;
  const float angle = turn * max(1 - length(arm) / centre.y, 0.0f);
  const float2 from = centre + cos(angle) * arm + sin(angle) * (float2)(-arm.y, arm.x);
  out[pixel.y * get_image_width(picture) + pixel.x] = read_imagef(picture, sampler, from).x;
})";

int main(int argc, char** argv) try {
  const auto [x, y] = cr::meshgrid(cr::arange(400), cr::arange(300));
  const cr::Array board = ((x / 25).astype(cr::int32) + (y / 25).astype(cr::int32)) % 2;
  const cr::Image picture(board.astype(cr::float32));

  const cr::Array twisted = cr::empty_like(board, cr::float32);
  const cr::Kernel swirl = cr::Program(source).kernel("swirl");
  swirl({.global = picture.extents()}, picture, cr::Sampler{cr::Sampler::Filter::Linear}, 3,
        twisted);

  const cr::Array has_moved = cr::absolute(twisted - board) > 0.5;
  std::cout.precision(2);
  std::cout << "mean shade: " << twisted.mean() << "\nchanged:    " << has_moved.mean() << '\n';
  write_picture(argc > 1 ? argv[1] : "swirl.ppm", twisted);
} catch (const std::exception& error) {
  std::cerr << "swirl: " << error.what() << '\n';
  return 1;
}
