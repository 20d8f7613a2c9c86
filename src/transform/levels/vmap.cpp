// vmap. The function runs once, on the first example. Each storage that depends on that has a
// shadow with the items of all the examples, and each entry is done again on those. If the function
// looks at its items, that run was simply the first of a loop.

#include "ops/random/stream.hpp"
#include "transform/levels/level.hpp"

namespace claret::transform {
namespace {

/// Views of one example of each array.
Arrays example_of(const Arrays& arrays, std::int64_t number) {
  Arrays views;
  for (const Array& array : arrays) views.push_back(array(number));
  return views;
}

/// Stacks the results of several calls, unless their shapes differ.
std::optional<Arrays> stacked(const std::vector<Arrays>& calls) {
  Arrays results;
  for (std::size_t k = 0; k < calls.front().size(); ++k) {
    Arrays parts;
    for (const Arrays& call : calls) {
      if (call.size() != calls.front().size() || call[k].shape() != calls.front()[k].shape())
        return std::nullopt;
      parts.push_back(call[k]);
    }
    results.push_back(stack(parts));
  }
  return results;
}

Arrays copies_of(Arrays arrays) {
  for (Array& array : arrays) array = array.copy();
  return arrays;
}

class Batcher final : public Level {
public:
  explicit Batcher(std::int64_t size) : Level("vmap"), size_(size) {}

  /// The results of all the examples, or after an obstacle those of the first.
  Arrays run(const ArrayMap& function, const Arrays& arguments) {
    Arrays first;
    for (const Array& all : arguments) {
      const Array items = size_ > 0 ? all(0)
                                    : zeros(core::part(all.shape(), 1, ops::rank_of(all)),
                                            all.dtype(), all.queue());
      set_examples(first.emplace_back(add_argument(all, items)), all);
    }
    Arrays results = Level::run(function, first, [&](const Array& all, const Array& own) {
      obstacle ? all(0).assign(own) : Array(all).assign(examples_of(own));
    });
    for (Array& result : results) result = obstacle ? result.copy() : spread(result).copy();
    if (!obstacle) retire_shadowed();
    return results;
  }

  bool is_active(const Array& array) const override {
    const Mark* const own = mark_of(array);
    return !obstacle && own != nullptr && is_bound(own->shadow);
  }

  void give_up(const char* reason) override {
    if (!obstacle) obstacle = reason;
  }

  bool is_for_replay() const override { return !obstacle || Level::is_for_replay(); }

  void log_upload(const Array& array) override {
    mark(array);
    Level::log_upload(array);
  }

  /// Equal items of the first example say nothing of the others.
  bool are_equal(const Array& a, const Array& b) override {
    if (!is_active(a) && !is_active(b)) return Level::are_equal(a, b);
    return is_active(a) && is_active(b) && Level::are_equal(examples_of(a), examples_of(b));
  }

  void note_read(const char* name, const Array& array, const char* problem) override {
    if (is_active(array)) give_up("reads an item on the host, as an `if` does");
    Level::note_read(name, array, problem);
  }

  void note_generator(const std::shared_ptr<detail::RandomStream>& stream) override {
    own_streams_.push_back(stream);
    Level::note_generator(stream);
  }

  bool has_made(const std::shared_ptr<detail::RandomStream>& stream) const override {
    const auto is_it = [&](const auto& own) { return own.lock() == stream; };
    return (obstacle || std::ranges::any_of(own_streams_, is_it)) && Level::has_made(stream);
  }

  std::pair<Scalar, Scalar> draw(const std::shared_ptr<detail::RandomStream>& stream,
                                 std::uint64_t blocks) override {
    give_up("draws random numbers; draw them for all the examples outside it");
    if (!Level::has_made(stream)) return Level::draw(stream, blocks);
    const std::pair<Scalar, Scalar> start{stream->seed, stream->first_word()};
    stream->block += blocks;
    return start;
  }

  /// Why the examples need a loop. It goes on from "the function".
  std::optional<std::string> obstacle;

private:
  /// The same view of each example's storage.
  Array examples_of(const Array& array) const {
    const ops::ArrayState& view = ops::state(array);
    const std::int64_t bytes = ops::bytes_of_storage(array);
    if (bytes % array.itemsize() != 0)
      core::fail<ValueError>("vmap: cannot view {} bytes as {}; view a copy()", bytes,
                             array.dtype());
    return ops::view_into(mark_of(array)->shadow,
                          {core::joined(size_, view.layout.shape),
                           core::joined(bytes / array.itemsize(), view.layout.strides),
                           view.layout.offset},
                          view.dtype);
  }

  Array spread(const Array& array) const {
    return is_active(array) ? examples_of(array)
                            : broadcast_to(array, core::joined(size_, array.shape()));
  }

