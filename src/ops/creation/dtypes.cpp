// The overloads that take as an argument the dtype which is also one of their options.

#include <claret/creation.hpp>
#include <claret/fft.hpp>

namespace claret {
namespace {

template <class Options>
Options with(DType dtype, Options options) {
  options.dtype = dtype;
  return options;
}

} // namespace

Array linspace(Scalar start, Scalar stop, Int count, DType dtype, SpaceOptions options) {
  return linspace(start, stop, count, with(dtype, std::move(options)));
}

Array linspace(const Array& start, const Array& stop, Int count, DType dtype,
               SpaceOptions options) {
  return linspace(start, stop, count, with(dtype, std::move(options)));
}

Array logspace(Scalar start, Scalar stop, Int count, DType dtype, SpaceOptions options) {
  return logspace(start, stop, count, 10, with(dtype, std::move(options)));
}

Array logspace(Scalar start, Scalar stop, Int count, double base, DType dtype,
               SpaceOptions options) {
  return logspace(start, stop, count, base, with(dtype, std::move(options)));
}

Array logspace(const Array& start, const Array& stop, Int count, DType dtype,
               SpaceOptions options) {
  return logspace(start, stop, count, 10.0, with(dtype, std::move(options)));
}

Array geomspace(Scalar start, Scalar stop, Int count, DType dtype, SpaceOptions options) {
  return geomspace(start, stop, count, with(dtype, std::move(options)));
}

Array geomspace(const Array& start, const Array& stop, Int count, DType dtype,
                SpaceOptions options) {
  return geomspace(start, stop, count, with(dtype, std::move(options)));
}

Array eye(Int rows, DType dtype, DiagonalOptions options) {
  return eye(rows, with(dtype, std::move(options)));
}

Array tri(Int rows, DType dtype, DiagonalOptions options) {
  return tri(rows, with(dtype, std::move(options)));
}

Array fft::fftfreq(Int n, DType dtype, FrequencyOptions options) {
  return fftfreq(n, with(dtype, std::move(options)));
}

Array fft::rfftfreq(Int n, DType dtype, FrequencyOptions options) {
  return rfftfreq(n, with(dtype, std::move(options)));
}

} // namespace claret
