// OpenCL C for users' snippets. A snippet is scalar code, which a vector calls once for each lane.
#pragma once

#include "codegen/expressions.hpp"

namespace claret::codegen {

/// One snippet within a program. Each call defines what it needs in the library.
class UserCode {
public:
  /// `number` tells the snippets of a program apart.
  UserCode(Library& library, const core::Snippet& snippet, std::size_t number);

  /// The declaration of a struct named `variable` that holds all outputs.
  std::string call(std::string_view variable, const std::vector<Expression>& inputs);
  /// One output, from such a struct.
  Expression result(std::string_view variable, std::size_t output, int lanes);

  Expression combine(const Expression& a, const Expression& b);
  Expression neutral(int lanes);

private:
  std::string expression(const std::vector<Expression>& inputs, int lanes);
  std::string prelude();
  std::string scalar_function();
  void define_scalar();
  void define_lanewise(int lanes);

  Library& library_;
  const core::Snippet& snippet_;
  std::string suffix_;
  /// What the names of its definitions start with.
  std::string stem_;
};

/// A program that uses nothing but the snippet, so that all errors in it are the user's.
std::string validation_program(const core::Snippet& snippet, const Target& target);

/// The parts of a snippet's text, as compilers' logs name them.
struct SnippetPart {
  std::string label;
  std::string_view text;
};
std::array<SnippetPart, 3> parts_of(const core::Snippet& snippet);

} // namespace claret::codegen
