// Remembers what has been chosen for runs of launches. Choosing takes longer than a few small
// launches do, so it waits until the same run has come often enough.
#pragma once

#include "execute/held_run.hpp"

#include <list>

namespace claret::execute {

struct KnownChoice : stages::Choice {
  /// The run that it is for. Of a long loop, that is only the launches that it is about.
  std::vector<Command> commands{};
  std::size_t period = 0;
  bool is_for_loop = false;
  /// Whether its launches are all that comes before a loop.
  bool is_prologue = false;
  /// The microseconds for which they are still to run one by one, before it is made.
  double wait = 0;

  /// For the launches of the pass, their buffers' numbers, and by those which are needed later.
  std::vector<std::vector<stages::Id>> buffers{};
  std::vector<bool> is_needed{};
  KernelPtr kernel{};

  bool is_open() const { return wait > 0; }
};

class Choices {
public:
  Choices(KernelCache& kernels, const plan::Traits& traits) : kernels_(kernels), traits_(traits) {}

  /// The choice for the start of a run. `numbered` gets the buffers that its pass refers to.
  const KnownChoice& find(const HeldRun& run, std::vector<HeldBuffer*>& numbered);

  /// The latest choice that has been made about such a launch, or null.
  const KnownChoice* latest_for(const Command& command) const;

private:
  KnownChoice open_for(const HeldRun& run) const;
  void make(KnownChoice& choice, const HeldRun& held, std::vector<HeldBuffer*>& numbered);

  KernelCache& kernels_;
  const plan::Traits& traits_;
  /// From the latest that has been used.
  std::list<KnownChoice> known_;
};

} // namespace claret::execute
