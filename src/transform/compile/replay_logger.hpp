// What the loggers whose logs become tapes have in common.
#pragma once

#include "transform/compile/picked_views.hpp"
#include "transform/compile/stand_in.hpp"

#include <map>

namespace claret::transform {

class ReplayLogger : public ops::Logger, public LogWriter {
public:
  /// The one that this thread's ops go straight to, with no derivative or vmap in between, or null.
  static ReplayLogger* current() {
    return ops::is_logging() ? dynamic_cast<ReplayLogger*>(ops::current_logger()) : nullptr;
  }

  bool are_equal(const Array& a, const Array& b) override {
    return !picks.has(a) && !picks.has(b) && shows_equal(a, b);
  }

  PickedViews picks{*this};
};

/// A rehearsal works on a stand-in, with an array there for each other storage that it meets.
class Stage : public ops::EngineSource {
public:
  /// It is shown each engine that is met, and returns the one that is to be stood in for.
  using Usher = std::function<ops::EnginePtr(const ops::EnginePtr&)>;

  explicit Stage(Usher usher) : usher_(std::move(usher)) {}

  const ops::EnginePtr& stand_in_for(const ops::EnginePtr& engine) override;
  Array stand_in_for(const Array& array);
  bool has(const Array& array) const {
    return stand_in_ && ops::state(array).engine == stand_in_->engine();
  }

private:
  Usher usher_;
  std::optional<StandIn> stand_in_;
  /// An array, which keeps its storage's address from being used again, and its stand-in.
  std::map<const graph::Storage*, std::pair<Array, Array>> inputs_;
};

/// Another handle to the same view, on any storage.
std::shared_ptr<ops::ArrayState> handle_like(const ops::ArrayState& like,
                                             const ops::ArrayState& storage);

} // namespace claret::transform
