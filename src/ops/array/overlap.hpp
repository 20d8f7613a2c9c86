// Moves the parts of a long job to and from the device while it computes their neighbours.
#pragma once

#include <claret/array.hpp>

#include <functional>
#include <vector>

namespace claret::ops {

/// Transfers are put off until the next during(), and made beside the kernels that it launches.
/// Each asks for its host memory only then.
class Overlap {
public:
  Overlap(const char* name, const Queue& queue) : name_(name), queue_(queue) {}

  /// A new array, which nothing may use before its items have arrived.
  Array upload(const Shape& shape, DType dtype, std::function<HostSource()> source);
  /// Starts to compute the array's present items.
  void download(Array array, std::function<HostTarget()> target);

  /// Calls `launch`, and then makes the transfers that were asked for before this call.
  void during(const std::function<void()>& launch);
  void finish() {
    during([] {});
  }

private:
  const char* name_;
  Queue queue_;
  std::vector<std::function<void()>> waiting_;
};

} // namespace claret::ops
