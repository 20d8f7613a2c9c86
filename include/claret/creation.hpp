// Making arrays. Each function takes a Queue or CreateOptions last.
#pragma once

#include <claret/array.hpp>

#include <initializer_list>
#include <optional>

namespace claret {

/// Uploads a contiguous range as a 1-d array.
CLARET_API Array to_device(HostSource items, const CreateOptions& options = {});

/// Uploads a contiguous range that holds an array of `shape` in options.order.
CLARET_API Array to_device(HostSource items, const Shape& shape, const CreateOptions& options = {});

CLARET_API Array to_device(const std::vector<bool>& items, const CreateOptions& options = {});

template <HostItem T>
Array to_device(std::initializer_list<T> items, const CreateOptions& options = {}) {
  return to_device(HostSource(items), options);
}

// Without a dtype, the next three give the queue's default_float().

/// An array whose items are unspecified until they are written.
CLARET_API Array empty(const Shape& shape, DType dtype, const CreateOptions& options = {});
CLARET_API Array empty(const Shape& shape, const CreateOptions& options = {});
CLARET_API Array zeros(const Shape& shape, DType dtype, const CreateOptions& options = {});
CLARET_API Array zeros(const Shape& shape, const CreateOptions& options = {});
CLARET_API Array ones(const Shape& shape, DType dtype, const CreateOptions& options = {});
CLARET_API Array ones(const Shape& shape, const CreateOptions& options = {});

/// `value`, broadcast to `shape`. Without a dtype, the value decides it.
CLARET_API Array full(const Shape& shape, Operand value, DType dtype,
                      const CreateOptions& options = {});
CLARET_API Array full(const Shape& shape, Operand value, const CreateOptions& options = {});

// These take shape, dtype and queue from `like`.

CLARET_API Array empty_like(const Array& like);
CLARET_API Array zeros_like(const Array& like);
CLARET_API Array ones_like(const Array& like);
CLARET_API Array full_like(const Array& like, Operand value);

/// start, start + step, ... up to but not including stop. Without a dtype, integer arguments give
/// int64 and any other the queue's default_float().
CLARET_API Array arange(Scalar start, Scalar stop, Scalar step, DType dtype,
                        const CreateOptions& options = {});
CLARET_API Array arange(Scalar start, Scalar stop, Scalar step, const CreateOptions& options = {});
CLARET_API Array arange(Scalar start, Scalar stop, DType dtype, const CreateOptions& options = {});
CLARET_API Array arange(Scalar start, Scalar stop, const CreateOptions& options = {});
CLARET_API Array arange(Scalar stop, DType dtype, const CreateOptions& options = {});
CLARET_API Array arange(Scalar stop, const CreateOptions& options = {});

} // namespace claret
