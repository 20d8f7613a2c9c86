// An engine that stands in for a real one. Its arrays have no items, and its commands go on a tape.
#pragma once

#include "execute/tape_writer.hpp"
#include "ops/logger.hpp"

namespace claret::transform {

class StandIn : public ops::EngineSource {
public:
  StandIn(const ops::EnginePtr& real, const execute::TapeWriter::Options& options);
  ~StandIn() override; // NOLINT(bugprone-exception-escape)

  /// It throws for any engine but these two.
  const ops::EnginePtr& stand_in_for(const ops::EnginePtr& engine) override;

  const ops::EnginePtr& engine() const { return engine_; }
  execute::TapeWriter& tape() { return *writer_; }

  /// An array for the next of the inputs that each replay is given.
  Array add_input(Type type, const Shape& shape);
  /// An array with the items that a real one, which is stored, has now.
  Array add_constant(const Array& stored);

private:
  ops::EnginePtr engine_;
  std::optional<execute::TapeWriter> writer_;
};

/// The text of the obstacle that a second queue is.
std::string describe_two_queues(const detail::Engine& first, const detail::Engine& second);

} // namespace claret::transform
