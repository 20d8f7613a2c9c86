// An array's attributes, and the operations that only rearrange its layout.

#include "core/error.hpp"
#include "core/overlap.hpp"
#include "ops/state.hpp"

#include <claret/creation.hpp>
#include <claret/elementwise.hpp>
#include <claret/manipulation.hpp>

namespace claret {

using core::Layout;
using ops::state;
using ops::view_of;

const Shape& Array::shape() const {
  return state(*this).layout.shape;
}
std::int64_t Array::shape(Int axis) const {
  return shape()[core::normalize_axis("shape", axis.value, shape().size())];
}
const Shape& Array::shape_of_rank(std::size_t rank) const {
  if (shape().size() != rank)
    core::fail<ValueError>("shape: {} does not have {} axes", shape(), rank);
  return shape();
}
int Array::ndim() const {
  return static_cast<int>(ops::peek(*this).rank);
}
DType Array::dtype() const {
  return ops::peek(*this).dtype;
}
std::int64_t Array::size() const {
  return core::product(shape());
}
std::int64_t Array::itemsize() const {
  return dtype().itemsize();
}
std::int64_t Array::nbytes() const {
  return size() * itemsize();
}

Strides Array::strides() const {
  Strides bytes = state(*this).layout.strides;
  for (std::int64_t& stride : bytes) stride *= itemsize();
  return bytes;
}

std::int64_t Array::offset() const {
  return state(*this).layout.offset * itemsize();
}
bool Array::is_contiguous(Order order) const {
  return state(*this).layout.is_contiguous(order);
}
bool Array::is_writable() const {
  return ops::peek(*this).writable;
}
Queue Array::queue() const {
  const ops::EnginePtr& engine = ops::peek(*this).engine;
  return ops::Access::make<Queue>(engine->original() ? engine->original() : engine);
}

Indexed Array::index(std::span<const Index> indices) const {
  return Indexed(view_of(*this, core::indexed(state(*this).layout, indices)));
}

Array RowIterator::operator*() const {
  return array_(row_);
}

Array Array::reshape(const Shape& shape, Order order) const {
  const Shape wanted = core::infer_shape("reshape", shape, size());
  if (order == Order::F) return transpose().reshape(core::reversed(wanted)).transpose();
  if (std::optional<Layout> layout = core::reshaped(state(*this).layout, wanted)) {
    return view_of(*this, std::move(*layout));
  }
  return view_of(copy(), Layout::dense(wanted));
}

Array Array::ravel(Order order) const {
  return (is_contiguous(order) ? *this : copy(order)).reshape(size(), order);
}

Array Array::transpose() const {
  return view_of(*this, core::transposed(state(*this).layout));
}

Array Array::transpose(const Dims& axes) const {
  if (axes.size() != shape().size()) {
    core::fail<ValueError>("transpose: axes {} do not match shape {}", axes, shape());
  }
  return view_of(*this, core::permuted(state(*this).layout,
                                       core::normalize_axes("transpose", axes, axes.size())));
}

Array Array::reverse() const {
  return ndim() == 0 ? *this : (*this)(slice({}, {}, -1));
}

Array Array::view(DType dtype) const {
  const ops::ArrayState& self = state(*this);
  if (!self.engine->traits().target.doubles && core::needs_doubles(dtype.scalar_type())) {
    core::fail<TypeError>("view: device '{}' has no doubles, so no {}",
                          self.engine->device().name(), dtype);
  }
  if (dtype.itemsize() == itemsize()) return view_of(*this, self.layout, dtype);

  const auto refuse = [&](const char* reason) {
    core::fail<ValueError>("view: {} {} cannot be viewed as {}: {}", self.dtype, shape(), dtype,
                           reason);
  };
  Layout layout = self.layout;
  if (ndim() == 0) refuse("it has no axis to resize");
  if (layout.strides.back() != 1 && layout.shape.back() != 1 && size() > 0)
    refuse("its last axis is not contiguous");
  const auto rescale = [&](std::int64_t& items, bool matters, const char* reason) {
    if (matters && items * itemsize() % dtype.itemsize() != 0) refuse(reason);
    items = items * itemsize() / dtype.itemsize();
  };
  rescale(layout.shape.back(), true, "its last axis does not hold a whole number of those");
  constexpr const char* misaligned = "those would not be aligned; view a copy()";
  rescale(layout.offset, size() > 0, misaligned);
  for (std::size_t axis = 0; axis + 1 < layout.rank(); ++axis) {
    rescale(layout.strides[axis], size() > 0 && layout.shape[axis] > 1, misaligned);
  }
  layout.strides.back() = 1;
  return view_of(*this, std::move(layout), dtype);
}

Indexed Array::field_at(DType whole, std::ptrdiff_t offset, DType dtype,
                        const Shape& extents) const {
  Layout layout = state(*this).layout;
  if (whole != this->dtype()) {
    // The last axis may hold the lanes or the bytes of a nested struct. Three lanes may be padded.
    const std::int64_t row = ndim() > 0 ? shape(-1) * itemsize() : 0;
    const bool is_padded = row > 0 && shape(-1) == 3 && offset < row;
    const bool has_rows =
        (row == whole.itemsize() || (is_padded && row / 3 * 4 == whole.itemsize())) &&
        (layout.strides.back() == 1 || shape(-1) == 1);
    if (!has_rows)
      core::fail<TypeError>("field: the array holds {}, and not {}", this->dtype(), whole);
    layout.shape.pop_back();
    layout.strides.pop_back();
  }
  const auto in_fields = [&](std::int64_t bytes) {
    if (bytes % dtype.itemsize() == 0) return bytes / dtype.itemsize();
    core::fail<ValueError>(
        "field: the {} at byte {} of {} is not always aligned; give it alignas({})", dtype, offset,
        whole, dtype.itemsize());
  };
  layout.offset = in_fields(layout.offset * itemsize() + offset);
  for (std::int64_t& stride : layout.strides) stride = in_fields(stride * itemsize());
  const Layout inner = Layout::dense(extents);
  for (std::size_t axis = 0; axis < inner.rank(); ++axis)
    layout.push_axis(inner.shape[axis], inner.strides[axis]);
  core::check_shape("field", layout.shape);
  // This refuses what the device cannot hold.
  return Indexed(view_of(*this, std::move(layout), dtype).view(dtype));
}

Array broadcast_to(const Array& a, const Shape& shape) {
  core::check_shape("broadcast_to", shape);
  std::optional<Layout> layout = core::broadcast(state(a).layout, shape);
  if (!layout)
    core::fail<ValueError>("broadcast_to: shape {} does not broadcast to {}", a.shape(), shape);
  return view_of(a, std::move(*layout), a.dtype(), false);
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  constexpr std::string_view name = "broadcast_shapes";
  core::check_shape(name, a);
  core::check_shape(name, b);
  return core::broadcast_shapes(name, a, b);
}

bool may_share_memory(const Array& a, const Array& b) {
  return state(a).storage == state(b).storage &&
         core::may_overlap(state(a).layout, a.itemsize(), state(b).layout, b.itemsize());
}

namespace {

Array part_of(const Array& a, std::int64_t which) {
  Layout layout = state(a).layout;
  layout.offset = 2 * layout.offset + which;
  for (std::int64_t& stride : layout.strides) stride *= 2;
  return view_of(a, std::move(layout), DType(core::real_part(a.dtype().scalar_type())));
}

} // namespace

Array real(const Array& a) {
  return a.dtype().kind() == Kind::Complex ? part_of(a, 0) : a;
}

Array imag(const Array& a) {
  if (a.dtype().kind() == Kind::Complex) return part_of(a, 1);
  // As in NumPy, the zeros are contiguous, and the broadcast only makes them read-only.
  return broadcast_to(zeros(a.shape(), a.dtype(), a.queue()), a.shape());
}

Array lanes(const Array& vectors) {
  const DType dtype = vectors.dtype();
  if (dtype.lanes() == 1) core::fail<TypeError>("lanes: {} is not a vector dtype", dtype);
  Layout layout = state(vectors).scalar_layout();
  layout.shape.back() = core::used_lanes(dtype);
  core::check_shape("lanes", layout.shape);
  return view_of(vectors, std::move(layout), DType(dtype.scalar_type()));
}

} // namespace claret
