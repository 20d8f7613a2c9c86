#include "transform/compile/replay_logger.hpp"

namespace claret::transform {

const ops::EnginePtr& Stage::stand_in_for(const ops::EnginePtr& engine) {
  const ops::EnginePtr real = usher_(engine);
  if (!stand_in_) stand_in_.emplace(real, execute::TapeWriter::Options{.is_rehearsal = true});
  return stand_in_->stand_in_for(real);
}

Array Stage::stand_in_for(const Array& array) {
  const ops::ArrayState& real = ops::state(array);
  if (real.engine == stand_in_for(real.engine)) return array;
  const auto lock = real.engine->lock();
  const graph::Node& node = *real.storage->value;
  auto [place, is_new] = inputs_.try_emplace(real.storage.get());
  if (is_new) place->second = {array, stand_in_->add_input(node.type, node.shape)};
  return ops::Access::make<Array>(handle_like(real, ops::state(place->second.second)));
}

std::shared_ptr<ops::ArrayState> handle_like(const ops::ArrayState& like,
                                             const ops::ArrayState& storage) {
  auto handle = std::make_shared<ops::ArrayState>(
      storage.engine, storage.storage, core::Layout(like.layout), like.dtype, like.writable);
  handle->is_scalar = like.is_scalar;
  return handle;
}

} // namespace claret::transform
