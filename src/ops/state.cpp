#include "ops/state.hpp"

#include "core/error.hpp"
#include "core/overlap.hpp"
#include "core/recycler.hpp"
#include "execute/memory.hpp"
#include "ops/logger.hpp"
#include "runtime/process.hpp"

#include <claret/interpreter.hpp>

namespace claret {

detail::ArrayState::ArrayState(std::shared_ptr<Engine> owner, std::shared_ptr<graph::Storage> cell,
                               core::Layout&& view, DType item_type, bool may_write)
    : engine(std::move(owner)), storage(std::move(cell)), layout(std::move(view)), dtype(item_type),
      writable(may_write) {}

// NOLINTNEXTLINE(bugprone-exception-escape): lock() throws only where may_release() is false.
detail::ArrayState::~ArrayState() {
  if (!runtime::may_release()) {
    std::construct_at(&storage); // forgets it: the lock and the driver are out of bounds now
    return;
  }
  const auto lock = engine->lock();
  if (storage.use_count() == 1) execute::repoint(*engine, *storage, nullptr);
  storage.reset();
}

namespace ops {

void refuse_unbound_handle() {
  throw ValueError("Array: this handle has no array; it was default-constructed or moved from");
}

Array new_array(const EnginePtr& engine, graph::NodePtr node, core::Layout&& layout, DType dtype) {
  auto storage = core::make_recycled<graph::Storage>(graph::Storage{std::move(node)});
  storage->link.join(engine->changed, *storage);
  return Access::make<Array>(
      core::make_recycled<ArrayState>(engine, std::move(storage), std::move(layout), dtype, true));
}

Array view_of(const Array& base, core::Layout layout, DType dtype, bool writable) {
  const ArrayState& old = state(base);
  if (old.is_scalar) {
    return as_scalar(view_of(base.copy(), std::move(layout), dtype, writable));
  }
  auto view = core::make_recycled<ArrayState>(old.engine, old.storage, std::move(layout), dtype,
                                              writable && old.writable);
  view->is_swapped = old.is_swapped;
  view->argument_of = old.argument_of;
  return Access::make<Array>(std::move(view));
}

Array view_into(const Array& base, core::Layout layout, DType dtype) {
  const ArrayState& old = state(base);
  auto view =
      core::make_recycled<ArrayState>(old.engine, old.storage, std::move(layout), dtype, true);
  view->argument_of = old.argument_of;
  return Access::make<Array>(std::move(view));
}

Array whole_of(const EnginePtr& engine, const std::shared_ptr<graph::Storage>& storage) {
  const auto lock = engine->lock();
  const graph::Node& node = *storage->value;
  return Access::make<Array>(core::make_recycled<ArrayState>(
      engine, storage, core::Layout::dense(node.shape), DType(node.type), true));
}

Array whole_storage_of(const Array& array) {
  const ArrayState& view = state(array);
  Array whole = whole_of(view.engine, view.storage);
  peek(whole).argument_of = view.argument_of;
  return whole;
}

std::int64_t bytes_of_storage(const Array& array) {
  const ArrayState& view = state(array);
  const auto lock = view.engine->lock();
  return view.storage->value->bytes();
}

void check_queue(std::string_view name, const Array& array, const EnginePtr& engine) {
  const EnginePtr& own = peek(array).engine;
  if (own == engine) return;
  // Between the entries of a rehearsal, real arrays and stand-ins are side by side.
  if (is_logging() && &own->real() == &engine->real()) return;
  for (const EnginePtr& side : {own, engine}) side->require_items(std::string(name).c_str());
  if (own->device() == engine->device()) {
    core::fail<ValueError>(
        "{}: an array is on another queue of the same device, '{}'; make arrays and programs on "
        "one "
        "queue, by passing it or with set_default_queue(queue), or copy the array with .to(queue)",
        name, own->device().name());
  }
  core::fail<ValueError>("{}: an array is on another queue ('{}', not this one on '{}'); move it "
                         "with .to(queue)",
                         name, own->device().name(), engine->device().name());
}

void check_writable(std::string_view name, const Array& array) {
  const ArrayState& view = state(array);
  view.check_user();
  if (view.writable) return;
  const auto lock = view.engine->lock();
  const runtime::BufferPtr& buffer = view.storage->value->buffer;
  const char* const cause =
      core::may_repeat_items(view.layout) ? "it repeats its items, as a broadcast does"
      : buffer && buffer->is_read_only    ? "its OpenCL buffer was made with CL_MEM_READ_ONLY"
                                       : "it is a view of a broadcast, or stands for memory that a "
                                         "write would not reach";
  core::fail<ValueError>("{}: the array of shape {} is read-only, since {}; write to a copy()",
                         name, array.shape(), cause);
}

void refuse_structs(std::string_view name, DType dtype) {
  if (dtype.is_struct())
    core::fail<TypeError>("{}: not defined for {}; take one of its fields with field()", name,
                          dtype);
}

} // namespace ops

Array as_scalar(Array a) {
  const auto& pointer = ops::Access::state(a);
  if (a.ndim() > 0 || pointer->is_scalar) return a;
  const bool is_unshared = pointer.use_count() == 1 && pointer->storage.use_count() == 1;
  if (!is_unshared || pointer->layout.offset != 0) a = a.copy();
  pointer->is_scalar = true;
  return a;
}

bool is_scalar(const Array& a) {
  const auto& own = ops::Access::state(a);
  return own && own->is_scalar;
}

void mark_as_swapped(const Array& a) {
  // A scalar of NumPy's is always in the machine's byte order.
  if (a.ndim() > 0) ops::Access::state(a)->is_swapped = true;
}

bool is_swapped(const Array& a) {
  const auto& own = ops::Access::state(a);
  return own && own->is_swapped && !own->is_scalar;
}

} // namespace claret
