// What compile() is made of, for its templates and for bindings. Nothing here is part of the API.
#pragma once

#include <claret/detail/flat.hpp>

#include <functional>
#include <optional>
#include <variant>

namespace claret::compiling {

/// A parameter through which a function can change its caller's variable.
template <class Parameter>
concept Mutable =
    std::is_lvalue_reference_v<Parameter> && !std::is_const_v<std::remove_reference_t<Parameter>>;

enum class Replay : std::uint8_t {
  Done,
  /// No recording suits the call.
  Unrecorded,
  /// The call must run as plain code, since it cannot be replayed or would end in an error.
  Plain,
};

/// The recordings of one function, of which it keeps a bounded number. Copies share them.
class CLARET_API Recordings {
public:
  /// Is given the note of the recording that suits a call, and says whether to go on with it.
  using NoteFilter = std::function<bool(std::int64_t)>;

  Recordings();

  /// Unless it is Done, it has changed nothing.
  Replay replay(const Flat& arguments, Flat& results, const NoteFilter& accepts = {}) const;

  /// Whether the function has been recorded much more often than its replays make worthwhile.
  bool is_restless() const;
  /// Whether several recordings differ only in a floating-point number whose value they have read.
  bool follows_a_number() const;
  /// Whether to record a call that no recording suits. A very restless function mostly runs as
  /// plain code.
  bool wants_recording() const;
  /// Whether some of the calls that it has met cannot be replayed.
  bool has_plain_calls() const;
  /// It is true the first time.
  bool should_warn() const;
  /// How many have been made.
  std::size_t count() const;

  /// The form of the arguments and the note of the results, for each that is kept.
  std::vector<std::pair<std::string, std::int64_t>> forms_and_notes() const;
  void forget(const std::string& form) const;

private:
  friend class Recorder;

  std::shared_ptr<detail::RecordingCache> state_;
};

/// From a later call's numbers, it computes all the derived ones in order. It returns fewer if the
/// function would fail to.
using Derivation = std::function<std::vector<Scalar>(const std::vector<Scalar>&)>;

/// Logs this thread's ops for as long as it lives.
class CLARET_API Recorder {
public:
  enum class Mode : std::uint8_t {
    /// The ops run as usual, and go on doing so after an obstacle.
    Run,
    /// No op runs, no array changes, and an obstacle throws ValueError.
    Rehearse,
    /// The same, for a binding that lists as arguments all the arrays that the function can reach.
    RehearseListed,
  };

  explicit Recorder(Mode mode);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// Each returns what the function should get. An argument may be added while the function runs.
  Array add_argument(const Array& array);
  Scalar add_argument(const Scalar& number);
  /// Marks a number that the function has computed from its arguments.
  Scalar derive(const Scalar& value);

  /// What the function has done that no replay could, if anything.
  const std::optional<std::string>& obstacle() const;
  /// Notes an obstacle that only the caller can see.
  void give_up();
  /// Whether anything but the results holds an array that the function has computed.
  bool has_kept_arrays(const Flat& results) const;

  /// Ends the call, and adds its recording. After an obstacle, that marks such calls as plain.
  void keep(const Recordings& recordings, std::string form, const Flat& results,
            Derivation derivation = {});
  /// Ends the call, and describes the kernels of its recording.
  std::string explain(const Flat& results);

private:
  std::unique_ptr<detail::RecorderState> state_;
};

/// Whether this thread is recording a function.
CLARET_API bool is_recording();
CLARET_API void without_recording(const std::function<void()>& action);
/// Marks a call that no replay can repeat. `problem` goes on from "a compiled function".
CLARET_API void cannot_replay(const char* name, const char* problem);

/// While a function is rehearsed, a view of `base` at a key whose arrays are integer scalars, with
/// no look at those. `like` is the view at any other integers. It gives nothing if it cannot do
/// that.
CLARET_API std::optional<Array> picked_view(const Array& base, std::vector<AnyIndex> key,
                                            const Array& like);
/// Whether an array is a part of such a view, which cannot outlive the rehearsal.
CLARET_API bool is_picked(const Array& array);

/// The number, as a constant unless it is a variable of the function that this thread is recording.
CLARET_API Scalar as_current(const Scalar& number);
/// The value that a number has in this recording, which may differ in later calls.
CLARET_API Scalar recorded_value(const Scalar& number);

/// A loop with a condition, and its present state, in a form that a binding can give it.
class CLARET_API Iteration {
public:
  /// For each array of the state, what takes its place, if anything does.
  using Changes = std::vector<std::optional<Array>>;

  Iteration() = default;
  Iteration(const Iteration&) = delete;
  Iteration& operator=(const Iteration&) = delete;
  virtual ~Iteration();

  virtual std::vector<Array> arrays() = 0;
  virtual void replace(const Changes& changes) = 0;
  virtual std::variant<bool, Array> is_done() = 0;
  virtual void advance() = 0;

  /// Whether the step may be called once more than the loop asks for.
  virtual bool can_be_rehearsed() = 0;
  /// These two work on the state with these changes, and leave the present one as it is. They must
  /// note an obstacle if anything but arrays is changed. The first returns the next state's arrays.
  virtual std::vector<Array> rehearse_step(const Changes& changes) = 0;
  virtual Array rehearse_condition(const Changes& changes) = 0;
};

CLARET_API void repeat_until(Iteration& iteration, Int limit);

using Condition = std::function<std::variant<bool, Array>(const Flat&)>;
using Body = std::function<Flat(const Flat&)>;

/// A C++ function on flattened arguments, with its recordings.
struct CLARET_API CompiledBody {
  Flat call(const Flat& arguments) const;
  void repeat(Int count, Flat& state) const;
  void repeat_until(const Condition& is_done, Int limit, Flat& state) const;
  std::string explain(const Flat& arguments) const;

  Flat record(const Flat& arguments) const;
  std::string describe(const std::string& problem) const;
  void complain(const std::string& problem, const char* outcome) const;

  Body body;
  bool is_strict;
  /// Where it was compiled.
  const char* file;
  int line;
  Recordings recordings{};
};

} // namespace claret::compiling
