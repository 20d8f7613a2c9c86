// Derivatives that users give. The innermost level that differentiates an argument does not look
// into the function, and ties its results to the arguments instead.

#include "transform/levels/differentiator.hpp"
#include "transform/rules/tie.hpp"

namespace claret::deriving {
namespace {

using namespace transform;

const Differentiator* level_for(const Arrays& arguments) {
  for (const Level* level = Level::innermost(); level != nullptr; level = level->outer()) {
    const auto* const own = dynamic_cast<const Differentiator*>(level);
    if (own != nullptr &&
        std::ranges::any_of(arguments, [&](const Array& a) { return own->is_active(a); }))
      return own;
  }
  return nullptr;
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

Arrays no_changes(Arrays arrays) {
  for (Array& array : arrays) array = no_change(array);
  return arrays;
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
  return conjugates(vjp(linear, no_changes(like)).second(conjugates(others)));
}

/// Copies of some arrays that, for one level, move just as the sources do.
Arrays moving_with(const Arrays& arrays, const Arrays& sources, std::uint64_t level) {
  const auto same = [](const Arrays& all) { return part(all, all.size() / 2, all.size()); };
  return tied(arrays, sources, std::make_shared<Tie>(Tie{level, sources.size(), same, same}));
}

} // namespace

/// The rule runs at once, so that every level sees what it reads. Forward mode gives it the
/// tangents. Reverse mode gives it zeros that move with the arguments, and so transposes it.
Arrays call_with_jvp(const ArrayMap& function, const ArrayMap& rule, const Arrays& arguments) {
  const Differentiator* const level = level_for(arguments);
  if (level == nullptr) return function(arguments);
  const std::uint64_t serial = level->serial();
  const Arrays tangents =
      level->is_forward()
          ? tied(arguments, {}, std::make_shared<Tie>(Tie{.level = serial, .gives_tangents = true}))
          : moving_with(no_changes(arguments), arguments, serial);
  const Arrays both = rule(joined(detached(arguments, serial), tangents));
  const Arrays results = part(both, 0, both.size() / 2);
  const Arrays changes = checked("custom_jvp", part(both, results.size(), both.size()), results);
  if (!level->is_forward()) return moving_with(results, changes, serial);
  const auto push = [first = arguments.size(), count = changes.size()](const Arrays& all) {
    return part(all, first, first + count);
  };
  return tied(results, joined(arguments, changes),
              std::make_shared<Tie>(Tie{serial, arguments.size(), push}));
}

Arrays call_with_vjp(const ArrayMap& function,
                     const std::function<Forwarded(const Arrays&)>& forward,
                     const Arrays& arguments) {
  const Differentiator* const level = level_for(arguments);
  if (level == nullptr) return function(arguments);
  const Forwarded half = forward(detached(arguments, level->serial()));
  for (Level* inner = Level::innermost(); half.hides_residuals && inner != level;
       inner = inner->outer())
    inner->give_up("calls a custom_vjp whose residuals are not all arrays");
  // The sources are the arguments, the results, and then the residuals.
  const std::size_t count = arguments.size();
  const std::size_t middle = count + half.results.size();
  const std::size_t sources = middle + half.residuals.size();
  const auto pull = [=, backward = half.backward](const Arrays& all) {
    const Arrays cotangents = conjugates(part(all, sources, all.size()));
    return conjugates(checked("custom_vjp",
                              backward(joined(part(all, middle, sources), cotangents)),
                              part(all, 0, count)));
  };
  const auto push = [=](const Arrays& all) {
    const Arrays point = part(all, 0, sources);
    return transposed([&](const Arrays& cotangents) { return pull(joined(point, cotangents)); },
                      part(all, count, middle), part(all, sources, all.size()));
  };
  return tied(half.results, joined(joined(arguments, half.results), half.residuals),
              std::make_shared<Tie>(Tie{level->serial(), count, push, pull}));
}

void keep_checkpoint() {
  for (Level* level = Level::innermost(); level != nullptr; level = level->outer()) {
    if (auto* const differentiator = dynamic_cast<Differentiator*>(level))
      differentiator->keep_checkpoint();
  }
}

} // namespace claret::deriving
