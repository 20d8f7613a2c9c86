// Copies, and writes to arrays.

#include "ops/assignment.hpp"

#include "core/error.hpp"
#include "ops/elementwise.hpp"

namespace claret {
namespace {

using ops::Call;
using ops::Op;

void check_lanes(const Call& call, DType from, DType to) {
  if (from.lanes() != 1 && from.lanes() != to.lanes()) {
    core::fail<TypeError>("{}: {} cannot be cast to {}; lanes() views vectors as scalars",
                          call.name(), from, to);
  }
}

void check_broadcast(const Call& call, const Shape& from, const Shape& to) {
  if (!core::broadcast(core::Layout::dense(from), to)) {
    core::fail<ValueError>("{}: shape {} does not broadcast to the target's {}", call.name(), from,
                           to);
  }
}

void assign_as(const char* name, const Array& target, Operand source) {
  Call call(name, target);
  call.write(target, ops::conform(call, std::move(source), target.shape(), target.dtype()));
}

Array& update(const char* name, Op op, Array& target, Operand other) {
  Call call(name, target);
  const DType dtype = target.dtype();
  check_broadcast(call, ops::shape_of(other), target.shape());
  check_lanes(call, ops::strong_dtype(other).value_or(dtype), dtype);
  std::array<Operand, 2> operands{target, std::move(other)};
  ops::Value value = ops::compute(call, op, operands).value;
  if (core::kind_of(value.type) > dtype.kind()) {
    core::fail<TypeError>("{}: the {} result does not fit the {} target; cast it, and use assign()",
                          name, value.type, dtype);
  }
  call.write(target, std::move(value));
  return target;
}

} // namespace

ops::Value ops::conform(Call& call, Operand source, const Shape& shape, DType dtype) {
  check_lanes(call, strong_dtype(source).value_or(dtype), dtype);
  if (auto* array = std::get_if<Array>(&Access::value(source))) {
    while (array->shape().size() > shape.size() && array->shape(0) == 1) *array = (*array)(0);
    check_broadcast(call, array->shape(), shape);
  }
  return call.broadcast(call.capture(std::move(source), dtype.scalar_type(), dtype.lanes()),
                        with_lanes(shape, dtype.lanes()));
}

Array Array::copy(Order order) const {
  Call call("copy", *this);
  return call.result(call.capture(*this), dtype().lanes(), order);
}

Array Array::astype(DType dtype) const {
  Call call("astype", *this);
  return call.result(ops::conform(call, *this, shape(), dtype), dtype.lanes());
}

void Array::assign(Operand source) {
  assign_as("assign", *this, std::move(source));
}

void Array::fill(Operand value) {
  const Shape shape = ops::shape_of(value);
  if (core::product(shape) != 1)
    core::fail<ValueError>("fill: takes one value, not shape {}; use assign()", shape);
  assign_as("fill", *this, std::move(value));
}

Array& Array::operator+=(Operand other) {
  return update("+=", Op::add, *this, std::move(other));
}
Array& Array::operator-=(Operand other) {
  return update("-=", Op::subtract, *this, std::move(other));
}
Array& Array::operator*=(Operand other) {
  return update("*=", Op::multiply, *this, std::move(other));
}
Array& Array::operator/=(Operand other) {
  return update("/=", Op::divide, *this, std::move(other));
}
Array& Array::operator%=(Operand other) {
  return update("%=", Op::remainder, *this, std::move(other));
}
Array& Array::operator&=(Operand other) {
  return update("&=", Op::bitwise_and, *this, std::move(other));
}
Array& Array::operator|=(Operand other) {
  return update("|=", Op::bitwise_or, *this, std::move(other));
}
Array& Array::operator^=(Operand other) {
  return update("^=", Op::bitwise_xor, *this, std::move(other));
}
Array& Array::operator<<=(Operand other) {
  return update("<<=", Op::bitwise_left_shift, *this, std::move(other));
}
Array& Array::operator>>=(Operand other) {
  return update(">>=", Op::bitwise_right_shift, *this, std::move(other));
}

} // namespace claret
