#include "core/error.hpp"
#include "core/assert.hpp"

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

void fail_assertion(const char* condition, const char* function) {
  throw Error(fmt::format("internal error: '{}' does not hold in {}(). This is a bug in Claret; "
                          "please report it with the program that caused it",
                          condition, function));
}

} // namespace claret::core
