// Describes plans and their launches, for explain() and for profiles.
#pragma once

#include "plan/plan.hpp"
#include "runtime/activity.hpp"

#include <map>

namespace claret::execute {

/// Lists each command of some plans, with its reason and its source.
class Description {
public:
  struct Prospect {
    /// How a command would run now. It is empty for a built kernel.
    std::string_view way{};
    /// What has become of it in a run of maps, if it has been in one.
    std::string pass{};
  };
  /// Is given the number of a command.
  using Forecast = std::function<Prospect(std::size_t)>;

  /// `nodes` are the graph's, by id.
  void add(const plan::Step& step, std::span<graph::Node* const> nodes, const Forecast& forecast);
  /// These two are for work that belongs to no plan.
  void add_kernel(std::string_view name);
  void add_note(std::string_view sentence);

  std::string text(std::string_view device) const;

private:
  class StepWriter;

  std::string text_;
  int kernels_ = 0;
  /// The sources that have been given, each with the number of its first kernel.
  std::map<std::string, int> shown_;
};

/// `reason` is that of the launch's step.
runtime::Activity activity_of(const plan::Launch& launch, plan::Reason reason, bool is_interpreted);
runtime::Activity activity_of(const plan::JointLaunch& launch, plan::Reason reason);

/// `call` is the name of the function that made the primitive.
runtime::Activity activity_of(const plan::HandwrittenLaunch& launch, plan::Reason reason,
                              const char* call);

} // namespace claret::execute