  /// For an array that is all of its storage.
  void set_examples(const Array& array, const Array& items) {
    const Shape shape = core::joined(size_, array.shape());
    const Array all =
        items.size() == core::product(shape) ? items.reshape(shape) : broadcast_to(items, shape);
    mark(array).has_examples = true;
    if (array.is_contiguous()) {
      follow(array).shadow = all.astype(array.dtype());
    } else {
      follow(array).shadow = empty(shape, array.dtype(), array.queue());
      examples_of(array).assign(all);
    }
  }

  /// Gives every example its own copy of a storage that is about to be written.
  void separate(const Array& target) {
    if (obstacle || is_active(target)) return;
    const Array whole = ops::whole_storage_of(target);
    set_examples(whole, spread(whole));
  }

  /// A user's derivative runs outside the vmap that called its function, and would see only the
  /// first example of any array that it has kept from there.
  void require_visible(const Array& array) const {
    const ops::ArrayState& view = ops::state(array);
    for (const Mark* own = view.storage->marks.get(); own != nullptr; own = own->next.get()) {
      const Level* level = this;
      while (level != nullptr && level->serial() > own->level) level = level->outer();
      const bool is_seen =
          own->level > serial() || (level != nullptr && level->serial() == own->level);
      if (own->has_examples && !is_seen) ops::refuse_first_example();
    }
  }

  /// There are none if their shapes differ.
  std::optional<Arrays> results_of_all(const Batch& batch, std::size_t count) const {
    if (const auto rule = Rulebook::rule_for(batch.operation).batch) {
      if (Arrays results = rule(batch); results.size() == count) return results;
    }
    std::vector<Arrays> calls;
    for (std::int64_t number = 0; number < size_; ++number) {
      Arrays operands = batch.operands;
      for (std::size_t k = 0; k < operands.size(); ++k) {
        if (batch.is_batched[k]) operands[k] = batch.operands[k](number);
      }
      calls.push_back(batch.operation.apply(std::move(operands)));
    }
    return stacked(calls);
  }

  Arrays transform(ops::Request request, const Flags& given) override {
    for (const Array& operand : request.operands) require_visible(operand);
    const bool depends = std::ranges::count(given, true) > 0;
    for (const std::size_t target : request.targets) {
      const Array& array = request.operands[target];
      if (mark_of(array) == nullptr && array.size() > 0)
        give_up("writes to an array from outside it");
      if (depends) separate(array);
    }
    Flags is_batched;
    Arrays operands;
    for (const Array& operand : depends ? request.operands : Arrays()) {
      is_batched.push_back(is_active(operand));
      operands.push_back(is_batched.back() ? examples_of(operand) : operand);
    }
    Arrays results = perform(*request.operation, std::move(request.operands));
    for (const Array& result : results) mark(result);
    if (!depends || obstacle) return results;

    std::optional<Arrays> all(std::in_place);
    for (const Array& result : size_ == 0 ? results : Arrays()) all->push_back(spread(result));
    if (size_ > 0)
      all = results_of_all({*request.operation, std::move(operands), is_batched, size_},
                           results.size());
    if (!all) give_up("makes an array whose shape depends on the items");
    for (std::size_t k = 0; all && k < results.size(); ++k) set_examples(results[k], (*all)[k]);
    return results;
  }

  std::int64_t size_;
  std::vector<std::weak_ptr<detail::RandomStream>> own_streams_;
};

std::int64_t examples_in(const Arrays& arguments) {
  if (arguments.empty()) throw ValueError("vmap: needs an array to map over");
  for (const Array& argument : arguments) {
    if (argument.ndim() == 0) throw ValueError("vmap: cannot map over an array that has no axis");
    if (argument.shape(0) == arguments[0].shape(0)) continue;
    core::fail<ValueError>("vmap: the mapped axes have the extents {} and {}, which differ",
                           arguments[0].shape(0), argument.shape(0));
  }
  return arguments[0].shape(0);
}

} // namespace
} // namespace claret::transform

namespace claret::deriving {

Arrays vmap(const ArrayMap& function, const Arrays& arguments,
            const std::function<void(const std::string&)>& on_loop) {
  using namespace transform;
  const std::int64_t size = examples_in(arguments);
  std::vector<Arrays> calls;
  {
    Batcher batcher(size);
    calls.push_back(batcher.run(function, arguments));
    if (!batcher.obstacle) return calls.front();
    if (on_loop)
      on_loop("vmap: runs a loop over the examples, since the function " + *batcher.obstacle);
  }
  for (std::int64_t number = 1; number < size; ++number)
    calls.push_back(copies_of(function(example_of(arguments, number))));
  std::optional<Arrays> results = stacked(calls);
  if (!results) throw ValueError("vmap: the results of the examples differ in shape");
  for (Array& result : *results) result = result(slice(size));
  return *results;
}

std::function<void(const std::string&)> warning_of_loop() {
  return [has_warned = std::make_shared<std::atomic<bool>>()](const std::string& text) {
    if (!has_warned->exchange(true)) fmt::print(stderr, "claret: {}.\n", text);
  };
}

} // namespace claret::deriving
