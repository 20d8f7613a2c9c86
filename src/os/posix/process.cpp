#include "os/process.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace claret::os {

long process_id() {
  return getpid();
}

void set_variable(const char* name, const char* value) {
  setenv(name, value, 1);
}

void after_fork(void (*handler)()) {
  pthread_atfork(nullptr, nullptr, handler);
}

void at_exit(void (*handler)()) {
  std::atexit(handler);
}

#ifdef __linux__

std::size_t huge_page_bytes() {
  return std::size_t{2} << 20;
}

void advise_huge_pages(void* start, std::size_t bytes) {
  madvise(start, bytes, MADV_HUGEPAGE);
}

ExitSentinel::~ExitSentinel() {
  if (gettid() == getpid()) handler_();
}

#else

std::size_t huge_page_bytes() {
  return 0;
}

void advise_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

ExitSentinel::~ExitSentinel() {
  if (pthread_main_np() != 0) handler_();
}

#endif

} // namespace claret::os
