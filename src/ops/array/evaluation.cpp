#include "execute/evaluation.hpp"
#include "execute/loops.hpp"
#include "ops/entries.hpp"
#include "ops/logged.hpp"

#include <claret/eval.hpp>
#include <claret/interpreter.hpp>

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

void eval_all(const Queue& queue) {
  ops::cannot_replay("synchronize", "cannot wait for the device; do that outside it");
  const ops::Call call("synchronize", CreateOptions(queue));
  std::vector<graph::NodePtr> nodes;
  while (const graph::Storage* const storage = call.engine().changed.take()) {
    // A node with no operands costs its readers nothing, and a backward pass may never need its
    // own.
    const graph::NodePtr& node = storage->value;
    if (node && node->arity > 0 && !node->is_retained) nodes.push_back(node);
  }
  // A few at a time share kernels, and no plan has to hold thousands of results.
  for (std::span<const graph::NodePtr> rest = nodes; !rest.empty();) {
    const std::size_t count = std::min(rest.size(), plan::tuning::arrays_evaluated_together);
    execute::evaluate(call.engine(), rest.first(count));
    rest = rest.subspan(count);
  }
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
