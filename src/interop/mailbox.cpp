#include "interop/mailbox.hpp"

#include "core/error.hpp"
#include "ops/logger.hpp"
#include "runtime/event.hpp"
#include "runtime/stream.hpp"

#include <claret/creation.hpp>

#include <climits>

namespace claret::messaging {

void note_message(const char* name, std::span<const Array> arrays) {
  constexpr const char* problem = "cannot send or receive messages; compile the work between them";
  ops::cannot_replay(name, problem);
  for (const Array& array : arrays) ops::note_read(name, array, problem);
}

Mailbox::Mailbox(const char* name, const Queue& queue, std::int64_t bytes)
    : name_(name), queue_(queue) {
  // MPI counts with an int.
  if (bytes > INT_MAX) {
    core::fail<ValueError>("{}: one call can move {} bytes on a rank, sent and received together, "
                           "and not {}; send the array "
                           "in parts",
                           name, INT_MAX, bytes);
  }
  detail::Engine& engine = *ops::Access::state(queue_);
  const auto lock = engine.lock();
  pinned_ = engine.stream().transfers().take_pinned(static_cast<std::size_t>(bytes));
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has taken the same lock.
Mailbox::~Mailbox() {
  detail::Engine& engine = *ops::Access::state(queue_);
  const auto lock = engine.lock();
  pinned_.busy = cl::Event(runtime::handle(last_), true);
  engine.stream().idle_transfers().give_back(std::move(pinned_));
}

Mailbox::Bytes Mailbox::reserve(std::int64_t bytes) {
  const Bytes part(pinned_.memory + used_, static_cast<std::size_t>(bytes));
  used_ += part.size();
  return part;
}

Mailbox::Bytes Mailbox::download(const Array& array) {
  ops::check_queue(name_, array, ops::Access::state(queue_));
  const Bytes bytes = reserve(array.nbytes());
  note(array.get_async({bytes.data(), static_cast<std::size_t>(array.size()), array.dtype()}));
  return bytes;
}

void Mailbox::upload(Bytes bytes, Array target) {
  note(target.set_async({bytes.data(), static_cast<std::size_t>(target.size()), target.dtype()}));
}

Array Mailbox::upload(Bytes bytes, const Shape& shape, DType dtype) {
  Array array = empty(shape, dtype, queue_);
  upload(bytes, array);
  return array;
}

void Mailbox::note(const Event& transfer) {
  if (runtime::handle(transfer) != nullptr) last_ = transfer;
}

} // namespace claret::messaging
