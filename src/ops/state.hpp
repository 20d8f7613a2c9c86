// What an Array handle points at.
#pragma once

#include "core/access.hpp"
#include "execute/engine.hpp"

#include <atomic>
#include <claret/array.hpp>

namespace claret::detail {

/// The items of an array that a mask selects, before they have been counted.
struct MaskedItems {
  /// All the items, selected or not. Both arrays are snapshots that nobody else can see.
  Array items;
  Array mask;
  /// The first axis of the items that the mask covers.
  std::size_t axis;
};

/// A view of a storage. Only the storage ever changes, so the rest can be read without the lock.
struct ArrayState {
  ArrayState(std::shared_ptr<Engine> owner, std::shared_ptr<graph::Storage> cell,
             core::Layout&& view, DType item_type, bool may_write);
  ArrayState(const ArrayState&) = delete;
  ArrayState& operator=(const ArrayState&) = delete;
  ~ArrayState(); // NOLINT(bugprone-exception-escape)

  /// The layout in scalars: for vectors, the lanes and their padding are a last axis.
  core::Layout scalar_layout() const {
    return dtype.lanes() == 1 ? layout : core::split_items(layout, dtype.padded_lanes());
  }

  /// The current items. Needs the lock, and so does dropping the result.
  graph::Value value() const {
    check_user();
    return {storage->value, scalar_layout(), dtype.scalar_type()};
  }

  /// Throws unless this thread may use the items.
  void check_user() const {
    if (!storage->is_open_here()) refuse_user();
  }
  [[noreturn]] void refuse_user() const;

  std::shared_ptr<Engine> engine;
  std::shared_ptr<graph::Storage> storage;
  /// In items of `dtype`.
  core::Layout layout;
  DType dtype;
  bool writable;
  /// Set by as_scalar(), before anybody else can see this state.
  bool is_scalar = false;
  /// Likewise set by mark_as_swapped().
  bool is_swapped = false;
  /// The recorder that gave this handle, or the one that it is a view of, to a compiled function.
  std::uint32_t argument_of = 0;
  /// While this is set, the array is `masked`, and has neither its storage nor its layout yet. It
  /// is cleared once, under the lock, which guards `masked`.
  std::atomic<bool> is_uncounted = false;
  std::unique_ptr<MaskedItems> masked;
  std::size_t rank = layout.rank();
};

} // namespace claret::detail

namespace claret::ops {

using detail::Access;
using detail::ArrayState;
using EnginePtr = std::shared_ptr<detail::Engine>;

[[noreturn]] void refuse_unbound_handle();

/// Counts a selection by a mask, which waits for the device, and gives it its storage and layout.
void count_selection(ArrayState& selection);

/// How many AudienceScopes there are on all threads (ops/logger.hpp). This is quicker to read than
/// anything that is a thread's own.
inline std::atomic<int> audience_scopes = 0;

inline bool has_any_audience() {
  return audience_scopes.load(std::memory_order_relaxed) != 0;
}

/// What this thread's ops use in place of an engine. That is the engine itself, unless a compiled
/// function is being rehearsed or put on a tape.
const EnginePtr& stand_in_for(const EnginePtr& engine);

/// For reading an array's queue, dtype and rank, which need no counting. It throws if the handle is
/// bound to nothing.
inline ArrayState& peek(const Array& array) {
  const std::shared_ptr<ArrayState>& own = Access::state(array);
  if (!own) refuse_unbound_handle();
  return *own;
}

inline const ArrayState& state(const Array& array) {
  ArrayState& own = peek(array);
  if (own.is_uncounted.load(std::memory_order_acquire)) count_selection(own);
  return own;
}

/// An array with a storage of its own, whose value is `node`.
Array new_array(const EnginePtr& engine, graph::NodePtr node, core::Layout&& layout, DType dtype);

/// Another view of the same storage.
Array view_of(const Array& base, core::Layout layout, DType dtype, bool writable = true);

inline Array view_of(const Array& base, core::Layout layout) {
  return view_of(base, std::move(layout), base.dtype());
}

inline const EnginePtr& engine_of(const Queue& queue) {
  const EnginePtr& own = Access::state(queue);
  return has_any_audience() ? stand_in_for(own) : own;
}

/// A writable view of the storage that `base` is a view of, whatever kind of handle that is.
Array view_into(const Array& base, core::Layout layout, DType dtype);

/// A view of all of a storage, in the storage's own type.
Array whole_of(const EnginePtr& engine, const std::shared_ptr<graph::Storage>& storage);
Array whole_storage_of(const Array& array);

/// The size of all that the array is a view of.
std::int64_t bytes_of_storage(const Array& array);

/// Whether a derivative may be following the array's items, so that its zeros must not be dropped.
bool may_have_derivative(const Array& array);

/// Throws unless the array is on this engine.
void check_queue(std::string_view name, const Array& array, const EnginePtr& engine);

void check_writable(std::string_view name, const Array& array);

/// For ops that would take the bytes of a struct for numbers.
void refuse_structs(std::string_view name, DType dtype);

} // namespace claret::ops
