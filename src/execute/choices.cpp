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

const KnownChoice& Choices::find(const HeldRun& run, std::vector<HeldBuffer*>& numbered) {
  const auto found = std::ranges::find_if(known_, [&](const KnownChoice& choice) {
    return has_same_work(choice, run) && (!choice.pass || has_same_buffers(choice, run, numbered));
  });
  if (found != known_.end()) {
    known_.splice(known_.begin(), known_, found);
  } else {
    known_.push_front(open_for(run));
    if (known_.size() > passes::choices_kept) known_.pop_back();
  }
  KnownChoice& choice = known_.front();
  if (choice.is_open() && (choice.wait -= choice.time_alone) <= 0) make(choice, run, numbered);
  return choice;
}

const KnownChoice* Choices::latest_for(const Command& command) const {
  const KnownChoice* latest = nullptr;
  for (const KnownChoice& choice : known_) {
    const auto is_it = [&](const Command& other) { return is_same_work(command, other); };
    if (choice.is_open() || (choice.is_prologue && !choice.pass)) continue;
    if (std::ranges::none_of(std::span(choice.commands).first(choice.length), is_it)) continue;
    if (choice.is_for_loop) return &choice;
    if (latest == nullptr) latest = &choice;
  }
  return latest;
}

KnownChoice Choices::open_for(const HeldRun& run) const {
  KnownChoice choice;
  // What comes before a loop has a pass of its own, so that all the loop's passes are alike.
  const std::optional<HeldRun::Loop> loop = run.find_loop();
  choice.is_prologue = loop && loop->start > 0;
  choice.period = loop && loop->start == 0 ? loop->period : 0;
  choice.is_for_loop = choice.period > 0 && run.size() > passes::most_launches;
  choice.length =
      std::min(choice.is_prologue ? loop.value().start : run.size(), passes::most_launches);
  if (choice.period > 0) choice.length -= choice.length % choice.period;

  for (std::size_t k = 0; k < (choice.is_for_loop ? choice.length : run.size()); ++k)
    choice.commands.push_back(run[k].command);
  for (std::size_t k = 0; k < choice.length; ++k) {
    for (const plan::Launch& launch : launches_of(run[k].command))
      choice.time_alone += stages::time_alone(launch, traits_);
  }
  const auto launches = static_cast<double>(choice.length);
  if (traits_.pass_tile > 0) {
    choice.wait = choice.time_alone;
  } else if (choice.time_alone >= launches * passes::least_time) {
    choice.wait = launches * passes::choice_price;
  } else {
    choice.limit = stages::Limit::Gain;
  }
  return choice;
}

void Choices::make(KnownChoice& choice, const HeldRun& held, std::vector<HeldBuffer*>& numbered) {
  stages::Run run = held.describe(choice.length, numbered);
  run.period = choice.period;
  stages::Choice made = stages::choose(run, traits_);
  if (made.pass) {
    choice.kernel = kernels_.kernel_for(*made.pass);
    run = held.describe(made.length, numbered);
    choice.is_needed = needed_after(run, made.length);
    for (stages::Member& member : run.members) choice.buffers.push_back(std::move(member.buffers));
  }
  if (choice.is_for_loop) choice.commands.resize(made.length);
  static_cast<stages::Choice&>(choice) = std::move(made);
}

} // namespace claret::execute
