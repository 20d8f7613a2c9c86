// Whether strided views touch the same bytes. Both tests err only towards "yes".
#pragma once

#include "core/layout.hpp"

namespace claret::core {

/// Whether two views of one buffer, with items of the given sizes, share a byte.
bool may_overlap(const Layout& a, std::int64_t a_itemsize, const Layout& b,
                 std::int64_t b_itemsize);

/// Whether a view reaches some item through more than one index.
bool may_repeat_items(const Layout& layout);

} // namespace claret::core
