#include "transform/levels/level.hpp"

#include "ops/indexing/masks.hpp"
#include "transform/compile/replay_logger.hpp"

#include <claret/interpreter.hpp>

namespace claret::transform {
namespace {

std::uint64_t next_level_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

Mark* find_mark(const graph::Storage& storage, std::uint64_t level) {
  Mark* own = storage.marks.get();
  while (own != nullptr && own->level != level) own = own->next.get();
  return own;
}

} // namespace

Level::Level(const char* name)
    : name_(name), serial_(next_level_serial()), outside_(ops::this_threads_audience()) {}

Level::~Level() {
  for (const std::weak_ptr<graph::Storage>& marked : marked_) {
    if (const auto storage = marked.lock()) unmark(*storage);
  }
}

Level* Level::innermost() {
  return ops::is_logging() ? dynamic_cast<Level*>(ops::current_logger()) : nullptr;
}

Level* Level::outer() const {
  return dynamic_cast<Level*>(outside_.logger);
}

Array Level::add_argument(const Array& given, const Array& items) {
  const bool is_transposed = !items.is_contiguous() && items.is_contiguous(Order::F);
  Array own = items.copy(is_transposed ? Order::F : Order::C);
  if (!given.is_writable()) own = ops::view_of(own, ops::state(own).layout, own.dtype(), false);
  if (is_scalar(items)) own = as_scalar(std::move(own));
  return arguments_.emplace_back(Argument{given, std::move(own)}).own;
}

Arrays Level::run(const ArrayMap& function, const Arrays& arguments,
                  const std::function<void(const Array&, const Array&)>& write_back) {
  const auto finish = [&] {
    for (const Argument& argument : std::exchange(arguments_, {})) {
      if (argument.is_own_written) write_back(argument.given, argument.own);
    }
  };
  Arrays results;
  try {
    results = reenter([&] {
      Arrays own = function(arguments);
      for (const Array& result : own) {
        if (is_bound(result)) note_access(result, false); // which counts a selection
      }
      return own;
    });
  } catch (const std::exception&) {
    finish();
    throw;
  }
  finish();
  return results;
}

Arrays Level::reenter(const std::function<Arrays()>& action) {
  const ops::AudienceScope inside({.logger = this});
  return action();
}

/// A copy can stand for an argument only until one of the two is written and the other is used.
void Level::note_access(const Array& array, bool writes) {
  ops::state(array).check_user();
  const graph::Storage* const storage = ops::state(array).storage.get();
  for (Argument& argument : arguments_) {
    const bool is_own = ops::state(argument.own).storage.get() == storage;
    const bool is_given = !is_own && ops::state(argument.given).storage.get() == storage &&
                          may_share_memory(argument.given, array);
    if ((is_own && argument.is_own_stale) || (is_given && argument.is_own_written)) {
      core::fail<ValueError>("{}: the function writes to an argument that it also reaches in "
                             "another way, and then uses it; pass a copy()",
                             name_);
    }
    if (!writes) continue;
    argument.is_own_stale = argument.is_own_stale || is_given;
    if (!is_own || std::exchange(argument.is_own_written, true)) continue;
    for (Argument& other : arguments_) {
      if (&other != &argument && may_share_memory(other.given, argument.given))
        other.is_own_stale = true;
    }
  }
}

Arrays Level::log(ops::Request request) {
  const Arrays& operands = request.operands;
  // Counting a selection makes entries of its own, which must come first.
  for (const Array& operand : operands) note_access(operand, false);
  for (const std::size_t target : request.targets) {
    if (operands[target].is_writable()) note_access(operands[target], true);
  }
  const ops::AudienceScope outside(outside_);
  const core::Caller caller(request.name);
  // This level would not see how the write reaches the other of the two.
  if (const ReplayLogger* const replay =
          request.targets.empty() ? nullptr : ReplayLogger::current()) {
    for (const std::size_t target : request.targets) {
      if (replay->picks.is_changed_with(operands[target]))
        ops::cannot_replay(request.name,
                           "cannot differentiate a write under a view at a computed index");
    }
  }
  Flags active(operands.size());
  for (std::size_t k = 0; k < operands.size(); ++k) active[k] = is_active(operands[k]);
  return transform(std::move(request), active);
}

Mark* Level::mark_of(const Array& array) const {
  return find_mark(*ops::state(array).storage, serial_);
}

Mark& Level::mark(const Array& array) {
  if (Mark* const own = mark_of(array)) return *own;
  if (marked_.size() == marked_.capacity()) {
    std::erase_if(marked_, [](const auto& marked) { return marked.expired(); });
    marked_.reserve(2 * marked_.size() + 64);
  }
  const std::shared_ptr<graph::Storage>& storage = ops::state(array).storage;
  marked_.push_back(storage);
  const Type type = core::real_part(array.dtype().scalar_type());
  storage->marks = std::make_shared<Mark>(Mark{serial_, type, {}, std::move(storage->marks)});
  return *storage->marks;
}

Mark& Level::follow(const Array& array) {
  graph::Storage& storage = *ops::state(array).storage;
  storage.users = graph::Users::OneThread;
  storage.only_thread = std::this_thread::get_id();
  return mark(array);
}

void Level::retire_shadowed() const {
  for (const std::weak_ptr<graph::Storage>& marked : marked_) {
    const auto storage = marked.lock();
    const Mark* const own = storage ? find_mark(*storage, serial_) : nullptr;
    if (own != nullptr && is_bound(own->shadow)) storage->users = graph::Users::Nobody;
  }
}

void Level::unmark(const Array& array) const {
  unmark(*ops::state(array).storage);
}

void Level::unmark(graph::Storage& storage) const {
  std::shared_ptr<Mark>* link = &storage.marks;
  while (*link && (*link)->level != serial_) link = &(*link)->next;
  if (*link) *link = std::shared_ptr((*link)->next);
  if (!storage.marks && storage.users == graph::Users::OneThread)
    storage.users = graph::Users::Anyone;
}

// The rest is left to the loggers outside.

void Level::log_upload(const Array& array) {
  const ops::AudienceScope outside(outside_);
  if (outside_.logger != nullptr) outside_.logger->log_upload(array);
}

bool Level::are_equal(const Array& a, const Array& b) {
  const ops::AudienceScope outside(outside_);
  return ops::are_surely_equal(a, b);
}

void Level::note_read(const char* name, const Array& array, const char* problem) {
  note_access(array, false);
  const ops::AudienceScope outside(outside_);
  ops::note_read(name, array, problem);
}

bool Level::is_for_replay() const {
  return outside_.logger != nullptr && outside_.logger->is_for_replay();
}

int Level::derivative_order() const {
  return outside_.logger != nullptr ? outside_.logger->derivative_order() : 0;
}

void Level::note_obstacle(std::string problem) {
  if (outside_.logger != nullptr) outside_.logger->note_obstacle(std::move(problem));
}

void Level::note_generator(const std::shared_ptr<detail::RandomStream>& stream) {
  if (outside_.logger != nullptr) outside_.logger->note_generator(stream);
}

bool Level::has_made(const std::shared_ptr<detail::RandomStream>& stream) const {
  return outside_.logger == nullptr || outside_.logger->has_made(stream);
}

std::pair<Scalar, Scalar> Level::draw(const std::shared_ptr<detail::RandomStream>& stream,
                                      std::uint64_t blocks) {
  return outside_.logger->draw(stream, blocks);
}

bool covers_storage(const Array& array) {
  return array.nbytes() == ops::bytes_of_storage(array) &&
         ops::state(array).layout.covers(array.size());
}

Arrays perform(const ops::Operation& operation, Arrays operands) {
  Arrays results = operation.apply(std::move(operands));
  for (Array& result : results) {
    if (result.size() > 0 && !covers_storage(result)) result = result.copy();
  }
  return results;
}

} // namespace claret::transform
