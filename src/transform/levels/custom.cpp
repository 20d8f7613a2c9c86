// Derivatives that users give. The innermost level that differentiates an argument does not look
// into the function, and ties its results to the arguments instead.

#include "ops/linalg/stacks.hpp"
#include "transform/levels/differentiator.hpp"
#include "transform/rules/tie.hpp"

namespace claret::deriving {
namespace {

using namespace transform;

std::optional<std::uint64_t> level_for(const Arrays& arguments) {
  for (const Level* level = Level::innermost(); level != nullptr; level = level->outer()) {
    const auto is_active = [&](const Array& a) { return level->is_active(a); };
    if (dynamic_cast<const Differentiator*>(level) != nullptr &&
        std::ranges::any_of(arguments, is_active))
      return level->serial();
  }
  return std::nullopt;
}

/// Copies that are constants for one level. A write to them would be lost, so none is allowed.
Arrays detached(const Arrays& arguments, std::uint64_t level) {
  Arrays copies = tied(arguments, {}, std::make_shared<Tie>(Tie{level}));
  for (Array& copy : copies)
    copy = ops::view_of(copy, ops::state(copy).layout, copy.dtype(), false);
  return copies;
}

Arrays joined(Arrays first, const Arrays& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Arrays part(const Arrays& arrays, std::size_t first, std::size_t end) {
  return {arrays.begin() + Int(first).value, arrays.begin() + Int(end).value};
}

Arrays conjugated_all(Arrays arrays) {
  for (Array& array : arrays) array = ops::conjugated(array);
  return arrays;
}

/// Zeros of an inexact dtype, which a change of each array can be.
Arrays no_changes(const Arrays& arrays) {
  Arrays changes;
  for (const Array& a : arrays)
    changes.push_back(zeros(a.shape(), ops::inexact_dtype(a), a.queue()));
  return changes;
}

/// Throws unless a user's derivative has given a change for each of these arrays.
Arrays checked(const char* name, Arrays changes, const Arrays& like) {
  const auto shape_of = [](const Array& a) { return a.shape(); };
  if (!std::ranges::equal(changes, like, {}, shape_of, shape_of)) {
    core::fail<ValueError>("{}: the derivative must give {} arrays, with the shapes of those that "
                           "they belong to",
                           name, like.size());
  }
  return changes;
}

/// The transpose of a function that is linear in these changes, applied to others.
Arrays transposed(const ArrayMap& linear, const Arrays& like, const Arrays& others) {
  return conjugated_all(vjp(linear, no_changes(like)).second(conjugated_all(others)));
}

} // namespace

Arrays call_with_jvp(const ArrayMap& function, const ArrayMap& derivative,
                     const Arrays& arguments) {
  const std::optional<std::uint64_t> level = level_for(arguments);
  if (!level) return function(arguments);
  const Arrays constants = detached(arguments, *level);
  const Arrays results = call_with_jvp(function, derivative, constants);
  // The sources are the arguments and then the results, which give the shapes.
  const std::size_t count = arguments.size();
  const std::size_t sources = count + results.size();
  const auto push = [=](const Arrays& all) {
    return checked("custom_jvp",
                   derivative(joined(part(all, 0, count), part(all, sources, all.size()))),
                   part(all, count, sources));
  };
  const auto pull = [=](const Arrays& all) {
    const Arrays point = part(all, 0, sources);
    return transposed([&](const Arrays& tangents) { return push(joined(point, tangents)); },
                      part(all, 0, count), part(all, sources, all.size()));
  };
  return tied(results, joined(arguments, results),
              std::make_shared<Tie>(Tie{level, count, push, pull}));
}

Arrays call_with_vjp(const ArrayMap& function,
                     const std::function<Forwarded(const Arrays&)>& forward,
                     const Arrays& arguments) {
  const std::optional<std::uint64_t> level = level_for(arguments);
  if (!level) return function(arguments);
  const Forwarded half = forward(detached(arguments, *level));
  // The sources are the arguments, the results, and then the residuals.
  const std::size_t count = arguments.size();
  const std::size_t middle = count + half.results.size();
  const std::size_t sources = middle + half.residuals.size();
  const auto pull = [=, backward = half.backward](const Arrays& all) {
    const Arrays cotangents = conjugated_all(part(all, sources, all.size()));
    return conjugated_all(checked("custom_vjp",
                                  backward(joined(part(all, middle, sources), cotangents)),
                                  part(all, 0, count)));
  };
  const auto push = [=](const Arrays& all) {
    const Arrays point = part(all, 0, sources);
    return transposed([&](const Arrays& cotangents) { return pull(joined(point, cotangents)); },
                      part(all, count, middle), part(all, sources, all.size()));
  };
  return tied(half.results, joined(joined(arguments, half.results), half.residuals),
              std::make_shared<Tie>(Tie{level, count, push, pull}));
}

void keep_checkpoint() {
  for (Level* level = Level::innermost(); level != nullptr; level = level->outer()) {
    if (auto* const differentiator = dynamic_cast<Differentiator*>(level))
      differentiator->keep_checkpoint();
  }
}

} // namespace claret::deriving
