#include "ops/compile/recording.hpp"

#include "core/error.hpp"
#include "core/recycler.hpp"
#include "execute/write.hpp"
#include "ops/random/stream.hpp"
#include "runtime/process.hpp"

#include <algorithm>

namespace claret::ops {
namespace {

constexpr const char* name = "compile";

/// An input of the tape for the length of one replay. A tape needs a whole storage whose buffer it
/// may swap for another, so a part of a storage or a lent one is copied in, and back if written.
class Binding {
public:
  /// `first` is the first of the arrays that lie in the span.
  Binding(const Span& span, const ArrayState& first) : span_(span), storage_(first.storage) {
    if (span.begin == 0 && span.end == storage_->value->bytes() && storage_->loans == 0) return;
    const Type type = first.dtype.scalar_type();
    copy_ = std::make_shared<graph::Storage>(graph::Storage{std::make_shared<graph::Node>(
        name, graph::NodeKind::Unset, type, (span.end - span.begin) / core::size_of(type))});
  }

  graph::Storage* for_tape() const { return copy_ ? copy_.get() : storage_.get(); }
  const std::shared_ptr<graph::Storage>& storage() const { return storage_; }
  std::int64_t origin() const { return span_.begin; }

  /// Brings in one of the arrays that lie in the span.
  void copy_in(detail::Engine& engine, const ArrayState& array) {
    if (!copy_) return;
    arrays_.push_back(&array);
    graph::Value items = array.value();
    items.layout = core::without_repeats(std::move(items.layout));
    const core::Layout target = in_copy(items);
    // Behind a copy, a lent buffer cannot end up as the value of a second storage.
    execute::write(engine, name, *copy_, target,
                   graph::Value::of(graph::make_copy(name, std::move(items))), urgency_for(target));
  }

  void copy_out(detail::Engine& engine) const {
    for (const ArrayState* array : arrays_) {
      if (!array->writable) continue;
      const core::Layout target = array->scalar_layout();
      const Type type = array->dtype.scalar_type();
      execute::write(engine, name, *storage_, target,
                     {copy_->value, in_copy({nullptr, target, type}), type}, urgency_for(target));
    }
  }

private:
  /// A pending write of scattered items, such as a column, could cost a pass over the whole span.
  static execute::Urgency urgency_for(const core::Layout& target) {
    return target.is_contiguous() ? execute::Urgency::MayWait : execute::Urgency::Now;
  }

  core::Layout in_copy(const graph::Value& items) const {
    core::Layout layout = items.layout;
    layout.offset -= span_.begin / core::size_of(items.type);
    return layout;
  }

