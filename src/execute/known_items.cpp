#include "execute/known_items.hpp"

#include "core/error.hpp"
#include "execute/evaluation.hpp"
#include "execute/memory.hpp"
#include "runtime/event.hpp"
#include "runtime/stream.hpp"

#include <algorithm>
#include <cstring>

namespace claret::execute {
namespace {

/// The value that a chain of pending copies has its items from, as far as a view of it can be had.
Value behind_copies(Value value) {
  for (;;) {
    const Node& node = *value.node;
    if (node.kind != NodeKind::Apply || node.op != core::Op::cast || node.known_items ||
        value.type != node.type || node.edges[0].value().type != node.type)
      return value;
    const Value& source = node.edges[0].value();
    std::optional<core::Layout> layout = core::compose(value.layout, source.layout);
    if (!layout) return value;
    value = Value{source.node, std::move(*layout), source.type};
  }
}

/// The first byte of a value in its node, and the one after its last.
std::pair<std::int64_t, std::int64_t> byte_range(const Value& value) {
  const std::int64_t size = core::size_of(value.type);
  return {value.layout.lowest() * size, (value.layout.highest() + 1) * size};
}

bool is_known(const Value& value) {
  const graph::KnownItems* const known = value.node->known_items.get();
  const auto [first, end] = byte_range(value);
  return known != nullptr && first >= known->first &&
         end <= known->first + std::ssize(known->bytes);
}

/// Downloads the block around a value, once a few others have been read from its node.
void fetch_block(Engine& engine, const Value& value) {
  Node& node = *value.node;
  const auto [first, end] = byte_range(value);
  const std::int64_t start = first - first % tuning::host::block_bytes;
  const bool is_pending = node.kind != NodeKind::Stored;
  if (end - first == node.bytes() || end - start > tuning::host::block_bytes ||
      (is_pending ? node.bytes() > pinned_allowance(engine) : node.buffer->escaped))
    return;
  if (node.part_reads < tuning::host::reads_before_block) {
    ++node.part_reads;
    return;
  }
  evaluate(engine, value.node);
  auto block = std::make_unique<graph::KnownItems>(
      graph::KnownItems{start, std::vector<std::byte>(static_cast<std::size_t>(
                                   std::min(tuning::host::block_bytes, node.bytes() - start)))});
  runtime::complete_transfer(runtime::to_event(engine.stream().transfers().download(
      node.buffer->memory, static_cast<std::size_t>(start), block->bytes)));
  node.known_items = std::move(block);
}

/// Copies the items from `place` on, along the axes from `axis` on. Returns where the next goes.
std::byte* copy_items(const Value& value, std::size_t axis, std::int64_t place, std::byte* target) {
  const core::Layout& layout = value.layout;
  if (axis == layout.rank()) {
    const graph::KnownItems& known = *value.node->known_items;
    const std::int64_t size = core::size_of(value.type);
    return std::copy_n(known.bytes.begin() + (place * size - known.first), size, target);
  }
  for (std::int64_t k = 0; k < layout.shape[axis]; ++k)
    target = copy_items(value, axis + 1, place + k * layout.strides[axis], target);
  return target;
}

struct IndexLists {
  /// The key is the shape and then the indices.
  runtime::LruCache<std::string, NodePtr> nodes{tuning::host::lists_kept};
};

} // namespace

void remember_items(Node& node, const void* items) {
  if (node.bytes() > tuning::host::max_kept_bytes) return;
  const auto* const bytes = static_cast<const std::byte*>(items);
  node.known_items =
      std::make_unique<graph::KnownItems>(graph::KnownItems{0, {bytes, bytes + node.bytes()}});
  if (core::kind_of(node.type) != Kind::Signed || node.size == 0) return;
  // Indices that are known to be in range need no check, and so no wait.
  node.range = {INT64_MAX, INT64_MIN};
  for (std::int64_t k = 0; k < node.size; ++k) {
    const auto item = static_cast<std::int64_t>(
        core::decode(bytes + k * core::size_of(node.type), node.type).bits());
    node.range = {std::min(node.range.low, item), std::max(node.range.high, item)};
  }
}

bool read_known_items(Engine& engine, Value value, void* items) {
  if (value.node->unchecked ||
      value.layout.size() * core::size_of(value.type) > tuning::host::max_kept_bytes)
    return false;
  value = behind_copies(std::move(value));
  if (!is_known(value)) fetch_block(engine, value);
  if (!is_known(value)) return false;
  copy_items(value, 0, value.layout.offset, static_cast<std::byte*>(items));
  return true;
}

std::optional<Scalar> known_item(Value item) {
  if (item.node->unchecked) return std::nullopt;
  item = behind_copies(std::move(item));
  if (!is_known(item)) return std::nullopt;
  core::ItemBytes bytes{};
  copy_items(item, 0, item.layout.offset, bytes.data());
  return core::decode(bytes.data(), item.type);
}

NodePtr index_list(Engine& engine, const char* name, const std::vector<std::int64_t>& indices,
                   const Shape& shape) {
  const std::span bytes = std::as_bytes(std::span(indices));
  if (engine.original() || indices.empty() || std::ssize(bytes) > tuning::host::max_kept_bytes)
    return nullptr;
  std::string key = fmt::format("{}", shape);
  key.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return engine.cache<IndexLists>().nodes.get(key, [&] {
    // It is not the pool's, since it is no array's memory, and making it puts nothing on the queue.
    std::vector<std::int64_t> items = indices;
    const auto buffer = runtime::create<cl::Buffer>("uploading indices", engine.stream().context(),
                                                    cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                                                    bytes.size(), static_cast<void*>(items.data()));
    auto node = std::make_shared<Node>(name, NodeKind::Unset, Type::Int64, shape);
    node->become_stored({new runtime::Buffer{buffer(), std::ssize(bytes)},
                         [buffer](const runtime::Buffer* freed) { delete freed; }});
    return node;
  });
}

} // namespace claret::execute
