// Writes a Program from the ops that a thread performs.
#pragma once

#include "transform/program.hpp"

#include <unordered_map>

namespace claret::transform {

/// What becomes of obstacles and of draws is left to the transformation that derives from it.
class LogWriter : public ops::Logger {
public:
  std::vector<Array> log(ops::Request request) override;
  void log_upload(const Array& array) override;
  bool are_equal(const Array& a, const Array& b) override;

  const Program& program() const { return program_; }

  /// An array with its present value. A storage that the log has not seen becomes an input.
  View view_of(const Array& array);

  /// The storages that the program has made and that are still alive, with their use counts.
  std::unordered_map<const graph::Storage*, long> living_storages() const;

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
    ValueId value;
    bool is_input;
  };

  View view_of(const Array& given, const Array& admitted, bool is_upload);
  ValueId new_value(std::optional<ValueId> before = {});
  bool are_equal(const View& a, const View& b, int depth) const;

  Program program_;
  std::unordered_map<const graph::Storage*, Cell> cells_;
  /// The entry that has made each value, for those that are results.
  std::unordered_map<ValueId, std::size_t> makers_;
};

} // namespace claret::transform
