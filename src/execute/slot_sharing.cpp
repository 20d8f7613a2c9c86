#include "execute/slot_sharing.hpp"

#include <map>

namespace claret::execute {
namespace {

using Slot = Tape::Slot;

/// Calls `visit(time, slot)` for each mention of a slot, in the order of the replay. The slots of
/// one entry, or of one check, have the same time. Returns the time of the tape's outcome.
template <class Visit>
std::size_t for_each_use(Tape& tape, const Visit& visit) {
  std::size_t time = 0;
  for (Tape::Input& input : tape.inputs) visit(time, input.slot);
  for (auto& constant : tape.constants) visit(time, constant.first);
  auto check = tape.checks.begin();
  for (std::size_t position = 0; position <= tape.entries.size(); ++position) {
    for (; check != tape.checks.end() && check->position == position; ++check) {
      ++time;
      for (Tape::Fault& fault : check->faults) visit(time, fault.slot);
      for (Slot& slot : check->slots) visit(time, slot);
    }
    ++time;
    if (position == tape.entries.size()) break;
    for (Slot& slot : tape.entries[position].slots) visit(time, slot);
  }
  for (Tape::Result& result : tape.outcome.results) {
    if (result.slot) visit(time, *result.slot);
    for (Tape::Fault& fault : result.faults) visit(time, fault.slot);
  }
  return time;
}

/// Hands out the new slots.
class Allocator {
public:
  /// Takes the smallest free slot that is large enough, or else enlarges the largest. A result
  /// outlives the replay, so it takes none that is too large.
  Slot take(std::int64_t size, bool is_result) {
    auto found = is_result ? free_.upper_bound(size) : free_.lower_bound(size);
    if (is_result || found == free_.end()) {
      if (found == free_.begin()) return add(size);
      --found;
    }
    const Slot slot = free_.extract(found).mapped();
    bytes[slot] = std::max(bytes[slot], size);
    return slot;
  }

  Slot add(std::int64_t size) {
    bytes.push_back(size);
    return static_cast<Slot>(bytes.size() - 1);
  }

  void give_back(Slot slot) { free_.emplace(bytes[slot], slot); }

  std::vector<std::int64_t> bytes;

private:
  std::multimap<std::int64_t, Slot> free_;
};

/// Only passes care where a value ends, and they take no small arrays.
void note_endings(Tape& tape) {
  std::vector<const Slot*> last_mention(tape.bytes.size());
  for_each_use(tape, [&](std::size_t, const Slot& slot) { last_mention[slot] = &slot; });
  for (Tape::Entry& entry : tape.entries) {
    for (std::size_t k = 0; k < entry.slots.size(); ++k) {
      const Slot& slot = entry.slots[k];
      if (last_mention[slot] == &slot && tape.bytes[slot] >= tuning::passes::least_ending_bytes)
        entry.endings.push_back(k);
    }
  }
}

} // namespace

void share_slots(Tape& tape) {
  note_endings(tape);
  std::vector<std::size_t> last_use(tape.bytes.size());
  const std::size_t end =
      for_each_use(tape, [&](std::size_t time, Slot slot) { last_use[slot] = time; });

  Allocator allocator;
  std::vector<std::optional<Slot>> renamed(tape.bytes.size());
  std::multimap<std::size_t, Slot> in_use_until;
  for_each_use(tape, [&](std::size_t time, Slot& slot) {
    while (!in_use_until.empty() && in_use_until.begin()->first < time)
      allocator.give_back(in_use_until.extract(in_use_until.begin()).mapped());
    std::optional<Slot>& name = renamed[slot];
    if (!name && tape.bytes[slot] == 0) name = allocator.add(0);
    if (!name) {
      name = allocator.take(tape.bytes[slot], last_use[slot] == end);
      in_use_until.emplace(last_use[slot], *name);
    }
    slot = *name;
  });
  tape.bytes = std::move(allocator.bytes);
}

} // namespace claret::execute
