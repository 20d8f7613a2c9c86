#include "transform/compile/recording.hpp"

#include "core/error.hpp"
#include "core/recycler.hpp"
#include "execute/write.hpp"
#include "ops/random/stream.hpp"
#include "runtime/process.hpp"

#include <algorithm>

namespace claret::transform {
namespace {

using StoragePtr = std::shared_ptr<graph::Storage>;

/// An input of the tape for the length of one replay. A tape needs a whole storage whose buffer it
/// may swap for another, so a part of a storage or a lent one is copied in, and back if written.
class Binding {
public:
  /// The input is the bytes of the storage from `begin` up to `end`, as items of `type`.
  Binding(StoragePtr storage, std::int64_t begin, std::int64_t end, Type type)
      : storage_(std::move(storage)), begin_(begin) {
    if (begin == 0 && end == storage_->value->bytes() && storage_->loans == 0) return;
    copy_ = std::make_shared<graph::Storage>(graph::Storage{std::make_shared<graph::Node>(
        name, graph::NodeKind::Unset, type, (end - begin) / core::size_of(type))});
  }

  bool is_copied() const { return copy_ != nullptr; }
  graph::Storage* for_tape() const { return copy_ ? copy_.get() : storage_.get(); }
  const StoragePtr& storage() const { return storage_; }
  std::int64_t origin() const { return begin_; }

  /// Brings in one of the views that lie in the input.
  void copy_in(detail::Engine& engine, graph::Value items, bool is_writable) {
    if (is_writable) written_back_.push_back({nullptr, items.layout, items.type});
    items.layout = core::without_repeats(std::move(items.layout));
    const core::Layout target = in_copy(items);
    // Behind a copy, a lent buffer cannot end up as the value of a second storage.
    execute::write(engine, name, *copy_, target,
                   graph::Value::of(graph::make_copy(name, std::move(items))), urgency_for(target));
  }

  void copy_out(detail::Engine& engine) const {
    for (const graph::Value& view : written_back_) {
      execute::write(engine, name, *storage_, view.layout, {copy_->value, in_copy(view), view.type},
                     urgency_for(view.layout));
    }
  }

private:
  static constexpr const char* name = "compile";

  /// A pending write of scattered items, such as a column, could cost a pass over the whole span.
  static execute::Urgency urgency_for(const core::Layout& target) {
    return target.is_contiguous() ? execute::Urgency::MayWait : execute::Urgency::Now;
  }

  core::Layout in_copy(const graph::Value& items) const {
    core::Layout layout = items.layout;
    layout.offset -= begin_ / core::size_of(items.type);
    return layout;
  }

