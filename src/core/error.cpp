#include "core/error.hpp"

namespace claret::core {
namespace {

thread_local const char* outermost = nullptr;

} // namespace

Caller::Caller(const char* name) : is_outermost_(outermost == nullptr) {
  if (is_outermost_) outermost = name;
}

Caller::~Caller() {
  if (is_outermost_) outermost = nullptr;
}

const char* Caller::name_or(const char* own) {
  return outermost != nullptr ? outermost : own;
}

std::string Caller::blame(std::string message) {
  const std::size_t end = message.find_first_of(": ");
  if (outermost == nullptr || end == std::string::npos || message[end] != ':') return message;
  return outermost + message.substr(end);
}

} // namespace claret::core
