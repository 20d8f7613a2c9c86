// An entry that copies some arrays, and gives them a derivative of its own.
#pragma once

#include "transform/rules/rule.hpp"

namespace claret::transform {

struct Tie {
  /// It takes the sources, followed by a tangent for each that has a derivative, or by a cotangent
  /// for each copy. It returns those of the other side.
  using Derivative = deriving::ArrayMap;

  /// The one level of differentiation that it is for, unless it is for all.
  std::optional<std::uint64_t> level;
  /// How many of the sources, from the first on, have a derivative. With none, the copies are
  /// constants. Otherwise any derivative that the arrays have is added.
  std::size_t varying = 0;
  Derivative push{};
  Derivative pull{};
  /// As in Rule.
  bool gives_tangents = false;
};

Arrays tied(const Arrays& arrays, const Arrays& sources, const std::shared_ptr<const Tie>& tie);

} // namespace claret::transform
