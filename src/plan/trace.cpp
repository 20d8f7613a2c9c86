// The words of a trace are its Summary, each node in turn, the Facts of each node, and the roots.

#include "plan/trace.hpp"

#include "plan/primitive.hpp"

#include <bit>
#include <typeinfo>

namespace claret::plan {
namespace {

// Each of these structs fills one word.

struct Summary {
  NodeId nodes;
  std::uint32_t roots;
};

/// A pending node's `is_consumed` and `is_residual`. The first makes the second moot.
enum class Demand : std::uint8_t { None, Consumed, Residual };

Demand demand_for(const graph::Node& node) {
  if (node.arity == 0) return Demand::None;
  return node.is_consumed ? Demand::Consumed : node.is_residual ? Demand::Residual : Demand::None;
}

/// It is followed by the node's shape, its details and its operands.
struct NodeHeader {
  NodeKind kind;
  Type type;
  core::Op op;
  std::uint8_t arity;
  std::uint8_t rank;
  /// One more than literal_at, or 0.
  std::uint8_t literal;
  /// One more than the snippet's output, or 0 if there is no snippet.
  std::uint8_t output;
  Demand demand;
};

/// Unless the operand is all of its node in that node's shape, its layout follows.
struct OperandHeader {
  NodeId node;
  Type type;
  bool is_plain;
  std::uint16_t rank;
};

struct Root {
  NodeId node;
  std::uint32_t reason;
};

struct Options {
  /// One more than the id of the prepared node, or 0.
  NodeId prepared;
  std::uint16_t in_loop;
  std::uint16_t is_recorded;
};

template <class T>
std::int64_t word_of(const T& value) {
  static_assert(std::has_unique_object_representations_v<T>);
  return std::bit_cast<std::int64_t>(value);
}

class Reader {
public:
  explicit Reader(const Trace& trace) : next_(trace.words.data()) {}

  template <class T = std::int64_t>
  T take() {
    return std::bit_cast<T>(*next_++);
  }

