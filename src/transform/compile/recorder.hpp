// Logs one call of a compiled function, and makes a Recording from the log.
#pragma once

#include "transform/compile/recording.hpp"
#include "transform/compile/replay_logger.hpp"

#include <set>

/// It logs the ops of the thread that made it, until it is destroyed.
class claret::detail::RecorderState final : public transform::ReplayLogger {
public:
  using Mode = compiling::Recorder::Mode;

  explicit RecorderState(Mode how);
  ~RecorderState() override;

  /// Returns the handle that the function should get.
  Array add_argument(const Array& array);
  Scalar add_argument(const Scalar& number);
  Scalar derive(const Scalar& value);

  /// After an obstacle, the recording has no tape, and marks calls that must run as plain code.
  std::shared_ptr<transform::Recording> finish(std::string form, const compiling::Flat& results,
                                               compiling::Derivation derivation);
  std::string explain(const compiling::Flat& results);

  /// Whether an array that the function has computed is still held by anything but these.
  bool has_kept_arrays(std::span<const Array> results) const;

  std::vector<Array> log(ops::Request request) override;
  void log_upload(const Array& array) override;
  bool are_equal(const Array& a, const Array& b) override;
  void note_obstacle(std::string problem) override;
  void note_generator(const std::shared_ptr<RandomStream>& stream) override;
  bool has_made(const std::shared_ptr<RandomStream>& stream) const override;
  std::pair<Scalar, Scalar> draw(const std::shared_ptr<RandomStream>& stream,
                                 std::uint64_t blocks) override;

  const Mode mode;
  /// The first one, if there has been any.
  std::optional<std::string> obstacle;

private:
  Array admit(const Array& array) override;
  std::vector<Array> perform(const ops::Operation& operation, std::vector<Array> operands) override;

  void use_engine(const ops::EnginePtr& engine);
  /// Adds the tape. If `explanation` is given, it gets the description of that.
  void write_tape(const compiling::Flat& results, std::string* explanation);
  void evaluate(std::span<const Array> results) const;

  /// Marks the handles of the arguments, and so their views.
  const std::uint32_t serial_;
  std::shared_ptr<transform::Recording> recording_;
  std::vector<Array> arguments_;
  /// The storages that the function has reached other than through such a handle.
  std::set<const graph::Storage*> captured_;
  std::vector<std::weak_ptr<RandomStream>> own_streams_;

  /// Only a rehearsal has one.
  std::unique_ptr<transform::Stage> stage_;

  core::VariablesScope variables_scope_;
  ops::AudienceScope audience_scope_;
};
