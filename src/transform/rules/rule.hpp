// What differentiation and vmap know of each entry of a log.
//
// A tangent or a cotangent that is bound to nothing is zero. The cotangent of a complex item has
// the derivatives by its two parts as its own, so it can be viewed just as the item is. JAX's is
// the conjugate of that.
#pragma once

#include "ops/compose.hpp"
#include "ops/entries.hpp"
#include "transform/program.hpp"

#include <functional>
#include <unordered_map>

namespace claret::transform {

using deriving::Arrays;
using Flags = std::vector<bool>;

inline bool is_bound(const Array& a) {
  return ops::Access::state(a) != nullptr;
}

inline bool is_inexact(const Array& a) {
  return a.dtype().kind() >= Kind::Real;
}

/// One call of an operation. Its operands are its arguments' arrays, in order. In a backward pass,
/// only the arrays that its rule needs are bound.
struct Site {
  const ops::Operation& operation;
  Arrays operands;
  Arrays results;
};

class Adjoints;

/// A site in a backward pass.
struct Pull : Site {
  /// One for each result. For a write it is that of the target, which the rule changes in place.
  Arrays cotangents;
  const Entry& entry;
  const Flags& is_wanted;
  Adjoints& adjoints;

  const Shape& shape(std::size_t operand) const { return entry.operands[operand].layout.shape; }
  DType dtype(std::size_t operand) const { return entry.operands[operand].dtype; }
  bool wants(std::size_t operand) const { return operand < is_wanted.size() && is_wanted[operand]; }

  /// Adds to an operand's cotangent, if that is wanted, and first undoes its broadcast and its
  /// cast.
  void add(std::size_t operand, const Array& cotangent) const;
  /// The same, by a function that adds to a writable array of the operand's shape.
  void add_by(std::size_t operand, const std::function<void(const Array&)>& add_to) const;
  /// For a write that replaces all the items of its target.
  void clear_target() const;
};

/// A site under vmap.
struct Batch {
  const ops::Operation& operation;
  /// Those that differ between the examples have a first axis for those. So must all the results.
  Arrays operands;
  const Flags& is_batched;
  std::int64_t size;

  /// The rank of one example.
  std::size_t rank(std::size_t operand) const;
  /// With the first axis, even if it is not batched.
  Array spread(std::size_t operand) const;
  Arrays all_spread() const;
  /// With enough axes after the first for one example to have this rank, if it is batched.
  Array raised(std::size_t operand, std::size_t example_rank) const;
  /// All the operands, raised so that they broadcast together as each example's do.
  Arrays aligned() const;
};

/// The operands whose items a rule looks at.
enum class Needs : std::uint8_t {
  None,
  Indices, ///< those of integers or bools
  First,
  Others, ///< all but the one that a derivative is taken by
  All,
};

/// Of `pull`, `push` and `equivalent`, the first two together, or either of the last two alone,
/// give an entry both kinds of derivative.
struct Rule {
  /// Does the entry's work by other entries, which are then differentiated in its place.
  std::function<Arrays(const Arrays&)> rewrite{};
  /// Whether the derivative is zero wherever there is one.
  bool is_flat = false;
  /// Whether it is a write that does not depend on the old items of its target.
  bool overwrites = false;
  /// Whether forward mode gives the operands' tangents in place of its results.
  bool gives_tangents = false;
  /// The one level of differentiation that it is for. For others, it copies its first operands.
  std::optional<std::uint64_t> level{};

  Needs needs = Needs::All;
  bool needs_results = true;
  /// The results' tangents from the operands'. A write changes that of its target in place.
  std::function<Arrays(const Site&, const Arrays&)> push{};
  std::function<void(const Pull&)> pull{};
  /// The same function of the operands by other entries, in a way that may be slower or round
  /// otherwise.
  std::function<Arrays(const Arrays&)> equivalent{};

  /// Without it, or if it returns too few results, vmap performs the entry once for each example.
  std::function<Arrays(const Batch&)> batch{};

  bool keeps(std::size_t operand, const Array& array, const Flags& is_active) const;
};

/// For an entry that is linear in the operands that it does not need.
Rule linear(Needs needs, std::function<void(const Pull&)> pull,
            std::function<Arrays(const Batch&)> batch = {});
/// For an entry that is linear in each of its two operands.
Rule bilinear(std::function<void(const Pull&)> pull,
              std::function<Arrays(const Batch&)> batch = {});
/// For an entry whose results are its first operands.
Rule copying();

/// Two common values of Rule::batch.
Arrays apply_aligned(const Batch& batch);
Arrays apply_spread(const Batch& batch);

/// An argument with the next of the operands in the places of its arrays.
template <class T>
T filled_in(T argument, std::span<const Array> operands) {
  auto next = operands.begin();
  ops::for_each_array(argument, [&](Array& array) { array = *next++; });
  return argument;
}

/// The sum of two arrays, either of which may be zero by being unbound.
Array plus(const Array& a, const Array& b);
Array or_zeros(const Array& a, const Array& like);
/// Zeros of an inexact dtype, which a change of the array can be.
Array no_change(const Array& a);
/// Those that are unbound stay so.
Arrays conjugates(Arrays arrays);

class Rulebook {
public:
  /// It is empty for an entry that has none. It refers to the operation.
  static Rule rule_for(const ops::Operation& operation);

  /// `make` takes the function's arguments, whose arrays are unbound.
  template <class Result, class... Parameters, class Make>
  void add(Result (*function)(Parameters...), Make make) {
    makers_[ops::identity_of(function)] = [make](const auto& operation) {
      using Invocation = ops::Invocation<Result, Parameters...>;
      return std::apply(make, static_cast<const Invocation&>(operation).arguments());
    };
  }

  template <class Result, class... Parameters>
  void add_fixed(Result (*function)(Parameters...), const Rule& rule) {
    add(function, [rule](const auto&... /*arguments*/) { return rule; });
  }

private:
  Rulebook();

  std::unordered_map<ops::Operation::Identity, std::function<Rule(const ops::Operation&)>> makers_;
};

void add_elementwise_rules(Rulebook& book);
void add_movement_rules(Rulebook& book);
void add_reduction_rules(Rulebook& book);
void add_product_rules(Rulebook& book);
void add_decomposition_rules(Rulebook& book);
void add_tie_rules(Rulebook& book);

} // namespace claret::transform
