// Dot products and reductions of subsets, composed from the public operations, which fuse.

#include "core/error.hpp"
#include "ops/elementwise.hpp"
#include "ops/take.hpp"

#include <claret/elementwise.hpp>
#include <claret/reduction.hpp>

namespace claret {
namespace {

/// The sum of a * b along `axes`, in the promoted dtype; float16 products are kept as float32.
Array sum_of_products(const char* name, Array a, Array b, const Axes& axes) {
  ops::check_queue(name, b, ops::state(a).engine);
  const DType promoted = promote_types(a.dtype(), b.dtype());
  const Type type = ops::Call(name, a).available(promoted.scalar_type());
  const DType working(core::computed_as(type), promoted.lanes());
  if (type == Type::Float16) a = a.astype(working);
  const Array total = sum(multiply(std::move(a), std::move(b)), axes, {.dtype = working});
  return type == Type::Float16 ? total.astype(promoted) : total;
}

Array picked_extreme(const char* name, Array subset, Array a) {
  if (subset.size() == 0) core::fail<ValueError>("{}: the subset is empty", name);
  return ops::take(name, std::move(a), std::move(subset), {});
}

} // namespace

Array dot(Array a, Array b) {
  if (a.ndim() == 0 || b.ndim() == 0) return sum_of_products("dot", std::move(a), std::move(b), {});
  const int inner = std::max(b.ndim() - 2, 0);
  if (a.shape(-1) != b.shape(inner)) {
    core::fail<ValueError>("dot: shapes {} and {} do not align: {} is not {}", a.shape(), b.shape(),
                           a.shape(-1), b.shape(inner));
  }
  // The axes of `a`, then those of `b`, with the one that they share where `b` has it.
  const std::size_t outer = a.shape().size() - 1;
  Shape spread = core::joined(core::part(a.shape(), 0, outer), core::filled(b.shape().size(), 1));
  const std::int64_t shared = static_cast<std::int64_t>(outer) + inner;
  spread[shared] = a.shape(-1);
  core::check_shape("dot", spread);
  a = a.reshape(spread);
  return sum_of_products("dot", std::move(a), std::move(b), shared);
}

Array vdot(Array a, Array b) {
  if (a.size() != b.size()) {
    core::fail<ValueError>("vdot: shapes {} and {} have different sizes", a.shape(), b.shape());
  }
  b = b.reshape(a.shape());
  if (a.dtype().kind() == Kind::Complex) a = conj(std::move(a));
  return sum_of_products("vdot", std::move(a), std::move(b), Axes::all());
}

Array subset_min(Array subset, Array a) {
  return min(picked_extreme("subset_min", std::move(subset), std::move(a)));
}
Array subset_max(Array subset, Array a) {
  return max(picked_extreme("subset_max", std::move(subset), std::move(a)));
}
Array subset_sum(Array subset, Array a) {
  return sum(ops::take("subset_sum", std::move(a), std::move(subset), {}));
}

Array subset_dot(const Array& subset, Array a, Array b) {
  constexpr const char* name = "subset_dot";
  return sum_of_products(name, ops::take(name, std::move(a), subset, {}),
                         ops::take(name, std::move(b), subset, {}), Axes::all());
}

} // namespace claret
