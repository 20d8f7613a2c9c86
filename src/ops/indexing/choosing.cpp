// Choosing among values by conditions and by indices, and writing under masks.

#include "ops/elementwise/elementwise.hpp"
#include "ops/indexing/gather_scatter.hpp"

namespace claret {

using namespace ops;

namespace {

/// The last of the operands, in the dtype that they all promote to.
Array last_as_common(const std::vector<Operand>& operands, const Array& beside) {
  return full(shape_of(operands.back()), operands.back(), available(beside, common_type(operands)),
              beside.queue());
}

Array mask_for(const Array& a, const Array& mask) {
  if (mask.size() != a.size())
    fail<ValueError>("mask: a mask of shape {} does not have the size of shape {}", mask.shape(),
                     a.shape());
  return as(mask, bool_).reshape(a.shape());
}

} // namespace

Array bound_indices(const Array& indices, Int extent, IndexMode mode) {
  if (mode == IndexMode::Raise || extent.value == 0) return indices;
  require_integers(indices, "indices");
  const Array wide = indices.dtype() == uint64 ? indices : as(indices, int64);
  return mode == IndexMode::Wrap ? wide % extent.value : clip(wide, 0, extent.value - 1);
}

Array select(const std::vector<Array>& conditions, const std::vector<Operand>& choices,
             const Operand& otherwise) {
  const Caller caller("select");
  if (conditions.empty() || conditions.size() != choices.size()) {
    fail<ValueError>("select: needs one or more conditions and as many choices, not {} and {}",
                     conditions.size(), choices.size());
  }
  std::vector<Operand> values = choices;
  values.push_back(otherwise);
  Array result = last_as_common(values, conditions.front());
  for (std::size_t k = choices.size(); k-- > 0;) {
    if (conditions[k].dtype() != bool_)
      fail<TypeError>("select: condition {} must be bools, not {}", k, conditions[k].dtype());
    result = where(conditions[k], choices[k], std::move(result));
  }
  return result;
}

Array choose(const Array& indices, const std::vector<Operand>& choices, IndexMode mode) {
  const Caller caller("choose");
  if (choices.empty()) fail<ValueError>("choose: needs at least one choice");
  const Array given = indices.dtype() == bool_ ? indices.astype(uint8) : indices;
  require_integers(given, "indices");
  const Array chosen = bound_indices(given, choices.size(), mode);
  if (mode == IndexMode::Raise && any(chosen < 0 || chosen >= std::ssize(choices)).item<bool>())
    fail<ValueError>("choose: an index names none of the {} choices", choices.size());
  Array result = last_as_common(choices, indices);
  for (std::size_t k = 0; k < choices.size(); ++k)
    result = where(chosen == k, choices[k], std::move(result));
  return result;
}

Array compress(const Array& condition, const Array& a, OptionalInt axis) {
  const Caller caller("compress");
  require_rank(condition, 1, "a condition");
  return take(a, flatnonzero(condition), axis);
}

void place(const Array& a, const Array& mask, const Array& values) {
  const Caller caller("place");
  const Array chosen = mask_for(a, mask);
  if (values.size() == 0) {
    if (any(chosen)) fail<ValueError>("place: there are no values to write");
    return;
  }
  const Array turns = ((cumsum(chosen) - 1) % values.size()).reshape(a.shape());
  copyto(a, pick(values.reshape(values.size()), turns), {Casting::Unsafe, chosen});
}

void putmask(const Array& a, const Array& mask, const Array& values) {
  const Caller caller("putmask");
  const Array chosen = mask_for(a, mask);
  if (values.size() > 0) copyto(a, resize(values, a.shape()), {Casting::SameKind, chosen});
}

} // namespace claret
