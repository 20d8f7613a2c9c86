// Keeps plans, with their kernels, by the structure of the graphs that they were made for.
#pragma once

#include "execute/engine.hpp"
#include "execute/kernel_cache.hpp"
#include "plan/trace.hpp"

namespace claret::execute {

/// A plan that is ready to run.
struct Executable {
  plan::Plan plan;
  /// One for each of its launches, in order.
  std::vector<std::shared_ptr<Kernel>> kernels;
};

class PlanCache {
public:
  /// Plans the trace and builds its kernels, unless that has been done before. `nodes` are those
  /// that it was made from.
  std::shared_ptr<const Executable> find(Engine& engine, const plan::Trace& trace,
                                         std::span<Node* const> nodes);

  /// For whoever makes the next trace. They move it out while they use it, and then put it back.
  plan::Tracer tracer;

private:
  runtime::LruCache<plan::Trace, std::shared_ptr<const Executable>, plan::Trace::Hash> entries_{
      tuning::plans_kept};
};

} // namespace claret::execute
