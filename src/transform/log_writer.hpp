// Writes a Program from the ops that a thread performs.
#pragma once

#include "transform/program.hpp"

#include <unordered_map>

namespace claret::transform {

/// A logger passes its calls on to this.
class LogWriter {
public:
  LogWriter() = default;
  LogWriter(const LogWriter&) = delete;
  LogWriter& operator=(const LogWriter&) = delete;
  virtual ~LogWriter() = default;

  std::vector<Array> add_entry(ops::Request request);
  void add_upload(const Array& array);
  bool shows_equal(const Array& a, const Array& b);

  const Program& program() const { return program_; }
  /// This ends its work.
  Program take_program() { return std::move(program_); }

  /// An array with its present value. A storage that the log has not seen becomes an input.
  View view_of(const Array& array);

  /// Whether an array lies in a storage that the program has made.
  bool has_computed(const Array& array) const;

  /// The storages that the program has made and that are still alive, with their use counts.
  std::unordered_map<const graph::Storage*, long> living_storages() const;

  /// The present value of each storage that is still alive, with all of that storage.
  std::vector<std::pair<ValueId, Array>> living_values();

protected:
  /// Is told of each array that the program reads, writes or returns. It may return another to take
  /// its place, whose storage must then do so for all views of the same storage.
  virtual Array admit(const Array& array) = 0;
  /// Applies the operation, as the inside of an entry.
  virtual std::vector<Array> perform(const ops::Operation& operation,
                                     std::vector<Array> operands) = 0;

private:
  struct Cell {
    /// This keeps the storage's address from being used for another.
    std::weak_ptr<graph::Storage> storage;
    std::weak_ptr<detail::Engine> engine;
    ValueId value;
    bool is_input;
  };

  View view_of(const Array& given, const Array& admitted, bool is_upload);
  ValueId new_value(std::optional<ValueId> before = {});
  void sweep();
  bool are_equal(const View& a, const View& b, int depth) const;

  Program program_;
  std::unordered_map<const graph::Storage*, Cell> cells_;
  /// With this many cells, those of dead storages are dropped.
  std::size_t next_sweep_ = 0;
  /// The entry that has made each value, for those that are results.
  std::vector<std::optional<std::uint32_t>> makers_;
};

} // namespace claret::transform
