#include "transform/compile/stand_in.hpp"

#include "core/error.hpp"
#include "runtime/process.hpp"

namespace claret::transform {

StandIn::StandIn(const ops::EnginePtr& real, const execute::TapeWriter::Options& options) {
  const auto lock = real->lock();
  engine_ = runtime::make_guarded<detail::Engine>(real);
  writer_.emplace(*engine_, options);
}

// NOLINTNEXTLINE(bugprone-exception-escape): this thread has taken the same lock before.
StandIn::~StandIn() {
  const auto lock = engine_->lock();
  writer_.reset();
}

const ops::EnginePtr& StandIn::stand_in_for(const ops::EnginePtr& engine) {
  if (engine == engine_ || engine == engine_->original()) return engine_;
  throw ValueError(describe_two_queues(*engine_, *engine));
}

Array StandIn::add_input(Type type, const Shape& shape) {
  const auto lock = engine_->lock();
  return ops::Access::make<Array>(std::make_shared<ops::ArrayState>(
      engine_, writer_->add_input(type, shape), core::Layout::dense(shape), DType(type), true));
}

Array StandIn::add_constant(const Array& stored) {
  const auto lock = engine_->lock();
  graph::Value value = writer_->add_constant(ops::state(stored).storage->value);
  return ops::new_array(engine_, std::move(value.node), std::move(value.layout), DType(value.type));
}

std::string describe_two_queues(const detail::Engine& first, const detail::Engine& second) {
  return fmt::format("a compiled function cannot use two queues, here on '{}' and on '{}'",
                     first.device().name(), second.device().name());
}

} // namespace claret::transform
