// Reverse mode. It logs one call of a function, for backward passes over that.
#pragma once

#include "transform/levels/history.hpp"
#include "transform/levels/level.hpp"

namespace claret::transform {

class Linearization {
public:
  /// Calls the function. It takes derivatives by the primals that `varies` says.
  Linearization(const char* name, const ArrayMap& function, Arrays primals, const Flags& varies);

  Arrays take_results() { return std::move(results_); }

  /// Makes it independent of later writes to the arrays that the function has read.
  void freeze();

  /// The cotangents of the primals, from those of the first few results.
  Arrays pull(const Arrays& cotangents) & { return pull(cotangents, false); }
  Arrays pull(const Arrays& cotangents) && { return pull(cotangents, true); }

private:
  Arrays pull(const Arrays& cotangents, bool consumes);

  History history_;
  Arrays results_;
  /// Those that have no derivative have no value.
  std::vector<View> primal_views_;
  std::vector<View> result_views_;
};

} // namespace claret::transform
