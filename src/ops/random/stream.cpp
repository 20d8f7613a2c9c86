// Making, copying and moving about in a Generator's stream.

#include "ops/random/stream.hpp"

#include "core/error.hpp"
#include "ops/compile/recorder.hpp"

#include <claret/random.hpp>

namespace claret::random {
namespace {

using detail::RandomStream;
using ops::Recorder;

/// The stream, for any use but a draw. A replay could repeat no other.
RandomStream& directly(const char* name, const std::shared_ptr<RandomStream>& stream) {
  if (Recorder::current() != nullptr && !Recorder::current()->is_own(stream)) {
    core::fail<ValueError>(
        "{}: a compiled function can only draw from a Generator that was made outside it", name);
  }
  return *stream;
}

} // namespace

Generator::Generator(std::uint64_t seed, const Queue& queue)
    : queue_(queue), stream_(std::make_shared<RandomStream>(RandomStream{seed})) {
  if (Recorder::current() != nullptr) Recorder::current()->note_own(stream_);
}

Generator::Generator(const Generator& other) : Generator(0, other.queue_) {
  *stream_ = directly("copy", other.stream_);
}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp): that changes nothing.
Generator& Generator::operator=(const Generator& other) {
  directly("=", stream_) = directly("=", other.stream_);
  queue_ = other.queue_;
  return *this;
}

std::uint64_t Generator::seed() const {
  return stream_->seed;
}

std::uint64_t Generator::position() const {
  return directly("position", stream_).block;
}

void Generator::seek(std::uint64_t position) {
  directly("seek", stream_).block = position;
}

} // namespace claret::random
