#include "execute/evaluation.hpp"
#include "execute/loops.hpp"
#include "ops/entries.hpp"
#include "ops/logged.hpp"

#include <claret/eval.hpp>

#include <algorithm>

namespace claret {
namespace {

/// Calls `action(engine, nodes)` under the lock of each queue that some of the arrays are on.
template <class Action>
void for_each_queue(const char* name, const std::vector<Array>& arrays, const Action& action) {
  std::vector<const detail::Engine*> done;
  for (const Array& first : arrays) {
    const detail::Engine* const engine = ops::state(first).engine.get();
    if (std::ranges::count(done, engine) > 0) continue;
    done.push_back(engine);
    const ops::Call call(name, first);
    std::vector<graph::NodePtr> nodes;
    for (const Array& array : arrays) {
      const ops::ArrayState& view = ops::state(array);
      if (view.engine.get() == engine) nodes.push_back(view.storage->value);
    }
    action(call.engine(), nodes);
  }
}

} // namespace

void eval(const std::vector<Array>& arrays) {
  if (ops::is_logging()) return ops::logged<void, const std::vector<Array>&>("eval", eval, arrays);
  for_each_queue("eval", arrays, [](detail::Engine& engine, std::span<const graph::NodePtr> nodes) {
    execute::evaluate_unlocking(engine, nodes);
  });
}

void ops::end_step(const std::vector<Array>& state) {
  if (is_logging()) return logged("eval", end_step, state);
  for_each_queue("eval", state, execute::end_step);
}

std::string explain(const std::vector<Array>& arrays) {
  ops::cannot_replay("explain", "cannot describe its own kernels; use its method explain");
  std::string text;
  for_each_queue("explain", arrays,
                 [&](detail::Engine& engine, std::span<const graph::NodePtr> nodes) {
                   text += execute::explain(engine, nodes);
                 });
  return text;
}

} // namespace claret
