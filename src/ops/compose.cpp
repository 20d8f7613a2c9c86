#include "ops/compose.hpp"

#include "ops/elementwise/elementwise.hpp"

#include <algorithm>

namespace claret::ops {

Dims other_axes(const Array& a, const Dims& axes) {
  Dims others;
  for (std::int64_t axis = 0; axis < a.ndim(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) others.push_back(axis);
  }
  return others;
}

Array along(const Array& a, std::size_t axis, const Slice& slice) {
  std::vector<Index> indices(axis + 1, Slice());
  indices.back() = slice;
  return a.index(indices);
}

DType available(const Array& a, Type type) {
  const bool doubles = a.queue().default_float() == float64;
  return DType(doubles ? type : core::without_doubles(type), a.dtype().lanes());
}

DType inexact_dtype(const Array& a) {
  return a.dtype().kind() >= Kind::Real ? a.dtype() : available(a, Type::Float64);
}

Array positions(const Queue& queue, std::int64_t count, std::size_t rank) {
  Shape shape = core::filled(rank, 1);
  shape[0] = count;
  return arange(count, count <= INT32_MAX / 4 ? int32 : int64, queue).reshape(shape);
}

std::pair<Array, Array> promoted(Operand a, Operand b) {
  if (is_logging()) return logged("promote", promoted, std::move(a), std::move(b));
  std::array operands{std::move(a), std::move(b)};
  Call call("promote", operands);
  const int lanes = common_lanes(call, operands);
  const Type type = call.available(common_type(operands));
  const auto convert = [&](Operand& operand) {
    const Shape shape = with_lanes(shape_of(operand), lanes);
    return call.result(call.broadcast(call.capture(std::move(operand), type, lanes), shape), lanes);
  };
  return {convert(operands[0]), convert(operands[1])};
}

Array complex_of(const Array& real, const Array& imaginary) {
  const Array pairs = stack(broadcast_arrays({real, imaginary}), -1);
  return squeeze(pairs.view(promote_types(real.dtype(), complex64)), -1);
}

Array upload(const std::vector<double>& numbers, DType dtype, const Queue& queue) {
  return as(core::needs_doubles(dtype.scalar_type())
                ? to_device(numbers, queue)
                : to_device(std::vector<float>(numbers.begin(), numbers.end()), queue),
            dtype);
}

Array spread_weights(const Array& a, const Array& weights, const Axes& axes) {
  if (weights.shape() == a.shape()) return weights;
  const Dims chosen = axes_of(a, axes);
  if (weights.shape() != core::permuted(state(a).layout, chosen).shape) {
    fail<ValueError>("weights: weights of shape {} do not match axes {} of shape {}",
                     weights.shape(), chosen, a.shape());
  }
  return moveaxis(atleast_nd(weights, a.ndim()),
                  core::part(axes_of(a, Axes::all()), rank_of(a) - chosen.size(), rank_of(a)),
                  chosen);
}

Scalar scalar_of(const Array& a) {
  core::ItemBytes bytes{};
  a.get(HostTarget(bytes.data(), 1, a.dtype()));
  return core::decode(bytes.data(), a.dtype().scalar_type());
}

void require_rank(const Array& a, std::size_t rank, const char* what) {
  if (rank_of(a) == rank) return;
  fail<ValueError>("rank: needs {} of {} {}, not shape {}", what, rank, rank == 1 ? "axis" : "axes",
                   a.shape());
}

void require_scalars(const Array& a) {
  if (a.dtype().lanes() > 1)
    fail<TypeError>("lanes: not defined for {}; pass its lanes()", a.dtype());
}

void require_real(const Array& a) {
  if (a.dtype().kind() == Kind::Complex) fail<TypeError>("real: not defined for {}", a.dtype());
}

void require_integers(const Array& a, const char* what) {
  if (core::is_integer(a.dtype().kind()) && a.dtype().lanes() == 1) return;
  fail<TypeError>("integers: {} must be integers, not {}", what, a.dtype());
}

} // namespace claret::ops
