#include "execute/host_copies.hpp"

#include "core/error.hpp"
#include "execute/evaluation.hpp"
#include "execute/faults.hpp"
#include "execute/known_items.hpp"
#include "execute/tape_writer.hpp"
#include "execute/write.hpp"
#include "graph/narrowing.hpp"
#include "runtime/event.hpp"
#include "runtime/stream.hpp"

namespace claret::execute {
namespace {

std::size_t bytes_in(std::int64_t items, Type type) {
  return static_cast<std::size_t>(items * core::size_of(type));
}

/// `run` is a contiguous view of a stored node.
Event send(Engine& engine, const Value& run, const void* items, Timing timing) {
  using runtime::Transfers;
  const auto way = timing == Timing::Async ? &Transfers::start_upload : &Transfers::upload;
  return runtime::to_event((engine.stream().transfers().*way)(
      run.node->buffer->memory, bytes_in(run.layout.offset, run.type),
      {static_cast<const std::byte*>(items), bytes_in(run.layout.size(), run.type)}));
}

} // namespace

Upload upload(Engine& engine, const char* name, const void* items, const Shape& shape, Type type,
              Timing timing) {
  Value value = Value::of(std::make_shared<Node>(name, NodeKind::Unset, type, shape));
  if (value.node->size == 0) return {std::move(value), {}};

  evaluate(engine.real(), value.node);
  Event done = send(engine.real(), value, items, timing);
  if (timing == Timing::Blocking) remember_items(*value.node, items);
  if (engine.tape != nullptr) value = engine.tape->add_constant(value.node);
  return {std::move(value), std::move(done)};
}

Event upload_into(Engine& engine, const char* name, graph::Storage& storage,
                  const core::Layout& target, Type type, const void* items, Timing timing) {
  if (target.size() == 0) return {};
  const NodePtr& old = storage.value;
  const bool unshared = old->kind == NodeKind::Stored && old.use_count() == 1 && !old->unchecked;
  if (engine.tape == nullptr && target.is_contiguous() &&
      (unshared || !replaces_all(storage, target, type))) {
    // A failure must not leave half of the items written. The quick way for many of them needs a
    // buffer on the side; without room for one, they go as one slower command.
    const std::size_t bytes = bytes_in(target.size(), type);
    const bool in_parts =
        timing == Timing::Blocking && engine.stream().transfers().comes_in_parts(bytes);
    if (!in_parts || std::cmp_less(engine.stream().pool().room(), 2 * bytes)) {
      prepare_write(engine, storage, target, type);
      return send(engine, {storage.value, target, type}, items, in_parts ? Timing::Async : timing);
    }
  }
  auto [value, sent] = upload(engine, name, items, target.shape, type, timing);
  try {
    write(engine, name, storage, target, std::move(value));
  } catch (const Error&) {
    runtime::complete_transfer(sent); // the caller is free to drop its memory once this throws
    throw;
  }
  return timing == Timing::Async && storage.loans > 0
             ? runtime::to_event(engine.stream().marker_or_wait())
             : sent;
}

Value stored_copy(Engine& engine, const char* name, Value value) {
  // The other half is for this part and the next ones.
  value = graph::with_narrow_reductions(value, engine.stream().pool().largest() / 2);
  value = Value::of(graph::make_copy(name, std::move(value)));
  evaluate_unlocking(engine, {&value.node, 1});
  return value;
}

Event download(Engine& engine, const char* name, Value value, void* items, Timing timing) {
  if (value.layout.size() == 0) return {};
  // A part of a pending value is computed on its own.
  if (value.is_whole() && value.node->kind != NodeKind::Stored)
    evaluate_unlocking(engine, {&value.node, 1});
  if (value.node->kind != NodeKind::Stored || !value.layout.is_contiguous())
    value = stored_copy(engine, name, std::move(value));
  raise_faults(engine, *value.node);

  using runtime::Transfers;
  const auto way = timing == Timing::Async ? &Transfers::start_download : &Transfers::download;
  return runtime::to_event((engine.stream().transfers().*way)(
      value.node->buffer->memory, bytes_in(value.layout.offset, value.type),
      {static_cast<std::byte*>(items), bytes_in(value.layout.size(), value.type)}));
}

} // namespace claret::execute
