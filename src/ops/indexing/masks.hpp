// Selections by a mask that have not been counted. Counting waits for the device, and is not needed
// as long as a selection only meets numbers and other selections by the same mask. Such ops are
// applied to all the items instead, and the mask is kept for later.
#pragma once

#include "ops/state.hpp"

#include <span>

namespace claret::ops {

using detail::MaskedItems;

/// The items of `view` at which the mask is true. The mask covers the axes from `axis` on, as many
/// as it has, and neither is empty.
Array select_by_mask(const Array& view, const Array& mask, std::size_t axis);

/// What an array stands for, if it is an uncounted selection.
std::optional<MaskedItems> masked_items(const Array& array);

/// If the arrays among an op's operands are uncounted selections by one mask, apart from any 0-d
/// ones, this replaces each selection by all its items, and returns one of them.
std::optional<MaskedItems> unmask(core::Op op, std::span<Operand> operands);

/// An uncounted selection of these items by the mask of `like`.
Array remask(Array items, const MaskedItems& like);

/// The mask, with axes added so that it broadcasts to the items.
Array spread_mask(const MaskedItems& selection);

/// Whether both select the same places of arrays of one shape.
bool have_same_mask(const MaskedItems& a, const MaskedItems& b);

/// Whether the way in which two arrays were made shows that they have the same items.
bool are_surely_equal(const Array& a, const Array& b);

} // namespace claret::ops
