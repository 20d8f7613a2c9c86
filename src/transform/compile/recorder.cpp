#include "transform/compile/recorder.hpp"

#include "core/error.hpp"
#include "core/scalar.hpp"
#include "ops/random/stream.hpp"
#include "runtime/process.hpp"
#include "transform/compile/taping.hpp"

#include <claret/eval.hpp>

#include <algorithm>

namespace claret::detail {
namespace {

std::uint32_t next_recorder_serial() {
  static std::atomic<std::uint32_t> last = 0;
  return ++last;
}

} // namespace

RecorderState::RecorderState(Mode how)
    : mode(how), serial_(next_recorder_serial()),
      recording_(runtime::make_guarded<transform::Recording>()),
      variables_scope_(&recording_->variables), audience_scope_({.logger = this}) {
  if (how == Mode::Run) return;
  stage_ = std::make_unique<transform::Stage>([this](const ops::EnginePtr& engine) {
    use_engine(engine);
    return engine;
  });
}

RecorderState::~RecorderState() = default;

Array RecorderState::add_argument(const Array& array) {
  const ops::AudienceScope unlogged({});
  const ArrayState& given = ops::state(array);
  const std::shared_ptr<ArrayState> handle = transform::handle_like(given, given);
  handle->argument_of = serial_;
  return arguments_.emplace_back(Access::make<Array>(handle));
}

Scalar RecorderState::add_argument(const Scalar& number) {
  recording_->arguments.push_back(recording_->variables.values().size());
  return recording_->variables.add(number);
}

Scalar RecorderState::derive(const Scalar& value) {
  recording_->derived.push_back(recording_->variables.values().size());
  return recording_->variables.add(value);
}

void RecorderState::use_engine(const ops::EnginePtr& engine) {
  ops::EnginePtr& own = recording_->engine;
  if (!own) {
    engine->require_items("compile");
    own = engine;
  } else if (&engine->real() != own.get()) {
    note_obstacle(transform::describe_two_queues(*own, *engine));
  }
}

Array RecorderState::admit(const Array& array) {
  const ArrayState& view = ops::state(array);
  use_engine(view.engine);
  if (view.argument_of != serial_ && mode != Mode::RehearseListed)
    captured_.insert(view.storage.get());
  return stage_ ? stage_->stand_in_for(array) : array;
}

std::vector<Array> RecorderState::perform(const ops::Operation& operation,
                                          std::vector<Array> operands) {
  const ops::AudienceScope inside({this, true, stage_.get()});
  return operation.apply(std::move(operands));
}

std::vector<Array> RecorderState::log(ops::Request request) {
  if (obstacle && !stage_) return perform(*request.operation, std::move(request.operands));
  const char* const name = request.name;
  try {
    std::vector<Array> results = picks.add_entry(std::move(request));
    for (const Array& result : results) use_engine(ops::state(result).engine);
    return results;
  } catch (const Error&) {
    // The error may depend on the items, and the function may catch it and go another way.
    if (!stage_) note_obstacle(fmt::format("{}: a compiled function cannot catch its error", name));
    throw;
  }
}

void RecorderState::log_upload(const Array& array) {
  if (!obstacle) add_upload(array);
}

bool RecorderState::are_equal(const Array& a, const Array& b) {
  return !obstacle && ReplayLogger::are_equal(a, b);
}

void RecorderState::note_obstacle(std::string problem) {
  if (!obstacle) obstacle = problem;
  if (stage_) throw ValueError(problem);
}

void RecorderState::note_generator(const std::shared_ptr<RandomStream>& stream) {
  own_streams_.push_back(stream);
}

bool RecorderState::has_made(const std::shared_ptr<RandomStream>& stream) const {
  return std::ranges::any_of(own_streams_, [&](const auto& own) { return own.lock() == stream; });
}

std::pair<Scalar, Scalar> RecorderState::draw(const std::shared_ptr<RandomStream>& stream,
                                              std::uint64_t blocks) {
  core::Variables& variables = recording_->variables;
  const std::size_t next = variables.values().size();
  recording_->draws.push_back({stream, blocks, next, next + 1});
  // Braces evaluate them in order.
  const std::pair start{variables.add(stream->seed), variables.add(stream->first_word())};
  if (!stage_) stream->block += blocks;
  return start;
}

bool RecorderState::has_kept_arrays(std::span<const Array> results) const {
  std::unordered_map<const graph::Storage*, long> holders = living_storages();
  std::map<const ArrayState*, long> handles;
  for (const Array& result : results) {
    const std::shared_ptr<ArrayState>& handle = Access::state(result);
    const auto storage = holders.find(handle->storage.get());
    if (storage == holders.end()) continue;
    if (handles.emplace(handle.get(), handle.use_count()).second) --storage->second;
    --handles[handle.get()];
  }
  const auto is_left = [](const auto& entry) { return entry.second > 0; };
  return std::ranges::any_of(holders, is_left) || std::ranges::any_of(handles, is_left);
}

void RecorderState::write_tape(const compiling::Flat& results, std::string* explanation) {
  std::vector<transform::View> views;
  for (const Array& array : results.arrays) views.push_back(view_of(array));
  if (obstacle || !recording_->engine) return;
  const ops::AudienceScope unlogged({});
  transform::add_tape(*recording_, {program(), arguments_, captured_, views}, explanation);
}

/// A replay launches all of its work, and so should the call that it was made from.
void RecorderState::evaluate(std::span<const Array> results) const {
  const ops::AudienceScope unlogged({});
  std::vector<Array> arrays(results.begin(), results.end());
  for (const transform::Input& input : program().inputs) arrays.push_back(input.whole);
  eval(arrays);
}

std::shared_ptr<transform::Recording> RecorderState::finish(std::string form,
                                                            const compiling::Flat& results,
                                                            compiling::Derivation derivation) {
  transform::Recording& recording = *recording_;
  recording.key = {arguments_, recording.arguments.size(), std::move(form),
                   transform::Inputs(arguments_)};
  recording.derivation = std::move(derivation);
  recording.form = results.form;
  recording.note = results.note;
  // Whether a later call would go on with such a generator, or make another, cannot be known.
  if (!obstacle && !std::ranges::all_of(own_streams_, [](auto& own) { return own.expired(); }))
    obstacle = "a compiled function cannot make a Generator that outlives the call";
  try {
    if (!obstacle) write_tape(results, nullptr);
  } catch (const ValueError& error) {
    obstacle = error.what();
  }
  recording.is_plain = obstacle.has_value();
  if (recording.is_plain) return recording_;
  for (const Scalar& number : results.numbers) {
    recording.numbers.emplace_back(number);
    if (const auto variable = core::variable_of(number)) recording.numbers.back() = *variable;
    core::ask(number, core::is_huge); // a replay could not return such an integer exactly
  }
  if (!stage_) evaluate(results.arrays);
  return recording_;
}

std::string RecorderState::explain(const compiling::Flat& results) {
  std::string text = "// 0 kernels\n";
  write_tape(results, &text);
  return text;
}

} // namespace claret::detail
