#include "execute/choices.hpp"

#include "plan/tuning.hpp"

#include <algorithm>

namespace claret::execute {
namespace {

namespace passes = tuning::passes;

bool has_same_work(const KnownChoice& choice, const HeldRun& run) {
  if (run.size() < choice.length || (!choice.is_for_loop && run.size() > choice.commands.size()))
    return false;
  for (std::size_t k = 0; k < std::min(run.size(), choice.commands.size()); ++k) {
    if (!is_same_work(choice.commands[k], run[k].command)) return false;
  }
  return true;
}

/// By buffer, whether it is needed after the first launches of a run.
std::vector<bool> needed_after(const stages::Run& run, std::size_t length) {
  std::vector<bool> is_needed(run.needed_until.size());
  for (const stages::Member& member : std::span(run.members).first(length)) {
    auto buffer = member.buffers.begin();
    for (const plan::Launch& launch : member.launches) {
      for (const codegen::BufferSlot& slot : launch.spec.buffers) {
        if (slot.written) is_needed[*buffer] = run.needed_until[*buffer] > length;
        ++buffer;
      }
    }
  }
  return is_needed;
}

bool has_same_buffers(const KnownChoice& choice, const HeldRun& held,
                      std::vector<HeldBuffer*>& numbered) {
  const stages::Run run = held.describe(choice.length, numbered);
  return std::ranges::equal(run.members, choice.buffers, {}, &stages::Member::buffers) &&
         needed_after(run, choice.length) == choice.is_needed;
}

} // namespace

Choices::Choices(KernelCache& kernels, const plan::Traits& traits)
    : kernels_(kernels), traits_(traits), credit_(passes::most_credit) {}

const KnownChoice* Choices::find(const HeldRun& run, std::vector<HeldBuffer*>& numbered) {
  const auto found = std::ranges::find_if(known_, [&](const KnownChoice& choice) {
    return has_same_work(choice, run) && (!choice.pass || has_same_buffers(choice, run, numbered));
  });
  if (found != known_.end()) {
    known_.splice(known_.begin(), known_, found);
  } else {
    if (!can_afford_one(run)) return nullptr;
    known_.push_front(make(run, numbered));
    if (known_.size() > passes::choices_kept) known_.pop_back();
  }
  credit_ += known_.front().time_alone;
  return &known_.front();
}

const KnownChoice* Choices::latest_for(const Command& command) const {
  const KnownChoice* latest = nullptr;
  for (const KnownChoice& choice : known_) {
    const auto is_it = [&](const Command& other) { return is_same_work(command, other); };
    if (choice.is_prologue && !choice.pass) continue;
    if (std::ranges::none_of(std::span(choice.commands).first(choice.length), is_it)) continue;
    if (choice.is_for_loop) return &choice;
    if (latest == nullptr) latest = &choice;
  }
  return latest;
}

bool Choices::can_afford_one(const HeldRun& run) {
  for (std::size_t k = 0; k < std::min(run.size(), passes::most_launches); ++k) {
    for (const plan::Launch& launch : launches_of(run[k].command))
      credit_ += stages::time_alone(launch, traits_);
  }
  credit_ = std::min(credit_, passes::most_credit);
  return credit_ > 0 || traits_.pass_tile > 0;
}

KnownChoice Choices::make(const HeldRun& held, std::vector<HeldBuffer*>& numbered) {
  // What comes before a loop has a pass of its own, so that all the loop's passes are alike.
  const std::optional<HeldRun::Loop> loop = held.find_loop();
  const std::size_t period = loop && loop->start == 0 ? loop->period : 0;
  std::size_t count =
      std::min(loop && period == 0 ? loop->start : held.size(), passes::most_launches);
  if (period > 0) count -= count % period;

  stages::Run run = held.describe(count, numbered);
  run.period = period;
  credit_ -= static_cast<double>(count + 1) * passes::choice_price;
  KnownChoice choice{stages::choose(run, traits_)};
  choice.is_for_loop = period > 0 && held.size() > passes::most_launches;
  choice.is_prologue = loop && period == 0;
  for (std::size_t k = 0; k < (choice.is_for_loop ? choice.length : held.size()); ++k)
    choice.commands.push_back(held[k].command);
  if (!choice.pass) return choice;

  run = held.describe(choice.length, numbered);
  choice.is_needed = needed_after(run, choice.length);
  for (stages::Member& member : run.members) choice.buffers.push_back(std::move(member.buffers));
  choice.kernel = kernels_.kernel_for(*choice.pass);
  return choice;
}

} // namespace claret::execute
