// A run of launches that have been put off, with what is known of their buffers.
//
// It keeps their memory from the driver, but not from the pool. So a buffer that the program has
// dropped is known to be dead, and holding a launch takes no more memory than making it would.
#pragma once

#include "execute/commands.hpp"
#include "stages/choice.hpp"

#include <deque>

namespace claret::execute {

/// The launches of a command that can be stages. There are none for any other command.
std::span<const plan::Launch> launches_of(const Command& command);

/// Whether two such commands do the same, but for their buffers and constants.
bool is_same_work(const Command& a, const Command& b);

struct HeldBuffer {
  /// A copy of the buffer, which outlives it.
  runtime::Buffer home;
  cl::Buffer retained;
  const runtime::Buffer* address;
  /// The serial numbers of the first launch that has used it, and of the latest.
  std::uint64_t first_use;
  std::uint64_t last_use;

  /// A pass that reads a buffer cannot write it too. Until its items are brought home they are in
  /// this one, and have this size.
  runtime::BufferPtr detour{};
  std::int64_t detour_bytes = 0;

  bool is_alive() const { return !home.self.expired(); }
  /// Where its items are.
  cl_mem place() const { return detour ? detour->memory : home.memory; }
};

struct HeldLaunch {
  Command command;
  std::vector<HeldBuffer*> buffers;
  std::vector<std::byte> numbers;
};

class HeldRun {
public:
  std::size_t size() const { return launches_.size(); }
  const HeldLaunch& operator[](std::size_t k) const { return launches_[k]; }
  /// All that a launch of the run uses, and any whose items are on a detour and may be needed.
  const std::vector<std::unique_ptr<HeldBuffer>>& buffers() const { return buffers_; }

  void add(const Command& command, const Arguments& arguments);
  /// Forgets the first launches.
  void drop(std::size_t count);

  /// How many launches come before the point where nothing can read the buffer's items any more.
  std::size_t needed_until(const HeldBuffer& buffer) const;

  /// The first launches, for the planner. `numbered` gets their buffers, by their numbers there.
  stages::Run describe(std::size_t count, std::vector<HeldBuffer*>& numbered) const;

  /// Where the run settles into a loop, and how many launches a step of that has.
  struct Loop {
    std::size_t start;
    std::size_t period;
  };
  std::optional<Loop> find_loop() const;

private:
  std::size_t best_phase(const Loop& loop) const;

  std::deque<HeldLaunch> launches_;
  std::vector<std::unique_ptr<HeldBuffer>> buffers_;
  /// The serial number of the first launch.
  std::uint64_t first_ = 0;
};

} // namespace claret::execute
