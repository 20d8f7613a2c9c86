#include "transform/compile/taping.hpp"

#include "core/numbering.hpp"
#include "transform/compile/stand_in.hpp"

#include <algorithm>

namespace claret::transform {
namespace {

bool lies_in(const View& view, const Span& span) {
  const std::int64_t item = view.dtype.itemsize();
  return span.begin % item == 0 && view.layout.lowest() * item >= span.begin &&
         (view.layout.highest() + 1) * item <= span.end;
}

/// The first values of the storages of which the program uses more than the arguments cover.
std::set<ValueId> overrun_inputs(const LoggedCall& call, const Inputs& given) {
  std::map<ValueId, const Span*> spans;
  for (const Input& input : call.program.inputs) {
    const auto span =
        std::ranges::find(given.spans, ops::state(input.whole).storage.get(), &Span::storage);
    if (span != given.spans.end()) spans.emplace(input.value, &*span);
  }
  std::set<ValueId> overrun;
  const auto examine = [&](const View& view) {
    const auto span = view.value ? spans.find(call.program.first_values[*view.value]) : spans.end();
    if (span != spans.end() && !lies_in(view, *span->second)) overrun.insert(span->first);
  };
  for (const Entry& entry : call.program.entries) std::ranges::for_each(entry.operands, examine);
  std::ranges::for_each(call.results, examine);
  return overrun;
}

/// One attempt at the tape.
class Taping {
public:
  Taping(Recording& recording, const LoggedCall& call, const execute::TapeWriter::Options& options)
      : recording_(recording), call_(call), given_(call.arguments),
        stand_in_(recording.engine, options), rerun_(call.program, stand_in_.engine()),
        audience_({.engines = &stand_in_}) {
    recording_.inputs.clear();
    recording_.aliases.clear();
    recording_.outputs.clear();
    const std::set<ValueId> overrun = overrun_inputs(call, given_);
    for (const Input& input : call.program.inputs) {
      if (input.is_upload) {
        rerun_.give(input.value, stand_in_.add_constant(input.whole));
      } else {
        add_input(input, overrun.contains(input.value));
      }
    }
  }

  void finish(std::string* explanation) {
    const std::vector<Array> results = rerun_.run(call_.results);
    const auto lock = stand_in_.engine()->lock();
    std::vector<const graph::Storage*> storages;
    std::vector<graph::NodePtr> nodes;
    for (const Array& array : results) {
      const ops::ArrayState& view = ops::state(array);
      Recording::Output& output = recording_.outputs.emplace_back(Recording::Output{
          std::nullopt, 0, 0, view.layout, view.dtype, view.writable, view.is_scalar});
      if (const auto input = std::ranges::find(inputs_, view.storage.get());
          input != inputs_.end()) {
        output.input = static_cast<std::size_t>(input - inputs_.begin());
      } else {
        output.storage = core::number_in<const graph::Storage*>(storages, view.storage.get());
        output.result = core::number_in(nodes, view.storage->value);
      }
    }
    execute::TapeWriter& writer = stand_in_.tape();
    recording_.tape = writer.finish(std::move(nodes));
    if (explanation != nullptr) *explanation = writer.describe();
  }

private:
  /// An input is the span that some arguments lie in, unless the program needs all of the storage.
  void add_input(const Input& input, bool is_overrun) {
    const ops::ArrayState& whole = ops::state(input.whole);
    const auto span = std::ranges::find(given_.spans, whole.storage.get(), &Span::storage);
    const auto number = static_cast<std::size_t>(span - given_.spans.begin());
    const bool is_argument = span != given_.spans.end();
    if (is_argument && !is_overrun && !call_.captured.contains(span->storage)) {
      const ops::ArrayState& first = ops::state(call_.arguments[span->first]);
      const Type type = first.dtype.scalar_type();
      const core::Layout layout = first.scalar_layout();
      const std::int64_t size = (span->end - span->begin) / core::size_of(type);
      const bool fills = layout.size() == size && layout.is_contiguous();
      recording_.inputs.push_back({.span = number});
      return give(input, stand_in_.add_input(type, fills ? layout.shape : Shape(size)),
                  span->begin);
    }
    if (is_argument) recording_.aliases.push_back({number, inputs_.size(), span->begin});
    recording_.inputs.push_back({.captured = whole.storage, .address = whole.storage.get()});
    give(input, stand_in_.add_input(whole.dtype.scalar_type(), whole.layout.shape), 0);
  }

  void give(const Input& input, Array array, std::int64_t skipped) {
    inputs_.push_back(ops::state(array).storage.get());
    rerun_.give(input.value, std::move(array), skipped);
  }

  Recording& recording_;
  const LoggedCall& call_;
  const Inputs given_;
  StandIn stand_in_;
  Rerun rerun_;
  /// The stand-in's storage for each of the recording's inputs.
  std::vector<const graph::Storage*> inputs_;
  ops::AudienceScope audience_;
};

} // namespace

void add_tape(Recording& recording, const LoggedCall& call, std::string* explanation) {
  // A replay whose check fails must have changed no input, so that the function can run as plain
  // code instead. How many checks there are shows only once the tape has been written.
  execute::TapeWriter::Options options{.describes = explanation != nullptr};
  while (true) {
    Taping(recording, call, options).finish(explanation);
    const execute::Tape& tape = recording.tape;
    if (tape.checks.size() <= options.checks_before_writes || !tape.writes_inputs()) return;
    options.checks_before_writes = tape.checks.size();
  }
}

} // namespace claret::transform
