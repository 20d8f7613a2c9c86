// Reads the inputs and outputs that a user's function declares, such as "T x, float weight".
#pragma once

#include "core/types.hpp"

#include <string>
#include <vector>

namespace claret::ops {

struct Declaration {
  std::string name;
  /// None if it depends on a letter.
  std::optional<Type> type{};
  std::string letter{};
  /// Whether it is the real type that goes with the letter's.
  bool real = false;
};

struct Declarations {
  std::vector<Declaration> inputs;
  std::vector<Declaration> outputs;
};

/// Errors are ValueErrors that start with `function`.
Declarations parse_declarations(std::string_view function, std::string_view inputs,
                                std::string_view outputs);

} // namespace claret::ops
