// What Claret throws. A call that throws has changed no array.
#pragma once

#include <claret/export.hpp>

#include <stdexcept>
#include <string>
#include <system_error>

namespace claret {

/// The base of every error.
class CLARET_API Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// An argument of the right type with a wrong value, such as shapes that do not broadcast.
class CLARET_API ValueError : public Error {
public:
  using Error::Error;
};

/// A scalar that does not fit the dtype it has to take.
class CLARET_API OverflowError : public ValueError {
public:
  using ValueError::ValueError;
};

/// A divisor that is zero, such as the sum of the weights of an average.
class CLARET_API ZeroDivisionError : public ValueError {
public:
  using ValueError::ValueError;
};

/// A matrix that is singular, or is otherwise unfit for a function of linear algebra.
class CLARET_API LinAlgError : public ValueError {
public:
  using ValueError::ValueError;
};

/// A dtype or a kind of argument that the call does not take.
class CLARET_API TypeError : public Error {
public:
  using Error::Error;
};

/// An index out of range.
class CLARET_API IndexError : public Error {
public:
  using Error::Error;
};

/// An axis out of range.
class CLARET_API AxisError : public IndexError {
public:
  using IndexError::IndexError;
};

/// The device has too little memory. Pending arrays stay pending and can be evaluated later.
class CLARET_API MemoryError : public Error {
public:
  using Error::Error;
};

/// A file that cannot be read or written, or is damaged.
class CLARET_API FileError : public Error {
public:
  /// Makes an error from a message and, if the system refused a call, its reason.
  explicit FileError(const std::string& message, std::error_code code = {})
      : Error(message), code_(code) {}

  /// Returns the system's reason, such as a missing file. It is empty if the contents are at fault.
  std::error_code code() const noexcept { return code_; }

private:
  std::error_code code_;
};

/// A sound .npy file whose items are strings, dates, records or objects.
class CLARET_API ForeignDTypeError : public FileError {
public:
  using FileError::FileError;
};

/// A wait that <claret/interpreter.hpp>'s hooks cut short. The device goes on with its work.
class CLARET_API Interrupted : public Error {
public:
  using Error::Error;
};

/// There is no usable device, or the driver refused a call.
class CLARET_API DeviceError : public Error {
public:
  /// Makes an error from a message and an OpenCL status code.
  explicit DeviceError(const std::string& message, int code = 0) : Error(message), code_(code) {}

  /// Returns the OpenCL status code, or 0 if the error did not come from the driver.
  int code() const noexcept { return code_; }

private:
  int code_;
};

/// OpenCL C that does not build. The message ends with the compiler's log.
class CLARET_API BuildError : public Error {
public:
  /// Makes an error whose message is the summary followed by the log.
  BuildError(const std::string& summary, const std::string& log)
      : Error(summary + "\n" + log), log_start_(summary.size() + 1) {}

  /// Returns the compiler's log.
  std::string log() const { return what() + log_start_; }

private:
  std::size_t log_start_;
};

} // namespace claret
