// Lets runs of maps share passes over memory (stages/pass.hpp). It sees only launches, so it serves
// plain loops, compiled ones and gradients alike.
//
// It holds launches until it has enough for a pass and can see what the later ones need of it, or
// until anything else goes on the queue. A pass stores only what can still be read.
#pragma once

#include "execute/choices.hpp"

namespace claret::execute {

class Stager final : runtime::HeldLaunches {
public:
  explicit Stager(Engine& engine);
  Stager(const Stager&) = delete;
  Stager& operator=(const Stager&) = delete;
  ~Stager() { stream_.hold_earlier(nullptr); }

  /// Returns whether it holds the command. If not, it has enqueued all that it held before.
  bool try_to_hold(const Command& command, const Arguments& arguments);

  /// For explain(): what has become of such a command, or nothing if none has been in a run.
  std::string account_of(const plan::Command& what, Kernel* kernel) const;

private:
  bool accepts(const Command& command, const Arguments& arguments);
  void release() override;
  /// Enqueues all the launches, unless the run `goes_on`, when it takes just the first few.
  void enqueue_held(bool goes_on);
  void advance();
  void enqueue_one_by_one(std::size_t length);
  bool is_ready(const KnownChoice& choice);
  bool try_pass(const KnownChoice& choice);
  runtime::BufferPtr allocate_apart(std::int64_t bytes);
  void bring_home();
  void note_fruitless(std::size_t launches);

  Engine& engine_;
  runtime::Stream& stream_;
  const plan::Traits& traits_;
  HeldRun run_;
  Choices choices_;
  /// The buffers of the pass at hand.
  std::vector<HeldBuffer*> numbered_;
  /// The runs since the last that had a pass, and the launches that are not to be held for that.
  std::size_t fruitless_ = 0;
  std::size_t rest_ = 0;
};

} // namespace claret::execute
