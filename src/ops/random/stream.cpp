// Making, copying and moving about in a Generator's stream.

#include "ops/random/stream.hpp"

#include "core/error.hpp"
#include "ops/logger.hpp"

#include <claret/random.hpp>

namespace claret::random {
namespace {

using detail::RandomStream;

/// The stream, for any use but a draw. A replay could repeat no other.
RandomStream& directly(const char* name, const std::shared_ptr<RandomStream>& stream) {
  if (const ops::Logger* logger = ops::current_logger();
      logger != nullptr && !logger->has_made(stream))
    ops::cannot_replay(name, "can only draw from a Generator that was made outside it");
  return *stream;
}

} // namespace

Generator::Generator(std::uint64_t seed, const Queue& queue)
    : queue_(queue), stream_(std::make_shared<RandomStream>(RandomStream{seed})) {
  if (ops::Logger* const logger = ops::current_logger()) logger->note_generator(stream_);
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
  return directly("seed", stream_).seed;
}

std::uint64_t Generator::position() const {
  return directly("position", stream_).block;
}

void Generator::seek(std::uint64_t position) {
  directly("seek", stream_).block = position;
}

} // namespace claret::random
