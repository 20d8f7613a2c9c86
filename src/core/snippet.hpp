// A user's OpenCL C, with all its types settled.
#pragma once

#include "core/op.hpp"

#include <memory>
#include <string>
#include <vector>

namespace claret::core {

struct Snippet {
  struct Variable {
    std::string name;
    Type type;

    bool operator==(const Variable&) const = default;
  };

  /// Of all the rest. It comes first, so that snippets which differ compare quickly.
  std::size_t hash = 0;
  std::string name{};
  std::vector<Variable> inputs{};
  std::vector<Variable> outputs{};
  /// The capital letters, with the types that they stand for.
  std::vector<Variable> letters{};
  std::string preamble{};
  std::string body{};
  /// An expression, for a snippet that combines two items. Empty for others.
  std::string neutral{};
  /// A guess, in the op table's units.
  int cost = 0;
  /// Whether it has a loop, and so may take any time.
  bool loops = false;

  bool operator==(const Snippet&) const = default;
};

/// Shared, and compared by content, so that the same text finds the same kernels.
class SnippetPtr : public std::shared_ptr<const Snippet> {
public:
  SnippetPtr() = default;
  /// Works out its hash and cost.
  explicit SnippetPtr(Snippet snippet);

  bool operator==(const SnippetPtr& other) const {
    return get() == other.get() || (*this && other && **this == *other);
  }

  struct Hash {
    std::size_t operator()(const SnippetPtr& snippet) const { return snippet->hash; }
  };
};

/// What joins two items of a reduction or scan: a row of the op table, or a user's snippet.
struct Combiner {
  Combiner(Op row) : op(row) {}
  Combiner(SnippetPtr own) : op(Op::user), snippet(std::move(own)) {}

  Op op;
  SnippetPtr snippet;

  bool operator==(const Combiner&) const = default;
};

} // namespace claret::core
