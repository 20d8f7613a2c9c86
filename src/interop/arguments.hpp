// Checks a launch of a user's kernel against its signature, before anything has been changed.
#pragma once

#include "interop/program.hpp"
#include "runtime/stream.hpp"

namespace claret::interop {

/// An argument that has passed its checks: an array, or else what clSetKernelArg takes.
struct Argument {
  const Array* array = nullptr;
  bool written = false;
  std::size_t size = 0;
  /// Empty for local memory.
  std::vector<std::byte> bytes{};
  /// The variable of a compiled function that those bytes are the value of, and as which type.
  std::optional<std::size_t> variable{};
  Type type{};
  /// Whether the bytes are the handle of an image, a sampler or a buffer of other code, of which no
  /// log knows the contents.
  bool is_handle = false;
};

std::vector<Argument> check_arguments(const detail::KernelState& kernel,
                                      const std::vector<KernelArgument>& given);

runtime::WorkSize check_range(const detail::KernelState& kernel, const NDRange& range);

/// Such as "kernel 'scale', argument 2 (float factor)". Arguments count from 1.
std::string describe_parameter(const detail::KernelState& kernel, std::size_t index);

} // namespace claret::interop
