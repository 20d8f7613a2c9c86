// Writes a pass in OpenCL C. It needs no device.
#pragma once

#include "stages/pass.hpp"

#include <string>

namespace claret::stages {

inline constexpr const char* pass_kernel_name = "stages";

/// A work-item takes whole tiles, row by row, and keeps their planes in the cache.
std::string generate_for_cpu(const Pass& pass);
/// The working memory of each work-item.
std::int64_t ring_bytes(const Pass& pass);

/// A work-group takes a tile, and each work-item has a few of the columns along the slowest axis.
std::string generate_for_gpu(const Pass& pass);
std::int64_t local_bytes(const Pass& pass);
/// The places of the front that its loop spells out.
std::int64_t beats_of(const Pass& pass);

inline std::string generate(const Pass& pass) {
  return pass.on_gpu ? generate_for_gpu(pass) : generate_for_cpu(pass);
}

} // namespace claret::stages