  StoragePtr storage_;
  std::int64_t begin_;
  StoragePtr copy_;
  std::vector<graph::Value> written_back_;
};

Binding bind_span(detail::Engine& engine, std::span<const Array> arrays, const Inputs& given,
                  std::size_t number) {
  const Span& span = given.spans[number];
  const ops::ArrayState& first = ops::state(arrays[span.first]);
  Binding binding(first.storage, span.begin, span.end, first.dtype.scalar_type());
  for (std::size_t k = span.first; binding.is_copied() && k < arrays.size(); ++k) {
    const ops::ArrayState& array = ops::state(arrays[k]);
    if (given.span_of[k] == number) binding.copy_in(engine, array.value(), array.writable);
  }
  return binding;
}

Binding bind_storage(detail::Engine& engine, const StoragePtr& storage) {
  if (!storage) throw ValueError("compile: another thread has dropped a captured array");
  Binding binding(storage, 0, storage->value->bytes(), storage->value->type);
  if (binding.is_copied()) binding.copy_in(engine, graph::Value::of(storage->value), true);
  return binding;
}

std::vector<Array> make_outputs(const Recording& recording, const std::vector<Binding>& bindings,
                                const std::vector<graph::NodePtr>& results) {
  std::vector<Array> arrays;
  arrays.reserve(recording.outputs.size());
  std::vector<StoragePtr> made;
  for (const Recording::Output& output : recording.outputs) {
    core::Layout layout = output.layout;
    if (output.input) {
      layout.offset += bindings[*output.input].origin() / output.dtype.itemsize();
    } else if (output.storage == made.size()) {
      made.push_back(core::make_recycled<graph::Storage>(graph::Storage{results[output.result]}));
    }
    auto array = core::make_recycled<ops::ArrayState>(
        recording.engine, output.input ? bindings[*output.input].storage() : made[output.storage],
        std::move(layout), output.dtype, output.writable);
    array->is_scalar = output.is_scalar;
    arrays.push_back(ops::Access::make<Array>(std::move(array)));
  }
  return arrays;
}

/// A view of an argument as a wider dtype needs the argument to start at a multiple of that.
bool are_outputs_aligned(const Recording& recording, const std::vector<Binding>& bindings) {
  return std::ranges::all_of(recording.outputs, [&](const Recording::Output& output) {
    return !output.input || bindings[*output.input].origin() % output.dtype.itemsize() == 0;
  });
}

std::optional<std::vector<Array>> run_tape(Recording& recording, std::span<const Array> arrays,
                                           const Inputs& given, std::span<const Scalar> values) {
  detail::Engine& engine = *recording.engine;
  const auto lock = engine.lock();
  std::vector<Binding> bindings;
  std::vector<graph::Storage*> storages;
  bindings.reserve(recording.inputs.size());
  storages.reserve(recording.inputs.size());
  execute::Replay replay(engine, recording.tape);
  try {
    for (const Recording::Input& input : recording.inputs) {
      bindings.push_back(input.span ? bind_span(engine, arrays, given, *input.span)
                                    : bind_storage(engine, input.captured.lock()));
      storages.push_back(bindings.back().for_tape());
    }
    if (!are_outputs_aligned(recording, bindings)) return std::nullopt;
    replay.begin(storages, values);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error&) {
    return std::nullopt; // the plain call raises it at the right statement, if it still arises
  }
  const std::vector<graph::NodePtr> results = replay.finish();
  for (std::size_t k = 0; k < bindings.size(); ++k) {
    if (recording.tape.inputs[k].is_written) bindings[k].copy_out(engine);
  }
  return make_outputs(recording, bindings, results);
}

/// Sets the variables of the draws, and takes those back unless they are kept.
class Drawing {
public:
  Drawing(std::span<const Recording::Draw> draws, std::vector<Scalar>& values) : draws_(draws) {
    for (const Recording::Draw& draw : draws_) {
      values[draw.seed] = draw.stream->seed;
      values[draw.first_word] = draw.stream->first_word();
      draw.stream->block += draw.blocks;
    }
  }
  Drawing(const Drawing&) = delete;
  Drawing& operator=(const Drawing&) = delete;
  ~Drawing() {
    for (const Recording::Draw& draw : draws_) draw.stream->block -= draw.blocks;
  }

  void keep() { draws_ = {}; }

private:
  std::span<const Recording::Draw> draws_;
};

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): lock() throws only where may_release() is false.
Recording::~Recording() {
  if (!engine) return;
  const auto lock = engine->lock();
  tape = {};
}

bool Recording::fits_captures(const Inputs& given) const {
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (inputs[input].span) continue;
    if (inputs[input].captured.expired()) return false;
    const auto span = std::ranges::find(given.spans, inputs[input].address, &Span::storage);
    const auto alias = std::ranges::find(aliases, input, &Alias::input);
    if (alias == aliases.end() ? span != given.spans.end()
                               : span == given.spans.end() || span->begin != alias->begin ||
                                     std::cmp_not_equal(span - given.spans.begin(), alias->span))
      return false;
  }
  return true;
}

std::optional<std::vector<Scalar>> Recording::values_for(const std::vector<Scalar>& given) const {
  std::vector<Scalar> values = variables.values();
  bool has_changed = false;
  for (std::size_t k = 0; k < given.size(); ++k) {
    has_changed = has_changed || !core::are_identical(given[k], values[arguments[k]]);
    values[arguments[k]] = given[k];
  }
  if (!has_changed) return values;
  const std::vector<Scalar> computed = derived.empty() ? std::vector<Scalar>() : derivation(given);
  if (computed.size() != derived.size()) return std::nullopt;
  for (std::size_t k = 0; k < derived.size(); ++k) values[derived[k]] = computed[k];
  if (!variables.recompute(values) || !variables.admit(values)) return std::nullopt;
  return values;
}

std::optional<compiling::Flat> Recording::replay(std::span<const Array> arrays, const Inputs& given,
                                                 std::vector<Scalar> values) {
  Drawing drawing(draws, values);
  compiling::Flat results{.form = form, .note = note};
  if (engine) {
    std::optional<std::vector<Array>> made = run_tape(*this, arrays, given, values);
    if (!made) return std::nullopt;
    results.arrays = std::move(*made);
  }
  drawing.keep();
  for (const auto& number : numbers) {
    const auto* const variable = std::get_if<std::size_t>(&number);
    results.numbers.push_back(variable != nullptr ? values[*variable] : std::get<Scalar>(number));
  }
  return results;
}

} // namespace claret::transform
