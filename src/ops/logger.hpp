// How the ops tell a log what a program means. transform/ has the log itself, and its uses.
//
// Each function that builds nodes starts with `if (is_logging()) return logged(...)`, and so is one
// entry (ops/logged.hpp). A function that is composed of those needs nothing, and neither does a
// view.
#pragma once

#include "ops/state.hpp"

#include <claret/scalar.hpp>

namespace claret::ops {

/// A function of the library, with all of its arguments but the arrays.
class Operation {
public:
  Operation() = default;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;

  /// Tells the function from all others.
  using Identity = void (*)();
  virtual Identity identity() const = 0;
  /// Calls the function. No result shares its items with an operand.
  virtual std::vector<Array> apply(std::vector<Array> operands) const = 0;
  /// Whether the two are sure to give equal results for equal operands.
  virtual bool equals(const Operation& other) const = 0;
};

/// One call of an operation.
struct Request {
  /// The public function that is to blame for errors.
  const char* name;
  std::shared_ptr<const Operation> operation;
  std::vector<Array> operands;
  /// The positions of the operands that it writes to.
  std::vector<std::size_t> targets;
};

class Logger {
public:
  Logger() = default;
  Logger(const Logger&) = delete;
  Logger& operator=(const Logger&) = delete;
  virtual ~Logger() = default;

  /// Performs the request, and returns its results.
  virtual std::vector<Array> log(Request request) = 0;
  /// Notes a new array whose items have come from the host.
  virtual void log_upload(const Array& array) = 0;
  /// Whether the log shows that two arrays have the same items, whatever its inputs are.
  virtual bool are_equal(const Array& a, const Array& b) = 0;

  /// Is told before the host, or outside code, gets an array's items. It is an obstacle unless
  /// this is overridden.
  virtual void note_read(const char* name, const Array& array, const char* problem);

  /// Whether the ops are to be done again with other items, so that none may look at its own.
  virtual bool is_for_replay() const { return true; }
  /// How many derivatives are being taken of the ops, one of the other.
  virtual int derivative_order() const { return 0; }
  /// Notes something that running the log again would not repeat. It may throw.
  virtual void note_obstacle(std::string problem) = 0;

  /// Notes a generator that the logged code has made itself.
  virtual void note_generator(const std::shared_ptr<detail::RandomStream>& stream) = 0;
  virtual bool has_made(const std::shared_ptr<detail::RandomStream>& stream) const = 0;
  /// Draws from any other generator. Returns the seed and the first word.
  virtual std::pair<Scalar, Scalar> draw(const std::shared_ptr<detail::RandomStream>& stream,
                                         std::uint64_t blocks) = 0;
};

/// Gives the engine that ops work on in place of a real one.
class EngineSource {
public:
  EngineSource() = default;
  EngineSource(const EngineSource&) = delete;
  EngineSource& operator=(const EngineSource&) = delete;
  virtual ~EngineSource() = default;

  virtual const EnginePtr& stand_in_for(const EnginePtr& engine) = 0;
};

/// Who takes part in this thread's ops.
struct Audience {
  Logger* logger = nullptr;
  /// Whether a logged operation is running, whose parts are no entries of their own.
  bool is_inside_entry = false;
  EngineSource* engines = nullptr;
};

/// Sets this thread's audience for as long as it lives.
class AudienceScope {
public:
  explicit AudienceScope(const Audience& audience);
  AudienceScope(const AudienceScope&) = delete;
  AudienceScope& operator=(const AudienceScope&) = delete;
  ~AudienceScope();

private:
  Audience outer_;
};

const Audience& this_threads_audience();

/// The logger of this thread, even inside an entry, or null.
inline Logger* current_logger() {
  return has_any_audience() ? this_threads_audience().logger : nullptr;
}

/// Whether a function that is about to build nodes must go through logged().
inline bool is_logging() {
  return current_logger() != nullptr && !this_threads_audience().is_inside_entry;
}

/// Whether this thread's ops are on their way to a tape. An op that could wait for the device to
/// find a shortcut must then do without.
inline bool is_for_replay() {
  if (const Logger* const logger = current_logger()) return logger->is_for_replay();
  return has_any_audience() && this_threads_audience().engines != nullptr;
}

inline int derivative_order() {
  return is_logging() ? current_logger()->derivative_order() : 0;
}

/// Marks a call that gives an array's items to the host, or to outside code. No replay can repeat
/// it, and no gradient can follow. `problem` is as below.
void note_read(const char* name, const Array& array, const char* problem);

/// Marks a call that no replay can repeat. `problem` goes on from "a compiled function".
void cannot_replay(const char* name, const char* problem);

} // namespace claret::ops
