// One running transformation: a derivative that is being taken, or a vmap.
//
// A level is the thread's logger while its function runs. It marks the storages that depend on its
// arguments, and performs every entry for the loggers outside it. So levels nest in any order, with
// each other and with compile.
#pragma once

#include "transform/rules/rule.hpp"

struct claret::graph::Mark {
  std::uint64_t level;
  /// The real type that the storage's items have a derivative in.
  Type type;
  /// A storage with something for each item of the marked one, if the level keeps any.
  Array shadow;
  std::shared_ptr<Mark> next;
  /// Whether that has the items of all the examples of a vmap.
  bool has_examples = false;
};

namespace claret::transform {

using deriving::ArrayMap;
using graph::Mark;

class Level : public ops::Logger {
public:
  /// `name` is the public function.
  explicit Level(const char* name);
  ~Level() override;

  /// The innermost one of this thread, and the next one out, or null.
  static Level* innermost();
  Level* outer() const;

  std::uint64_t serial() const { return serial_; }
  /// Whether an array depends on the level's arguments.
  virtual bool is_active(const Array& array) const = 0;

  /// Is told of something that only the present items allow. `reason` goes on from "the function".
  virtual void give_up(const char* /*reason*/) {}

  Arrays log(ops::Request request) final;
  void log_upload(const Array& array) override;
  bool are_equal(const Array& a, const Array& b) override;
  void note_read(const char* name, const Array& array, const char* problem) override;
  bool is_for_replay() const override;
  int derivative_order() const override;
  void note_obstacle(std::string problem) override;
  void note_generator(const std::shared_ptr<detail::RandomStream>& stream) override;
  bool has_made(const std::shared_ptr<detail::RandomStream>& stream) const override;
  std::pair<Scalar, Scalar> draw(const std::shared_ptr<detail::RandomStream>& stream,
                                 std::uint64_t blocks) override;

protected:
  /// Performs a request. It is called as the loggers outside would be, so its ops go to them.
  virtual Arrays transform(ops::Request request, const Flags& is_active) = 0;

  /// Returns the copy of `items` that the function gets for an argument. It has a storage of its
  /// own, since the function may also reach the argument in ways that are not to be transformed.
  Array add_argument(const Array& given, const Array& items);
  /// Calls the function, as the logger, and then passes each argument that it has written to
  /// `write_back` with the one that was given.
  Arrays run(const ArrayMap& function, const Arrays& arguments,
             const std::function<void(const Array& given, const Array& own)>& write_back);
  /// Does something as the logger again, from within transform().
  Arrays reenter(const std::function<Arrays()>& action);

  Mark* mark_of(const Array& array) const;
  Mark& mark(const Array& array);
  /// The same for a storage that now depends on the arguments, which other threads must not use.
  Mark& follow(const Array& array);
  void unmark(const Array& array) const;
  /// Forbids any further use of the storages that have a shadow.
  void retire_shadowed() const;

  const char* name() const { return name_; }

private:
  struct Argument {
    Array given;
    Array own;
    bool is_own_written = false;
    bool is_own_stale = false;
  };

  void note_access(const Array& array, bool writes);
  void unmark(graph::Storage& storage) const;

  const char* name_;
  std::uint64_t serial_;
  ops::Audience outside_;
  std::vector<Argument> arguments_;
  std::vector<std::weak_ptr<graph::Storage>> marked_;
};

/// Applies an operation, and sees to it that each result is all of a storage of its own.
Arrays perform(const ops::Operation& operation, Arrays operands);

bool covers_storage(const Array& array);

} // namespace claret::transform
