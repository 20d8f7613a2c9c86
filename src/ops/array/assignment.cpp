// Copies, and writes to arrays.

#include "ops/array/assignment.hpp"
#include "ops/entries.hpp"

#include "core/error.hpp"
#include "graph/range.hpp"
#include "ops/checks.hpp"
#include "ops/indexing/masks.hpp"
#include "ops/logged.hpp"

#include <claret/elementwise.hpp>
#include <claret/inspection.hpp>
#include <claret/interpreter.hpp>
#include <claret/manipulation.hpp>
#include <claret/operators.hpp>

namespace claret {
namespace {

using ops::Call;
using ops::Op;

void check_lanes(const Call& call, DType from, DType to) {
  if (from != to) {
    ops::refuse_structs(call.name(), from);
    ops::refuse_structs(call.name(), to);
  }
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

/// As in NumPy, a scalar must fit a signed integer, where the items of an array would wrap.
Operand checked_scalar(Call& call, Operand source, DType dtype) {
  const std::optional<DType> own = ops::strong_dtype(source);
  if (dtype.kind() != Kind::Signed || !own || own->lanes() > 1 || own->kind() == Kind::Complex ||
      can_cast(*own, DType(dtype.scalar_type()), Casting::Safe))
    return source;
  auto& content = ops::Access::value(source);
  if (const auto* item = std::get_if<Item>(&content))
    return core::decode(item->bytes().data(), own->scalar_type());
  const Array& number = std::get<Array>(content);
  if (!is_scalar(number)) return source;
  const IntegerInfo limits = iinfo(dtype);
  const graph::Range range = graph::range_of(call.capture(number));
  const bool is_real = own->kind() == Kind::Real;
  if (!is_real && range.low >= (own->kind() == Kind::Signed ? limits.min : 0) &&
      std::cmp_less_equal(range.high, limits.max))
    return source;
  const core::Caller caller(call.name());
  const auto lowest = static_cast<double>(limits.min);
  const Array fits = is_real ? isfinite(number) & (trunc(number) >= lowest) & (number < -lowest)
                             : (number >= limits.min) & (number <= limits.max);
  return ops::refusing(number, !fits, graph::Failure::UnfitScalar);
}

Array& update(const char* name, Op op, Array& target, Operand other) {
  std::array<Operand, 2> operands{target, std::move(other)};
  ops::apply_into(name, op, operands, target);
  return target;
}

} // namespace

Array ops::cast_of(const Array& a, DType dtype) {
  return a.astype(dtype);
}

Array ops::copy_of(const Array& a, Order order) {
  return a.copy(order);
}

void ops::copy_where(const Array& target, Operand source, Casting casting,
                     const std::optional<Array>& where) {
  copyto(target, std::move(source), {casting, where});
}

void ops::apply_list_into(const char* name, const Array& target, Op op,
                          std::vector<Operand> operands, const std::optional<Array>& where,
                          std::optional<DType> dtype, Casting casting) {
  ops::apply_into(name, op, operands, target, {.where = where, .dtype = dtype, .casting = casting});
}

void ops::assign_as(const char* name, const Array& target, Operand source) {
  if (ops::is_logging()) return ops::logged_write(name, assign_as, name, target, std::move(source));
  Call call(name, target);
  source = checked_scalar(call, std::move(source), target.dtype());
  call.write(target, ops::conform(call, std::move(source), target.shape(), target.dtype()));
}

ops::Value ops::conform(Call& call, Operand source, const Shape& shape, DType dtype) {
  // OpenCL's cl_float3 is the same C type as cl_float4.
  const auto* item = std::get_if<Item>(&Access::value(source));
  if (item != nullptr && item->dtype().lanes() == 4 && dtype.lanes() == 3) {
    source = Item(DType(item->dtype().scalar_type(), 3), item->bytes().data());
  }
  check_lanes(call, strong_dtype(source).value_or(dtype), dtype);
  if (auto* array = std::get_if<Array>(&Access::value(source))) {
    while (array->shape().size() > shape.size() && array->shape(0) == 1) *array = (*array)(0);
    check_broadcast(call, array->shape(), shape);
  }
  return call.broadcast(call.capture(std::move(source), dtype.scalar_type(), dtype.lanes()),
                        with_lanes(shape, dtype.lanes()));
}

void ops::deliver(Call& call, const Array& target, Computed result, Casting casting,
                  const std::optional<Array>& mask) {
  const DType dtype = target.dtype();
  Value& value = result.value;
  const DType own(value.type, result.lanes);
  const std::size_t rank = value.layout.rank() - (own.lanes() > 1 ? 1 : 0);
  check_broadcast(call, core::part(value.shape(), 0, rank), target.shape());
  check_lanes(call, own, dtype);
  check_cast(call, "result", own, dtype, casting);
  if (own.lanes() < dtype.lanes()) value.layout.push_axis(1, 0);
  if (mask) {
    check_cast(call, "mask", mask->dtype(), DType(Type::Bool, dtype.lanes()), Casting::Safe);
    check_broadcast(call, mask->shape(), target.shape());
    value = call.apply(Op::where, call.capture(*mask, Type::Bool, dtype.lanes()),
                       call.cast(std::move(value), dtype.scalar_type()), call.capture(target));
  }
  call.write(target, std::move(value));
}

void ops::apply_into(const char* name, Op op, std::span<Operand> operands, const Array& target,
                     const UfuncOptions& options) {
  Call call(name, target);
  if (peek(target).is_uncounted && !options.where) {
    // Nothing else can see the items of an uncounted selection, so all of them may be written.
    std::vector<Operand> all(operands.begin(), operands.end());
    all.emplace_back(target);
    if (unmask(op, all)) {
      return apply_into(name, op, std::span(all).first(operands.size()),
                        std::get<Array>(Access::value(all.back())), options);
    }
  }
  if (is_logging()) {
    return logged_write(name, apply_list_into, name, target, op, {operands.begin(), operands.end()},
                        options.where, options.dtype, options.casting);
  }
  deliver(call, target, compute(call, op, operands, options.dtype, options.casting),
          options.casting, options.where);
}

void copyto(const Array& target, Operand source, const CopyOptions& options) {
  if (ops::is_logging()) {
    return ops::logged_write("copyto", ops::copy_where, target, std::move(source), options.casting,
                             options.where);
  }
  Call call("copyto", target);
  const DType dtype = target.dtype();
  ops::check_cast(call, source, dtype, options.casting);
  ops::Value value = ops::conform(call, std::move(source), target.shape(), dtype);
  ops::deliver(call, target, {std::move(value), dtype.lanes()}, Casting::No, options.where);
}

Array Array::copy(Order order) const {
  if (ops::is_logging()) return ops::logged("copy", ops::copy_of, *this, order);
  Call call("copy", *this);
  Array result = call.result(call.capture(*this), dtype().lanes(), order);
  if (is_swapped(*this)) mark_as_swapped(result);
  return result;
}

Array Array::astype(DType dtype) const {
  if (const auto selection = dtype.lanes() == 1 ? ops::masked_items(*this) : std::nullopt)
    return ops::remask(selection->items.astype(dtype), *selection);
  if (ops::is_logging()) return ops::logged("astype", ops::cast_of, *this, dtype);
  Call call("astype", *this);
  return call.result(ops::conform(call, *this, shape(), dtype), dtype.lanes());
}

void Array::assign(Operand source) {
  ops::assign_as("assign", *this, std::move(source));
}

void Array::fill(Operand value) {
  const Shape shape = ops::shape_of(value);
  if (core::product(shape) != 1)
    core::fail<ValueError>("fill: takes one value, not shape {}; use assign()", shape);
  ops::assign_as("fill", *this, std::move(value));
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
