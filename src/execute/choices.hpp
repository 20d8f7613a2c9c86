// Remembers what has been chosen for runs of launches, and bounds the time that choosing takes.
#pragma once

#include "execute/held_run.hpp"

#include <list>

namespace claret::execute {

struct KnownChoice : stages::Choice {
  /// The run that it was made for. Of a long loop, that is only the launches of the pass.
  std::vector<Command> commands{};
  bool is_for_loop = false;
  /// Whether its launches are all that comes before a loop.
  bool is_prologue = false;
  /// For the launches of the pass, their buffers' numbers, and by those which are needed later.
  std::vector<std::vector<stages::Id>> buffers{};
  std::vector<bool> is_needed{};
  KernelPtr kernel{};
};

class Choices {
public:
  Choices(KernelCache& kernels, const plan::Traits& traits);

  /// The choice for the start of a run, or null if it is too soon to make another. `numbered` gets
  /// the buffers that its pass refers to.
  const KnownChoice* find(const HeldRun& run, std::vector<HeldBuffer*>& numbered);

  /// The latest choice that was about such a launch, or null.
  const KnownChoice* latest_for(const Command& command) const;

private:
  KnownChoice make(const HeldRun& run, std::vector<HeldBuffer*>& numbered);
  bool can_afford_one(const HeldRun& run);

  KernelCache& kernels_;
  const plan::Traits& traits_;
  /// From the latest that has been used.
  std::list<KnownChoice> known_;
  /// The microseconds of launches that have not been spent on a choice yet.
  double credit_;
};

} // namespace claret::execute
