// Records a compiled function, by calling it on arrays that have no items.
//
// The function works on a stand-in engine, whose commands go on a tape. On the recording thread,
// every real array that an op touches is replaced by a stand-in too (see peek()), and becomes an
// input of that tape. So recording changes no real array, and other threads can go on using them.
#pragma once

#include "execute/tape_writer.hpp"
#include "ops/compile/recording.hpp"

#include <map>

namespace claret::ops {

class Recorder {
public:
  /// The one that is at work on this thread, or null.
  static Recorder* current();

  /// If `explanation` is given, it gets the description of the tape.
  static std::shared_ptr<Recording> record(const compiling::Body& body,
                                           const compiling::Flat& arguments,
                                           std::string* explanation = nullptr);

  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder(); // NOLINT(bugprone-exception-escape)

  const EnginePtr& stand_in_for(const EnginePtr& engine);
  ArrayState& stand_in_for(const std::shared_ptr<ArrayState>& array);

  Scalar derive(const Scalar& value);
  void set_derivation(compiling::Derivation derivation);

  /// Tells the recorder of a generator that the function has made, whose draws are constants.
  void note_own(const std::shared_ptr<detail::RandomStream>& stream);
  bool is_own(const std::shared_ptr<detail::RandomStream>& stream) const;
  /// The variables for the seed and the first word of a draw from a captured generator.
  std::pair<Scalar, Scalar> draw(const std::shared_ptr<detail::RandomStream>& stream,
                                 std::uint64_t blocks);

private:
  using StoragePtr = std::shared_ptr<graph::Storage>;

  Recorder(const compiling::Flat& arguments, const Inputs& given, bool describes);

  /// The spans that are `aliased` become inputs as captured storages do.
  compiling::Flat stand_ins_for_arguments(const std::vector<bool>& aliased);
  StoragePtr stand_in_for_span(const Span& span);
  StoragePtr stand_in_for_storage(const ArrayState& array);
  std::shared_ptr<ArrayState> view_of(StoragePtr storage, core::Layout layout,
                                      const ArrayState& like) const;
  StoragePtr add_input(Recording::Input input, Type type, const Shape& shape);

  void finish(const compiling::Flat& results);

  const compiling::Flat& arguments_;
  const Inputs& given_;
  bool describes_;
  std::shared_ptr<Recording> recording_;

  EnginePtr stand_in_;
  std::optional<execute::TapeWriter> writer_;
  /// The stand-in storage of each of the recording's inputs.
  std::vector<StoragePtr> inputs_;
  /// The input of each captured storage.
  std::map<const graph::Storage*, std::size_t> captured_;
  std::map<std::shared_ptr<ArrayState>, std::shared_ptr<ArrayState>> stand_ins_;
  std::vector<std::weak_ptr<detail::RandomStream>> own_streams_;
};

} // namespace claret::ops