  Dims take_dims(std::size_t count) {
    const std::span<const std::int64_t> dims(next_, count);
    next_ += count;
    return dims;
  }

private:
  const std::int64_t* next_;
};

Operand take_operand(Reader& reader, const Dag& dag) {
  const auto header = reader.take<OperandHeader>();
  if (header.is_plain)
    return {header.node, core::Layout::dense(dag[header.node].shape), header.type};
  return {header.node,
          {reader.take_dims(header.rank), reader.take_dims(header.rank), reader.take()},
          header.type};
}

} // namespace

std::size_t Trace::Hash::operator()(const Trace& trace) const {
  // A hash of bytes is one long chain of multiplications, where these sums take a cycle for a word.
  std::uint64_t sum = 0;
  std::uint64_t weighted = 0;
  for (const std::int64_t word : trace.words) weighted += sum += static_cast<std::uint64_t>(word);
  auto hash = static_cast<std::size_t>(sum ^ std::rotl(weighted, 29));
  for (const core::SnippetPtr& snippet : trace.snippets) hash = hash * 31 + snippet->hash;
  return hash;
}

Request decode(const Trace& trace) {
  Reader reader(trace);
  const auto summary = reader.take<Summary>();
  Request request{Dag(summary.nodes)};
  auto snippet = trace.snippets.begin();
  auto primitive = trace.primitives.begin();
  for (Node& node : request.dag) {
    const auto header = reader.take<NodeHeader>();
    node = {.kind = header.kind,
            .type = header.type,
            .op = header.op,
            .is_consumed = header.demand == Demand::Consumed,
            .is_residual = header.demand == Demand::Residual};
    if (header.literal > 0) node.literal_at = header.literal - 1;
    node.shape = reader.take_dims(header.rank);
    node.size = core::product(node.shape);
    if (header.output > 0) {
      node.snippet = *snippet++;
      node.output = header.output - 1U;
    }
    if (node.kind == NodeKind::Primitive) {
      node.primitive = *primitive++;
      reader.take_dims(node.primitive->settings().size() + 1);
    }
    node.operands.reserve(header.arity);
    while (node.operands.size() < header.arity)
      node.operands.push_back(take_operand(reader, request.dag));
  }
  for (Node& node : request.dag) node.facts = reader.take<Facts>();
  while (request.roots.size() < summary.roots) {
    const auto root = reader.take<Root>();
    request.roots.push_back({root.node, static_cast<Reason>(root.reason)});
  }
  const auto options = reader.take<Options>();
  if (options.prepared > 0) request.prepared = options.prepared - 1;
  request.in_loop = options.in_loop != 0;
  request.is_recorded = options.is_recorded != 0;
  return request;
}

void Tracer::start(std::uint64_t walk) {
  walk_ = walk;
  trace_.words.assign(1, 0);
  trace_.snippets.clear();
  trace_.primitives.clear();
  nodes_.clear();
  readers_.clear();
}

NodeId Tracer::add(graph::Node& node) {
  if (node.walk == walk_) return static_cast<NodeId>(node.slot);
  for (const graph::Edge& edge : node.operands()) ++readers_[add(edge.node())];

  std::vector<std::int64_t>& words = trace_.words;
  const graph::Details* const details = node.details.get();
  const bool has_snippet = details != nullptr && details->snippet;
  words.push_back(word_of(NodeHeader{
      node.kind, node.type, node.op, node.arity, static_cast<std::uint8_t>(node.shape.size()),
      static_cast<std::uint8_t>(node.literal_at ? *node.literal_at + 1 : 0),
      static_cast<std::uint8_t>(has_snippet ? details->output + 1 : 0), demand_for(node)}));
  write(node.shape);
  if (has_snippet) trace_.snippets.push_back(details->snippet);
  if (details != nullptr && details->primitive) {
    const Primitive& primitive = *trace_.primitives.emplace_back(details->primitive);
    words.push_back(reinterpret_cast<std::intptr_t>(&typeid(primitive)));
    write(primitive.settings());
  }
  for (const graph::Edge& edge : node.operands()) {
    const core::Layout& layout = edge.value().layout;
    words.push_back(
        word_of(OperandHeader{static_cast<NodeId>(edge.node().slot), edge.value().type,
                              edge.is_plain(), static_cast<std::uint16_t>(layout.rank())}));
    if (edge.is_plain()) continue;
    write(layout.shape);
    write(layout.strides);
    words.push_back(layout.offset);
  }
  node.walk = walk_;
  node.slot = nodes_.size();
  nodes_.push_back(&node);
  readers_.push_back(0);
  return static_cast<NodeId>(node.slot);
}

const Trace& Tracer::finish(std::span<const Need> roots, std::optional<NodeId> prepared,
                            bool in_loop, bool is_recorded, const graph::Node* writable) {
  std::vector<std::int64_t>& words = trace_.words;
  const auto count = static_cast<NodeId>(nodes_.size());
  words.front() = word_of(Summary{count, static_cast<std::uint32_t>(roots.size())});
  for (NodeId id = 0; id < count; ++id) {
    const graph::Node& node = *nodes_[id];
    words.push_back(word_of(Facts{.is_held = graph::is_held(node),
                                  .is_read_elsewhere = is_read_elsewhere(id),
                                  .is_state = node.is_state,
                                  .was_computed = node.was_computed,
                                  .unchecked = node.unchecked,
                                  .has_escaped = node.buffer && node.buffer->escaped,
                                  .is_unaligned = node.buffer && !node.buffer->aligned,
                                  .may_be_written = &node == writable}));
  }
  for (const auto [node, reason] : roots)
    words.push_back(word_of(Root{node, static_cast<std::uint32_t>(reason)}));
  words.push_back(word_of(Options{prepared ? *prepared + 1 : 0, in_loop, is_recorded}));
  return trace_;
}

void Tracer::write(const Dims& dims) {
  for (const std::int64_t entry : dims) trace_.words.push_back(entry);
}

} // namespace claret::plan
