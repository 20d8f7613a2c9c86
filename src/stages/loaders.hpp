// A GPU's work-group would wait for memory at each place of the front, once for every branch that
// loads. So an input that lies on the grid is loaded by a stage of its own, a front before it is
// needed, and the other stages read it as a field.
#pragma once

#include "stages/pass.hpp"

namespace claret::stages {

/// Adds those stages to a pass of this chain that is yet to be arranged.
void add_loaders(Pass& pass, const Chain& chain);

} // namespace claret::stages
