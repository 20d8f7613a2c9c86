// A log of what a program means: which operations it applies to which views. It knows nothing of
// kernels, plans or buffers. A pass over it calls ordinary ops, so what a pass makes fuses too.
#pragma once

#include "ops/logger.hpp"

namespace claret::transform {

/// A value is the items of one storage between two writes. It never changes.
using ValueId = std::uint32_t;

/// An array as the log sees it.
struct View {
  /// An array with no items has none.
  std::optional<ValueId> value;
  core::Layout layout;
  DType dtype;
  bool is_writable;
  bool is_scalar;

  bool operator==(const View&) const = default;
};

struct Entry {
  /// A write ends the value of one operand, and its storage holds `after` from then on.
  struct Write {
    ValueId before;
    ValueId after;
  };

  const char* name;
  std::shared_ptr<const ops::Operation> operation;
  std::vector<View> operands;
  /// The value that each result is a view of. Several results may share one.
  std::vector<std::optional<ValueId>> results{};
  std::vector<Write> writes{};
};

/// A storage that the program has not made.
struct Input {
  ValueId value;
  /// All of the storage.
  Array whole;
  /// Whether its items came from the host while the program ran. `whole` is then a copy of them.
  bool is_upload;
};

struct Program {
  std::vector<Input> inputs;
  std::vector<Entry> entries;
  /// For each value, the first one that its storage had.
  std::vector<ValueId> first_values;
};

/// For each value, the entry after which nothing needs it.
std::vector<std::size_t> last_uses(const Program& program, std::span<const View> results);

/// Runs a program's entries again, on any engine.
class Rerun {
public:
  Rerun(const Program& program, ops::EnginePtr engine);

  /// Gives an input its items: those in the storage of `array`, which lacks the first `skipped`
  /// bytes of the one that was logged.
  void give(ValueId input, Array array, std::int64_t skipped = 0);

  /// Returns an array for each of these views. Every other value is dropped after its last use.
  std::vector<Array> run(std::span<const View> results);

private:
  struct Slot {
    Array array;
    std::int64_t skipped = 0;
  };

  Array array_for(const View& view) const;

  const Program& program_;
  ops::EnginePtr engine_;
  std::vector<Slot> slots_;
};

} // namespace claret::transform
