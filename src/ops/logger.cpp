#include "ops/logger.hpp"

#include "core/error.hpp"

namespace claret::ops {
namespace {

thread_local Audience audience_of_thread;

std::string obstacle_text(const char* name, const char* problem) {
  return core::Caller::blame(fmt::format("{}: a compiled function {}", name, problem));
}

} // namespace

AudienceScope::AudienceScope(const Audience& audience)
    : outer_(std::exchange(audience_of_thread, audience)) {
  ++audience_scopes;
}

AudienceScope::~AudienceScope() {
  --audience_scopes;
  audience_of_thread = outer_;
}

const Audience& this_threads_audience() {
  return audience_of_thread;
}

const EnginePtr& stand_in_for(const EnginePtr& engine) {
  EngineSource* const source = audience_of_thread.engines;
  return source != nullptr ? source->stand_in_for(engine) : engine;
}

void note_read(const char* name, const Array& array, const char* problem) {
  if (is_logging()) {
    current_logger()->note_read(name, array, problem);
  } else {
    cannot_replay(name, problem);
  }
}

void Logger::note_read(const char* name, const Array& /*array*/, const char* problem) {
  note_obstacle(obstacle_text(name, problem));
}

void cannot_replay(const char* name, const char* problem) {
  if (!is_for_replay()) return;
  const Audience& audience = audience_of_thread;
  std::string text = obstacle_text(name, problem);
  if (audience.logger == nullptr) throw ValueError(text);
  audience.logger->note_obstacle(std::move(text));
}

} // namespace claret::ops
