// Forward mode. Each storage that has a derivative has a shadow with its tangents, which every view
// and every write then applies to as well. So nothing is kept of the past.
#pragma once

#include "transform/levels/level.hpp"

namespace claret::transform {

/// The results and their tangents. A primal whose tangent is unbound is a constant.
std::pair<Arrays, Arrays> push_forward(const char* name, const ArrayMap& function, Arrays primals,
                                       const Arrays& tangents);

} // namespace claret::transform
