#include "os/process.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>

namespace claret::os {

std::uint64_t host_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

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

/// Linux gives each thread a niceness of its own. This much more leaves it a third of the weight.
void lower_thread_priority() {
  const auto thread = static_cast<id_t>(gettid());
  setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + 5);
}

ExitSentinel::~ExitSentinel() {
  if (gettid() == getpid()) handler_();
}

#else

std::size_t huge_page_bytes() {
  return 0;
}

void advise_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

void lower_thread_priority() {
  pthread_set_qos_class_self_np(QOS_CLASS_UTILITY, 0);
}

ExitSentinel::~ExitSentinel() {
  if (pthread_main_np() != 0) handler_();
}

#endif

} // namespace claret::os
