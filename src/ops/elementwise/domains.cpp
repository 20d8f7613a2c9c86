#include "ops/elementwise/domains.hpp"

#include "core/error.hpp"
#include "core/variables.hpp"
#include "graph/range.hpp"
#include "ops/checks.hpp"
#include "ops/elementwise/elementwise.hpp"

#include <cmath>

namespace claret::ops {
namespace {

/// Above this, a float16 would round an odd order to an even one.
constexpr int max_float16_order = 2048;

} // namespace

std::optional<std::size_t> checked_operand(Op op, std::span<const Operand> operands) {
  if (op == Op::jn || op == Op::yn) return 0;
  if (op == Op::pow && !core::is_inexact(common_type(operands.first(2)))) return 1;
  return std::nullopt;
}

void check_number(const Call& call, Op op, const Scalar& number, Type type) {
  if (op == Op::pow) {
    if (!core::is_integer(type) || core::ask(number, [](const Scalar& x) { return x.real() >= 0; }))
      return;
    core::fail<ValueError>("{}: {} cannot be raised to the negative power {}; cast it to a float",
                           call.name(), type, number);
  }
  const double order = number.real();
  const int most = type == Type::Float16 ? max_float16_order : core::max_bessel_order;
  if (std::isnan(order) || (order == std::trunc(order) && std::abs(order) <= most)) return;
  core::fail<ValueError>("{}: the order must be whole, and within {} of 0 for {}, not {}",
                         call.name(), most, type, number);
}

Value checked_items(const Call& call, Op op, Value items, int lanes) {
  if (op == Op::pow) {
    if (core::kind_of(items.type) != Kind::Signed || graph::range_of(items).low >= 0) return items;
    Value is_negative = call.apply_with(Op::less, 0, 1, Value(items));
    return refusing(call, std::move(items), std::move(is_negative), Failure::NegativePower, lanes);
  }
  // A NaN passes both tests, and gives a NaN.
  const Value size = call.apply(Op::abs, items);
  Value is_bad =
      call.apply(Op::logical_or, call.apply(Op::greater, size, call.apply(Op::floor, size)),
                 call.apply_with(Op::greater, core::max_bessel_order, 1, Value(size)));
  return refusing(call, std::move(items), std::move(is_bad), Failure::BadOrder, lanes);
}

} // namespace claret::ops
