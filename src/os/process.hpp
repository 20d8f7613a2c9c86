// The process as a whole: its id, its environment, its pages, and hooks for fork and exit.
#pragma once

#include <cstddef>
#include <cstdint>

namespace claret::os {

long process_id();

/// Sets an environment variable, for drivers and child processes to read.
void set_variable(const char* name, const char* value);

/// The size of the machine's main memory.
std::uint64_t host_memory_bytes();

/// The size of the pages that advise_huge_pages() asks for, or 0 if the system has none.
std::size_t huge_page_bytes();

/// Asks for huge pages under a range that starts and ends at their boundaries.
void advise_huge_pages(void* start, std::size_t bytes);

/// Lets other threads go before this one. It is not made idle, since it may hold a lock that they
/// need.
void lower_thread_priority();

/// Has `handler` called in each child that is forked from now on.
void after_fork(void (*handler)());

/// Has `handler` called during exit(), while other threads still run.
void at_exit(void (*handler)());

/// As a thread-local of the main thread, this calls its handler at the very start of exit(). That
/// is before any static is destroyed, and so before those that a driver created after at_exit().
class ExitSentinel {
public:
  explicit ExitSentinel(void (*handler)()) noexcept : handler_(handler) {}
  ExitSentinel(const ExitSentinel&) = delete;
  ExitSentinel& operator=(const ExitSentinel&) = delete;
  ~ExitSentinel();

private:
  void (*handler_)();
};

} // namespace claret::os
