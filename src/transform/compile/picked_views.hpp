// Views at an index that only the device knows, such as the row `m[v.argmax()]`.
//
// A layout cannot say where such a view is. So its items are a gathered copy, which is gathered
// again before it is used if its base has been written, and is scattered back whenever it is
// written.
#pragma once

#include "transform/log_writer.hpp"

#include <map>

namespace claret::transform {

class PickedViews {
public:
  explicit PickedViews(LogWriter& log) : log_(log) {}

  /// `like` is the view that the key would give with other integers. There is no result if a copy
  /// cannot have a layout that behaves as that one's does.
  std::optional<Array> add(const Array& base, std::vector<AnyIndex> key, const Array& like);

  bool has(const Array& array) const;
  /// Whether a write to the array may change a picked view, or one's base.
  bool is_changed_with(const Array& array) const;

  void before_use(const Array& array);
  /// Calls LogWriter::add_entry(), with whatever must come before and after.
  std::vector<Array> add_entry(ops::Request request);

private:
  struct Pick {
    Array items;
    Array base;
    std::vector<AnyIndex> key;
    /// The value of the base that the items agree with.
    std::optional<ValueId> seen;
    bool is_gathering = false;
  };

  Pick* find(const Array& array);

  LogWriter& log_;
  std::map<const graph::Storage*, Pick> picks_;
};

} // namespace claret::transform
