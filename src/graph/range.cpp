#include "graph/range.hpp"

#include <algorithm>

namespace claret::graph {
namespace {

using core::Op;

/// Sums and products of numbers below this cannot overflow an int64.
constexpr std::int64_t moderate = std::int64_t{1} << 31;

Range range_of_type(Type type) {
  const std::int64_t bits = 8 * core::size_of(type);
  if (type == Type::Bool) return {0, 1};
  if (core::is_inexact(type) || bits == 64) return {};
  const std::int64_t count = std::int64_t{1} << bits;
  return core::kind_of(type) == Kind::Signed ? Range{-count / 2, count / 2 - 1}
                                             : Range{0, count - 1};
}

/// The range itself if the type holds all of it. Otherwise items may have wrapped around.
Range within(Type type, Range range) {
  const Range all = range_of_type(type);
  const std::int64_t least = type == Type::UInt64 ? 0 : all.low;
  return range.low >= least && range.high <= all.high ? range : all;
}

Range range_of_number(const core::ItemBytes& bytes, Type type) {
  const auto number = static_cast<std::int64_t>(core::decode(bytes.data(), type).bits());
  return within(type, {number, number});
}

Range either(Range a, Range b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high)};
}

Range of_binary(Op op, Range a, Range b) {
  const bool is_moderate = a.lies_within(-moderate, moderate) && b.lies_within(-moderate, moderate);
  if (op == Op::remainder && b.low > 0) return {0, b.high - 1};
  if (op == Op::bitwise_and && (a.low >= 0 || b.low >= 0))
    return {0, std::min(a.low >= 0 ? a.high : INT64_MAX, b.low >= 0 ? b.high : INT64_MAX)};
  if (op == Op::minimum) return {std::min(a.low, b.low), std::min(a.high, b.high)};
  if (op == Op::maximum) return {std::max(a.low, b.low), std::max(a.high, b.high)};
  if (op == Op::floor_divide && a.low >= 0 && b.low > 0) return {a.low / b.high, a.high / b.low};
  if (op == Op::add && is_moderate) return {a.low + b.low, a.high + b.high};
  if (op == Op::subtract && is_moderate) return {a.low - b.high, a.high - b.low};
  if (op != Op::multiply || !is_moderate) return {};
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

Range of_op(const Node& node) {
  if (core::is_sampler(node.op)) return {};
  const Value& first = node.edges[0].value();
  if (node.op == Op::cast) return range_of(first);
  if (node.op == Op::where)
    return either(range_of(node.edges[1].value()), range_of(node.edges[2].value()));
  if (core::info(node.op).arity != 2 || core::is_inexact(first.type)) return {};
  Range a = range_of(first);
  Range b = node.literal_at ? range_of_number(node.constant, first.type)
                            : range_of(node.edges[1].value());
  if (node.literal_at == 0) std::swap(a, b);
  // An unknown uint64 may be above every bound that a Range can hold.
  if (first.type == Type::UInt64 && node.op == Op::maximum && (a.low < 0 || b.low < 0)) return {};
  return of_binary(node.op, a, b);
}

Range unwrapped_range(const Node& node) {
  if (node.variable) return {};
  switch (node.kind) {
    case NodeKind::Constant: return range_of_number(node.constant, node.type);
    case NodeKind::Iota: return {0, node.size - 1};
    case NodeKind::Apply: return of_op(node);
    case NodeKind::Gather: return range_of(node.edges[0].value());
    case NodeKind::Update:
      return either(range_of(node.edges[0].value()), range_of(node.edges[1].value()));
    case NodeKind::Reduce:
      if (core::finds_position(node.op)) return range_of(node.edges[1].value());
      if (node.op == Op::minimum || node.op == Op::maximum) return range_of(node.edges[0].value());
      return {};
    default: return {};
  }
}

} // namespace

Range range_of(const Value& value) {
  if (core::is_inexact(value.type)) return {};
  return within(value.type, value.type == value.node->type ? value.node->range : Range());
}

Range infer_range(const Node& node) {
  return core::is_integer(core::kind_of(node.type)) ? within(node.type, unwrapped_range(node))
                                                    : Range();
}

} // namespace claret::graph
