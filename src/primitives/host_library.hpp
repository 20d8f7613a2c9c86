// What the primitives that call OpenBLAS on the host share.
#pragma once

#include "core/libraries.hpp"
#include "runtime/stream.hpp"

#include <mutex>

namespace claret::primitives {

/// OpenBLAS, which also holds LAPACK.
class OpenBlas {
public:
  OpenBlas();

  /// Whether it could be loaded.
  explicit operator bool() const { return static_cast<bool>(library_); }
  /// What a user can do if not, and why it failed.
  std::string advice() const;

  template <class Signature>
  Signature* function(const std::string& name) const {
    return library_.function<Signature>(prefix_ + name);
  }

private:
  core::SharedLibrary library_;
  /// The build in Python's package scipy-openblas32 starts each name with "scipy_".
  std::string prefix_;
};

/// It is loaded by the first call.
const OpenBlas& openblas();

/// Keeps OpenBLAS to the thread that calls it, for a scope. That setting belongs to the whole
/// process, so these scopes take turns.
class SerialBlas {
public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas() { set_threads_(threads_); }

private:
  std::lock_guard<std::mutex> turn_;
  void (*set_threads_)(int);
  int threads_;
};

/// The start of a buffer in host memory, for a scope. It can be used by whatever comes after this
/// point of the queue, and before the end of the scope.
class Mapping {
public:
  Mapping(runtime::Stream& stream, cl_mem buffer, std::int64_t bytes, cl_map_flags flags);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { stream_.unmap(buffer_, memory_); }

  template <class T>
  T* items() const {
    return static_cast<T*>(memory_);
  }

private:
  runtime::Stream& stream_;
  cl::Buffer buffer_;
  void* memory_;
};

} // namespace claret::primitives
