// Keeps plans, with their kernels, by the structure of the graphs that they were made for.
#pragma once

#include "execute/tiers.hpp"
#include "plan/trace.hpp"

namespace claret::execute {

class PlanCache {
public:
  /// Plans the trace, unless that has been done before, and gets the plan ready for one run.
  /// `nodes` are those that it was made from, and `awaited` is as for Tiers::prepare().
  std::shared_ptr<const Executable> find(Engine& engine, const plan::Trace& trace,
                                         std::span<Node* const> nodes,
                                         std::vector<runtime::BuildPtr>* awaited);

  /// For whoever makes the next trace. They move it out while they use it, and then put it back.
  plan::Tracer tracer;

private:
  runtime::LruCache<plan::Trace, std::shared_ptr<Executable>, plan::Trace::Hash> entries_{
      tuning::plans_kept};
};

/// Finds the kernels of a plan that was made for these nodes.
Executable with_kernels(Engine& engine, plan::Plan plan, std::span<Node* const> nodes);

} // namespace claret::execute
