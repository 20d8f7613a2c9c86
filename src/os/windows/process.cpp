#include "os/process.hpp"

#include "os/libraries.hpp"

#include <process.h>
#include <windows.h>

#include <cstdlib>

namespace claret::os {

long process_id() {
  return _getpid();
}

void set_variable(const char* name, const char* value) {
  _putenv_s(name, value);
}

std::uint64_t host_memory_bytes() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

std::size_t huge_page_bytes() {
  return 0;
}

void advise_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

void lower_thread_priority() {
  SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
}

void after_fork(void (* /*handler*/)()) {}

/// In a DLL, std::atexit() keeps a list of the DLL's own, which runs only after all other threads
/// have been killed. Waiting for a driver would then hang, so this adds to the program's list.
void at_exit(void (*handler)()) {
  // That list holds on to the handler, so this DLL must never be unloaded.
  HMODULE self = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(handler), &self);
#ifdef _UCRT
  _crt_atexit(handler);
#else
  using Register = int(void (*)());
  reinterpret_cast<Register*>(find_symbol(GetModuleHandleW(L"msvcrt.dll"), "atexit"))(handler);
#endif
}

/// A DLL's thread-locals are destroyed too late as well. Its driver's statics outlive at_exit().
ExitSentinel::~ExitSentinel() {
  static_cast<void>(handler_);
}

} // namespace claret::os
