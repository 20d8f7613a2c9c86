#include "runtime/loop_guard.hpp"

#include "core/error.hpp"
#include "core/tokens.hpp"
#include "runtime/blocking.hpp"

#include <array>

namespace claret::runtime {
namespace {

/// The loop walks up to the first zero, which no compiler can foresee. The last word is the alarm.
using AlarmWords = std::array<cl_int, 4>;
constexpr AlarmWords quiet_alarm{1, 1, 0, 0};

constexpr std::string_view last_loop = "static void claret_last_loop(global int* words) {"
                                       "  int rounds = 0;"
                                       "  while (words[rounds] != 0) ++rounds;"
                                       "  if (rounds != 2) words[3] = 1;"
                                       "}\n";

} // namespace

std::string with_loop_guards(std::string_view source) {
  const std::vector<core::Token> tokens = core::tokenize(source);
  std::string guarded(last_loop);
  const char* copied = source.data();
  const auto insert_before = [&](const core::Token& token, std::string_view text) {
    guarded.append(std::exchange(copied, token.text.data()), token.text.data()).append(text);
  };
  bool in_kernel = false;
  int depth = 0;
  for (std::size_t k = 1; k < tokens.size(); ++k) {
    if (tokens[k - 1] == "kernel" && tokens[k] == "void") in_kernel = true;
    if (!in_kernel) continue;
    if (tokens[k] == "{" && depth++ == 0)
      insert_before(tokens[k - 1], ", global int* claret_alarm");
    if (tokens[k - 1] == "return") insert_before(tokens[k], " claret_last_loop(claret_alarm)");
    if (tokens[k] == "}" && --depth == 0) {
      insert_before(tokens[k], "claret_last_loop(claret_alarm); ");
      in_kernel = false;
    }
  }
  return guarded.append(copied, source.data() + source.size());
}

LoopGuard::LoopGuard(const QueueInContext& queue) : queue_(queue.queue) {
  AlarmWords words = quiet_alarm;
  alarm_ = create<cl::Buffer>("making a buffer", queue.context, cl_mem_flags{CL_MEM_COPY_HOST_PTR},
                              sizeof words, static_cast<void*>(words.data()));
}

void LoopGuard::attach(cl::Kernel kernel) const {
  runtime::check(kernel.setArg(query<CL_KERNEL_NUM_ARGS>(kernel) - 1, alarm_),
                 "setting a kernel's argument");
}

void LoopGuard::check(std::string_view name) const {
  const Blocking blocking;
  const char* const doing = "checking a kernel's loops";
  AlarmWords words{};
  runtime::check(queue_.enqueueReadBuffer(alarm_, CL_TRUE, 0, sizeof words, words.data()), doing);
  if (words == quiet_alarm) return;
  runtime::check(queue_.enqueueWriteBuffer(alarm_, CL_TRUE, 0, sizeof words, quiet_alarm.data()),
                 doing);
  core::fail<DeviceError>("{}: llvmpipe ended a kernel's loops after 65,535 rounds, so there is no "
                          "result; use another driver, such as PoCL",
                          name);
}

} // namespace claret::runtime
