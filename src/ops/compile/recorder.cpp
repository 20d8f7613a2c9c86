#include "ops/compile/recorder.hpp"

#include "core/error.hpp"
#include "core/numbering.hpp"
#include "ops/random/stream.hpp"
#include "runtime/process.hpp"

#include <algorithm>

namespace claret::ops {
namespace {

thread_local Recorder* this_threads_recorder = nullptr;

/// Sets what this thread records with for as long as it lives, which may be nothing.
class RecorderScope {
public:
  RecorderScope(Recorder* recorder, core::Variables* variables)
      : outer_(std::exchange(this_threads_recorder, recorder)),
        outer_variables_(std::exchange(core::Variables::current(), variables)) {
    ++recording_threads;
  }
  RecorderScope(const RecorderScope&) = delete;
  RecorderScope& operator=(const RecorderScope&) = delete;
  ~RecorderScope() {
    --recording_threads;
    this_threads_recorder = outer_;
    core::Variables::current() = outer_variables_;
  }

private:
  Recorder* outer_;
  core::Variables* outer_variables_;
};

std::shared_ptr<graph::Storage> empty_storage() {
  return std::make_shared<graph::Storage>(graph::Storage{
      std::make_shared<graph::Node>("argument", graph::NodeKind::Unset, Type::Bool, 0)});
}

} // namespace

ArrayState& stand_in_for(const std::shared_ptr<ArrayState>& array) {
  return this_threads_recorder != nullptr ? this_threads_recorder->stand_in_for(array) : *array;
}

const EnginePtr& stand_in_for(const EnginePtr& engine) {
  return this_threads_recorder != nullptr ? this_threads_recorder->stand_in_for(engine) : engine;
}

Recorder* Recorder::current() {
  return this_threads_recorder;
}

std::shared_ptr<Recording> Recorder::record(const compiling::Body& body,
                                            const compiling::Flat& arguments,
                                            std::string* explanation) {
  const RecorderScope outside(nullptr, nullptr);
  const Inputs given(arguments.arrays);
  // Only calling the function shows which of its arguments it has captured too. If there are any,
  // it is called again with each of those and its double as one array.
  std::vector<bool> aliased(given.spans.size());
  while (true) {
    Recorder recorder(arguments, given, explanation != nullptr);
    const compiling::Flat stand_ins = recorder.stand_ins_for_arguments(aliased);
    {
      const RecorderScope inside(&recorder, &recorder.recording_->variables);
      recorder.finish(body(stand_ins));
    }
    const std::vector<bool> assumed = aliased;
    for (std::size_t k = 0; k < aliased.size(); ++k)
      aliased[k] = recorder.captured_.contains(given.spans[k].storage);
    if (aliased != assumed) continue;
    if (explanation != nullptr && recorder.writer_)
      *explanation = recorder.writer_->description->text(recorder.stand_in_->device().name());
    return recorder.recording_;
  }
}

Recorder::Recorder(const compiling::Flat& arguments, const Inputs& given, bool describes)
    : arguments_(arguments), given_(given), describes_(describes),
      recording_(runtime::make_guarded<Recording>(CallKey(arguments, given))) {}

// NOLINTNEXTLINE(bugprone-exception-escape): this thread has taken the same lock before.
Recorder::~Recorder() {
  if (!stand_in_) return;
  const auto lock = stand_in_->lock();
  stand_ins_.clear();
  inputs_.clear();
  writer_.reset();
}

const EnginePtr& Recorder::stand_in_for(const EnginePtr& engine) {
  if (engine == stand_in_ || engine == recording_->engine) return stand_in_;
  engine->require_device("compile", "cannot share its work with another thread");
  if (stand_in_) {
    core::fail<ValueError>("compile: the function uses two queues, on '{}' and on '{}'; keep all "
                           "its arrays on one",
                           stand_in_->device().name(), engine->device().name());
  }
  const auto lock = engine->lock();
  recording_->engine = engine;
  stand_in_ = runtime::make_guarded<detail::Engine>(engine);
  writer_.emplace(*stand_in_);
  if (describes_) writer_->description.emplace();
  return stand_in_;
}

ArrayState& Recorder::stand_in_for(const std::shared_ptr<ArrayState>& array) {
  if (array->engine == stand_in_) return *array;
  if (const auto known = stand_ins_.find(array); known != stand_ins_.end()) return *known->second;
  stand_in_for(array->engine);
  const RecorderScope outside(nullptr, nullptr);
  if (array->is_uncounted) count_selection(*array);
  const auto lock = stand_in_->lock();
  return *(stand_ins_[array] = view_of(stand_in_for_storage(*array), array->layout, *array));
}

compiling::Flat Recorder::stand_ins_for_arguments(const std::vector<bool>& aliased) {
  compiling::Flat flat{.form = arguments_.form, .note = arguments_.note};
  for (const Scalar& number : arguments_.numbers)
    flat.numbers.push_back(recording_->variables.add(number));
  for (const Array& array : arguments_.arrays) stand_in_for(state(array).engine);
  if (!stand_in_) return flat;

  const auto lock = stand_in_->lock();
  std::vector<StoragePtr> storages;
  for (const Span& span : given_.spans) {
    const std::size_t number = storages.size();
    storages.push_back(aliased[number] ? stand_in_for_storage(state(arguments_.arrays[span.first]))
                                       : stand_in_for_span(span));
    if (aliased[number]) recording_->aliases.push_back({number, inputs_.size() - 1, span.begin});
  }
  for (std::size_t k = 0; k < arguments_.arrays.size(); ++k) {
    const ArrayState& array = state(arguments_.arrays[k]);
    const std::optional<std::size_t> span = given_.span_of[k];
    flat.arrays.push_back(Access::make<Array>(view_of(
        span ? storages[*span] : empty_storage(),
        span && !aliased[*span] ? given_.spans[*span].layout_of(array) : array.layout, array)));
  }
  return flat;
}

Recorder::StoragePtr Recorder::stand_in_for_span(const Span& span) {
  const ArrayState& first = state(arguments_.arrays[span.first]);
  const Type type = first.dtype.scalar_type();
  const core::Layout layout = first.scalar_layout();
  const std::int64_t size = (span.end - span.begin) / core::size_of(type);
  return add_input({given_.span_of[span.first], {}}, type,
                   layout.size() == size && layout.is_contiguous() ? layout.shape : Shape(size));
}

Recorder::StoragePtr Recorder::stand_in_for_storage(const ArrayState& array) {
  const graph::Node& node = *array.storage->value;
  if (node.size == 0) return empty_storage();
  const auto [place, is_new] = captured_.emplace(array.storage.get(), inputs_.size());
  if (!is_new) return inputs_[place->second];
  const auto whole = std::make_shared<ArrayState>(
      array.engine, array.storage, core::Layout::dense(node.shape), DType(node.type), true);
  return add_input({std::nullopt, Access::make<Array>(whole)}, node.type, node.shape);
}

std::shared_ptr<ArrayState> Recorder::view_of(StoragePtr storage, core::Layout layout,
                                              const ArrayState& like) const {
  auto view = std::make_shared<ArrayState>(stand_in_, std::move(storage), std::move(layout),
                                           like.dtype, like.writable);
  view->is_scalar = like.is_scalar;
  return view;
}

Recorder::StoragePtr Recorder::add_input(Recording::Input input, Type type, const Shape& shape) {
  recording_->inputs.push_back(std::move(input));
  return inputs_.emplace_back(writer_->add_input(type, shape));
}

Scalar Recorder::derive(const Scalar& value) {
  const Scalar variable = recording_->variables.add(value);
  recording_->derived.push_back(core::Variables::index_of(variable));
  return variable;
}

void Recorder::set_derivation(compiling::Derivation derivation) {
  recording_->derivation = std::move(derivation);
}

void Recorder::note_own(const std::shared_ptr<detail::RandomStream>& stream) {
  own_streams_.push_back(stream);
}

bool Recorder::is_own(const std::shared_ptr<detail::RandomStream>& stream) const {
  return std::ranges::any_of(own_streams_, [&](const auto& own) { return own.lock() == stream; });
}

std::pair<Scalar, Scalar> Recorder::draw(const std::shared_ptr<detail::RandomStream>& stream,
                                         std::uint64_t blocks) {
  core::Variables& variables = recording_->variables;
  const std::size_t next = variables.values().size();
  recording_->draws.push_back({stream, blocks, next, next + 1});
  return {variables.add(0), variables.add(0)}; // braces evaluate them in order
}

void Recorder::finish(const compiling::Flat& results) {
  // Whether a later call would go on with such a generator, or make another, cannot be known.
  if (!std::ranges::all_of(own_streams_, [](const auto& own) { return own.expired(); })) {
    throw ValueError("compile: the function makes a Generator that outlives the call; make it "
                     "before the first call instead");
  }
  recording_->form = results.form;
  recording_->note = results.note;
  for (const Scalar& number : results.numbers) {
    recording_->numbers.emplace_back(number);
    if (const auto variable = core::variable_of(number)) recording_->numbers.back() = *variable;
  }

  const core::Caller caller("compile");
  for (const Array& array : results.arrays) state(array); // a captured one may bring the queue
  if (!stand_in_) return;
  const auto lock = stand_in_->lock();
  std::vector<const graph::Storage*> storages;
  std::vector<graph::NodePtr> nodes;
  for (const Array& array : results.arrays) {
    const ArrayState& view = state(array);
    Recording::Output& output = recording_->outputs.emplace_back(Recording::Output{
        std::nullopt, 0, 0, view.layout, view.dtype, view.writable, view.is_scalar});
    if (const auto input = std::ranges::find(inputs_, view.storage); input != inputs_.end()) {
      output.input = static_cast<std::size_t>(input - inputs_.begin());
    } else {
      output.storage = core::number_in<const graph::Storage*>(storages, view.storage.get());
      output.result = core::number_in(nodes, view.storage->value);
    }
  }
  recording_->tape = writer_->finish(std::move(nodes));
}

} // namespace claret::ops