  Span span_;
  const std::shared_ptr<graph::Storage>& storage_;
  std::shared_ptr<graph::Storage> copy_;
  std::vector<const ArrayState*> arrays_;
};

std::vector<Binding> bind_inputs(const Recording& recording, std::span<const Array> arrays,
                                 const Inputs& given) {
  std::vector<Binding> bindings;
  bindings.reserve(recording.inputs.size());
  for (const auto& [span, captured] : recording.inputs) {
    const ArrayState& first = state(span ? arrays[given.spans[*span].first] : captured);
    Binding& binding = bindings.emplace_back(
        span ? given.spans[*span] : Span{nullptr, 0, first.storage->value->bytes(), 0, 0}, first);
    binding.copy_in(*recording.engine, first);
    if (!span || binding.for_tape() == first.storage.get()) continue;
    for (std::size_t k = given.spans[*span].first + 1; k < arrays.size(); ++k) {
      if (given.span_of[k] == span) binding.copy_in(*recording.engine, state(arrays[k]));
    }
  }
  return bindings;
}

std::vector<Array> make_outputs(const Recording& recording, const std::vector<Binding>& bindings,
                                const std::vector<graph::NodePtr>& results) {
  std::vector<Array> arrays;
  arrays.reserve(recording.outputs.size());
  std::vector<std::shared_ptr<graph::Storage>> made;
  for (const Recording::Output& output : recording.outputs) {
    core::Layout layout = output.layout;
    if (output.input) {
      const std::int64_t origin = bindings[*output.input].origin();
      if (origin % output.dtype.itemsize() != 0) {
        core::fail<ValueError>("compile: cannot return a view as {} of an argument at offset {}",
                               output.dtype, origin);
      }
      layout.offset += origin / output.dtype.itemsize();
    } else if (output.storage == made.size()) {
      made.push_back(core::make_recycled<graph::Storage>(graph::Storage{results[output.result]}));
    }
    auto array = core::make_recycled<ArrayState>(
        recording.engine, output.input ? bindings[*output.input].storage() : made[output.storage],
        std::move(layout), output.dtype, output.writable);
    array->is_scalar = output.is_scalar;
    arrays.push_back(Access::make<Array>(std::move(array)));
  }
  return arrays;
}

std::vector<Array> run(Recording& recording, std::span<const Array> arrays, const Inputs& given,
                       std::span<const Scalar> values) {
  detail::Engine& engine = *recording.engine;
  const auto lock = engine.lock();
  const std::vector<Binding> bindings = bind_inputs(recording, arrays, given);
  std::vector<graph::Storage*> storages(bindings.size());
  std::ranges::transform(bindings, storages.begin(), &Binding::for_tape);
  const auto copy_out = [&] {
    for (std::size_t k = 0; k < bindings.size(); ++k) {
      if (recording.tape.inputs[k].is_written) bindings[k].copy_out(engine);
    }
  };
  std::vector<graph::NodePtr> results;
  try {
    results = execute::replay(engine, recording.tape, storages, values);
  } catch (const IndexError&) {
    copy_out();
    throw;
  }
  copy_out();
  return make_outputs(recording, bindings, results);
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): lock() throws only where may_release() is false.
Recording::~Recording() {
  if (!engine) return;
  const auto lock = engine->lock();
  tape = {};
}

bool Recording::fits_aliases(const Inputs& given) const {
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (inputs[input].span) continue;
    const auto span =
        std::ranges::find(given.spans, state(inputs[input].captured).storage.get(), &Span::storage);
    const auto alias = std::ranges::find(aliases, input, &Alias::input);
    if (alias == aliases.end() ? span != given.spans.end()
                               : span == given.spans.end() || span->begin != alias->begin ||
                                     std::cmp_not_equal(span - given.spans.begin(), alias->span))
      return false;
  }
  return true;
}

std::optional<std::vector<Scalar>>
Recording::values_for(const std::vector<Scalar>& arguments) const {
  std::vector<Scalar> values = variables.values();
  if (!std::ranges::equal(arguments, std::span(values).first(arguments.size()),
                          core::are_identical)) {
    std::ranges::copy(arguments, values.begin());
    const std::vector<Scalar> computed =
        derived.empty() ? std::vector<Scalar>() : derivation(arguments);
    if (computed.size() != derived.size()) return std::nullopt;
    for (std::size_t k = 0; k < derived.size(); ++k) values[derived[k]] = computed[k];
    if (!variables.admit(values)) return std::nullopt;
  }
  return values;
}

compiling::Flat Recording::replay(const compiling::Flat& arguments, const Inputs& given,
                                  std::vector<Scalar> values) {
  for (const Draw& draw : draws) {
    values[draw.seed] = draw.stream->seed;
    values[draw.first_word] = draw.stream->first_word();
    draw.stream->block += draw.blocks;
  }
  compiling::Flat results{.form = form, .note = note};
  try {
    if (engine) results.arrays = run(*this, arguments.arrays, given, values);
  } catch (const IndexError&) {
    throw; // the statements before the bad index have used their draws
  } catch (const Error&) {
    for (const Draw& draw : draws) draw.stream->block -= draw.blocks;
    throw;
  }
  for (const auto& number : numbers) {
    const auto* const variable = std::get_if<std::size_t>(&number);
    results.numbers.push_back(variable != nullptr ? values[*variable] : std::get<Scalar>(number));
  }
  return results;
}

} // namespace claret::ops
