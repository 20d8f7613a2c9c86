// Pinned host memory for the messages of one call.
#pragma once

#include "ops/state.hpp"
#include "runtime/transfer.hpp"

#include <claret/detail/messages.hpp>

namespace claret::messaging {

/// Marks the start of a call that sends or receives these arrays. No recording can repeat it, and
/// no gradient can follow it.
void note_message(const char* name, std::span<const Array> arrays);

/// Its parts are handed out in order, and are valid for as long as it lives.
class Mailbox {
public:
  using Bytes = Communicator::Bytes;

  Mailbox(const char* name, const Queue& queue, std::int64_t bytes);
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox(); // NOLINT(bugprone-exception-escape)

  Bytes reserve(std::int64_t bytes);
  /// Starts a download, whose bytes are there after wait().
  Bytes download(const Array& array);
  void wait() const { last_.wait(); }

  /// These do not wait.
  void upload(Bytes bytes, Array target);
  Array upload(Bytes bytes, const Shape& shape, DType dtype);

private:
  void note(const Event& transfer);

  const char* name_;
  Queue queue_;
  runtime::Pinned pinned_;
  std::size_t used_ = 0;
  Event last_;
};

} // namespace claret::messaging
