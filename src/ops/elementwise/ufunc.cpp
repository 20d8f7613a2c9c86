#include "ops/array/assignment.hpp"
#include "ops/elementwise/domains.hpp"
#include "ops/indexing/gather_scatter.hpp"
#include "ops/reduction/reduction.hpp"

#include <claret/inspection.hpp>

#include <algorithm>

namespace claret {

using core::Op;

namespace {

/// The op of a row, if it can combine items in any order.
Op combiner(std::size_t row, const char* method) {
  if (core::identity_of(Op(row))) return Op(row);
  core::fail<TypeError>("{}.{}: needs a function that can combine items in any order",
                        core::info(Op(row)).name, method);
}

/// Integers that would wrap on their way into `dtype` must still lose a comparison.
Array kept_in_order(const Array& values, DType dtype, Op combine) {
  const bool compares = combine == Op::minimum || combine == Op::maximum || combine == Op::fmin ||
                        combine == Op::fmax;
  if (!compares || !core::is_integer(dtype.kind()) || !core::is_integer(values.dtype().kind()))
    return values;
  const IntegerInfo own = iinfo(values.dtype());
  const IntegerInfo range = iinfo(dtype);
  return clip(values, std::max(own.min, range.min), std::min(own.max, range.max));
}

} // namespace

Ufunc::Ufunc(std::string_view name) {
  while (row_ < core::public_ops && this->name() != name) ++row_;
  if (row_ == core::public_ops) core::fail<ValueError>("Ufunc: none is named '{}'", name);
}

std::string_view Ufunc::name() const {
  return core::info(Op(row_)).name;
}
std::string_view Ufunc::description() const {
  return core::info(Op(row_)).description;
}
std::size_t Ufunc::nin() const {
  return core::info(Op(row_)).arity;
}

Array Ufunc::operator()(std::span<Operand> operands, const UfuncOptions& options) const {
  const char* const function = core::info(Op(row_)).name;
  if (operands.size() != nin()) {
    core::fail<TypeError>("{}: takes {} operands, but got {}", function, nin(), operands.size());
  }
  if (const auto checked =
          options.where ? ops::checked_operand(Op(row_), operands) : std::nullopt) {
    // The items that the mask leaves out must not be refused.
    const core::Caller caller(function);
    if (Operand& operand = operands[*checked]; ops::strong_dtype(operand))
      operand = where(*options.where, std::move(operand), false);
  }
  if (!options.out)
    return ops::apply_op(function, Op(row_), operands, options.dtype, options.casting);
  ops::apply_into(function, Op(row_), operands, *options.out, options);
  return *options.out;
}

Array Ufunc::outer(const Array& a, const Array& b) const {
  const core::Caller caller(core::info(Op(row_)).name);
  std::array<Operand, 2> operands{
      a.reshape(core::joined(a.shape(), core::filled(ops::rank_of(b), 1))), b};
  return (*this)(operands);
}

Array Ufunc::reduce(Array a, const Axes& axes, const ReduceOptions& options) const {
  return ops::reduce(core::info(Op(row_)).name, combiner(row_, "reduce"), std::move(a), axes,
                     options);
}

Array Ufunc::accumulate(const Array& a, Int axis, std::optional<DType> dtype) const {
  return ops::scan(core::info(Op(row_)).name, combiner(row_, "accumulate"), a, axis, dtype);
}

Array Ufunc::reduceat(const Array& a, const Array& starts, Int axis,
                      std::optional<DType> dtype) const {
  const core::Caller caller(core::info(Op(row_)).name);
  ops::require_rank(starts, 1, "starts");
  if (starts.size() > 0) ops::require_integers(starts, "the starts");
  const Array first = starts.astype(int64);
  const Array rows = moveaxis(reduce(a, {}, {.dtype = dtype}), axis.value, 0);
  if (any(first < 0 || first >= rows.shape(0))) {
    core::fail<IndexError>("reduceat: the starts {} are out of range for an axis of extent {}",
                           to_string(starts), rows.shape(0));
  }
  // Each result begins as the first slice of its run, and a scatter brings it the others.
  const Array results = ops::pick(rows, first);
  const Array others = maximum(diff(pad(first, 0, 1, {.value = rows.shape(0)})) - 1, 0);
  const Array runs = repeat(arange(first.size(), a.queue()), others);
  const Array shifts = first + 1 + others - cumsum(others);
  at(results, {runs}, ops::pick(rows, arange(runs.size(), a.queue()) + ops::pick(shifts, runs)));
  return moveaxis(results, 0, axis.value).copy();
}

void Ufunc::at(const Array& a, const std::vector<AnyIndex>& indices, Operand values) const {
  const bool subtracts = Op(row_) == Op::subtract;
  const Op combine = subtracts ? Op::add : combiner(row_, "at");
  const core::Caller caller(core::info(Op(row_)).name);
  if (core::info(Op(row_)).spelling(a.dtype().scalar_type()).empty()) {
    core::fail<TypeError>("at: not defined for {}", a.dtype());
  }
  ops::check_cast(ops::Call("at", a), values, a.dtype(), Casting::SameKind);
  if (const auto* array = std::get_if<Array>(&ops::Access::value(values))) {
    values = kept_in_order(*array, a.dtype(), combine);
  }
  if (subtracts) values = -full(ops::shape_of(values), values, a.dtype(), a.queue());
  const ops::AdvancedIndex picks = ops::resolve(a, indices);
  // Unlike an assignment, this does not drop leading axes of extent 1.
  std::size_t rank = 0;
  for (const ops::AxisIndices& pick : picks.list) rank = std::max(rank, ops::rank_of(pick.indices));
  rank += ops::rank_of(picks.view) - picks.list.size();
  if (ops::shape_of(values).size() > rank) {
    core::fail<ValueError>("at: values of shape {} have more axes than the {} of the picked items",
                           ops::shape_of(values), rank);
  }
  ops::scatter(picks, std::move(values), combine);
}

std::vector<Ufunc> ufuncs() {
  std::vector<Ufunc> all;
  for (std::size_t row = 0; row < core::public_ops; ++row) {
    all.emplace_back(core::info(Op(row)).name);
  }
  return all;
}

} // namespace claret
