// The mutable cell that an array and its views share.
#pragma once

#include "graph/node.hpp"

#include <thread>
#include <utility>

namespace claret::graph {

/// What a transformation that is running has noted of a storage (transform/levels/level.hpp).
struct Mark;

/// Who may use a storage's items.
enum class Users : std::uint8_t {
  Anyone,
  OneThread, ///< a transformation follows the items, and sees no other thread's ops
  Nobody,    ///< they are the first example of a vmap that has returned, and stand for no others
};

struct Storage;

/// A place in a ring of storages, which it leaves when it is destroyed. A ring starts at a link
/// that has no storage.
class Link {
public:
  Link() = default;
  /// Only a link that is in no ring is moved.
  Link(Link&& /*other*/) noexcept {}
  Link& operator=(Link&&) = delete;
  ~Link() { leave(); }

  /// Does nothing if it is in a ring already.
  void join(Link& start, Storage& owner) {
    if (next_ != this) return;
    owner_ = &owner;
    next_ = &start;
    previous_ = std::exchange(start.previous_, this);
    previous_->next_ = this;
  }

  /// Takes the oldest storage out of the ring that starts here, if there is any.
  Storage* take() {
    Storage* const oldest = next_->owner_;
    next_->leave();
    return oldest;
  }

private:
  void leave() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

  Link* previous_ = this;
  Link* next_ = this;
  Storage* owner_ = nullptr;
};

/// Expressions capture the value, never the storage, so a later write cannot change them.
struct Storage {
  bool is_open_here() const {
    return users == Users::Anyone ||
           (users == Users::OneThread && only_thread == std::this_thread::get_id());
  }

  NodePtr value;
  /// How many times its buffer is lent to outside code. While it is, the storage keeps that buffer
  /// and shares its value with no other.
  int loans = 0;
  /// How many of those loans allow writing. While any does, what reads the buffer runs at once.
  int write_loans = 0;
  /// Whether its items may ever have changed without its getting a new node.
  bool was_written_in_place = false;
  /// Whether small writes have come in so long a chain that further ones should not wait.
  bool is_written_by_items = false;
  /// Whether it is an input of a tape, whose buffer must not change before a later check has
  /// passed.
  bool is_provisional = false;
  Users users = Users::Anyone;
  std::thread::id only_thread{};
  std::shared_ptr<Mark> marks{};
  /// Its place among those of its queue that may be pending.
  Link link{};
};

} // namespace claret::graph
