// One recording of a compiled function: its tape, and how arrays and numbers get into and out of
// it.
#pragma once

#include "core/variables.hpp"
#include "execute/tape.hpp"
#include "transform/compile/inputs.hpp"

#include <claret/detail/recordings.hpp>

namespace claret::transform {

/// It does not change once it has been made, apart from its tape under the engine's lock.
struct Recording {
  /// An input of the tape: a span of the arguments, or all of a storage that the function captured.
  struct Input {
    std::optional<std::size_t> span{};
    /// Once the program has dropped this, the function must have captured another.
    std::weak_ptr<graph::Storage> captured{};
    const graph::Storage* address = nullptr;
  };

  /// A span of the arguments whose storage the function has captured as well. Both are then the
  /// same input, and the recording serves only calls that pass these very items.
  struct Alias {
    std::size_t span;
    std::size_t input;
    std::int64_t begin;
  };

  /// An array that the function returns.
  struct Output {
    /// Its storage is that of an input, or else a new one for one of the tape's results. The new
    /// ones are numbered in the order in which they first occur.
    std::optional<std::size_t> input;
    std::size_t storage;
    std::size_t result;
    core::Layout layout;
    DType dtype;
    bool writable;
    bool is_scalar;
  };

  /// A draw from a generator that the function captured, and the variables that say where it
  /// starts.
  struct Draw {
    std::shared_ptr<detail::RandomStream> stream;
    std::uint64_t blocks;
    std::size_t seed;
    std::size_t first_word;
  };

  Recording() = default;
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording(); // NOLINT(bugprone-exception-escape)

  /// For a call with the same key: whether the captured arrays are still there, and its arguments
  /// overlap them in the same way.
  bool fits_captures(const Inputs& given) const;
  /// The values of the variables for such a call, if the recording is right for its numbers.
  std::optional<std::vector<Scalar>> values_for(const std::vector<Scalar>& given) const;

  /// Returns nothing, and has changed nothing, if the call would end in an error.
  std::optional<compiling::Flat> replay(std::span<const Array> arrays, const Inputs& given,
                                        std::vector<Scalar> values);

  CallKey key;
  /// Whether the calls that it suits cannot be replayed. It then has no tape.
  bool is_plain = false;
  /// It is null if the function has touched no array.
  ops::EnginePtr engine;
  execute::Tape tape;
  std::vector<Input> inputs;
  std::vector<Alias> aliases;

  core::Variables variables;
  /// Which of them are the numbers among the arguments, and which are computed from those.
  std::vector<std::size_t> arguments;
  std::vector<std::size_t> derived;
  compiling::Derivation derivation;
  std::vector<Draw> draws;

  std::vector<Output> outputs;
  /// Each number that the function returns is a constant, or the value of a variable.
  std::vector<std::variant<Scalar, std::size_t>> numbers;
  std::string form;
  std::int64_t note = 0;
};

} // namespace claret::transform
