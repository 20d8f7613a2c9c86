// What host memory must be like to be the other end of an array's transfer.
#pragma once

#include "core/error.hpp"

#include <claret/array.hpp>

namespace claret::ops {

inline void check_host_dtype(const char* name, const Array& array, DType host) {
  const DType dtype = array.dtype();
  // OpenCL's cl_float3 is the same C type as cl_float4.
  if (host == dtype || (dtype.lanes() == 3 && host == DType(dtype.scalar_type(), 4))) return;
  const bool has_structs = dtype.is_struct() || host.is_struct();
  core::fail<TypeError>("{}: the array holds {}, but the host items are {}; convert with {}", name,
                        dtype, host, has_structs ? "field() or view()" : "astype()");
}

inline void check_host_shape(const char* name, const Shape& shape, const Shape& host) {
  if (host.size() > 1 && host != shape)
    core::fail<ValueError>("{}: the array has shape {}, but the mdspan has {}", name, shape, host);
}

template <class Void>
void check_host(const char* name, const Array& array, const HostSpan<Void>& host) {
  check_host_dtype(name, array, host.dtype);
  check_host_shape(name, array.shape(), host.shape);
  if (!host.is_contiguous())
    core::fail<ValueError>("{}: the host items have gaps between them; use a contiguous copy",
                           name);
  if (std::cmp_not_equal(host.size, array.size())) {
    core::fail<ValueError>("{}: the array has shape {}, but there are {} host items", name,
                           array.shape(), host.size);
  }
}

/// A byte from outside may hold any value for true, which a C++ bool may not.
inline void normalize_bools(const HostTarget& items) {
  if (items.dtype != bool_) return;
  for (std::uint8_t& byte : std::span(static_cast<std::uint8_t*>(items.data), items.size)) {
    byte = byte != 0 ? 1 : 0;
  }
}

} // namespace claret::ops
