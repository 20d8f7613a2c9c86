#include "ops/array/overlap.hpp"

#include "execute/faults.hpp"
#include "execute/host_copies.hpp"
#include "ops/array/host_checks.hpp"
#include "ops/call.hpp"
#include "ops/logger.hpp"
#include "runtime/stream.hpp"

#include <span>

#include <claret/creation.hpp>
#include <claret/eval.hpp>

namespace claret::ops {
namespace {

/// The array's items in a buffer that no other array has, and that no write can therefore move.
Array set_aside(const char* name, Array array) {
  Call call(name, array);
  const int lanes = array.dtype().lanes();
  Value copy = execute::stored_copy(call.engine(), name, call.capture(std::move(array)));
  return call.result(std::move(copy), lanes);
}

cl_mem buffer_of(const Array& stored) {
  return state(stored).storage->value->buffer->memory;
}

} // namespace

Array Overlap::upload(const Shape& shape, DType dtype, std::function<HostSource()> source) {
  const core::Caller caller(name_);
  Array array = empty(shape, dtype, queue_);
  if (is_logging() || array.size() == 0) {
    array.set(source());
    return array;
  }
  eval(array);
  waiting_.emplace_back([this, array, source = std::move(source)] {
    const HostSource items = source();
    check_host(name_, array, items);
    const Call call(name_, array);
    call.engine().stream().side_queue().upload(
        buffer_of(array),
        {static_cast<const std::byte*>(items.data), static_cast<std::size_t>(array.nbytes())});
  });
  return array;
}

void Overlap::download(Array array, std::function<HostTarget()> target) {
  if (is_logging()) return array.get(target());
  array = array.to(queue_);
  const Array stored = array.size() > 0 ? set_aside(name_, std::move(array)) : array;
  waiting_.emplace_back([this, stored, target = std::move(target)] {
    const HostTarget items = target();
    check_host(name_, stored, items);
    if (items.size == 0) return;
    const Call call(name_, stored);
    execute::raise_faults(call.engine(), *state(stored).storage->value);
    call.engine().stream().side_queue().download(
        buffer_of(stored),
        {static_cast<std::byte*>(items.data), static_cast<std::size_t>(stored.nbytes())});
    normalize_bools(items);
  });
}

void Overlap::during(const std::function<void()>& launch) {
  const auto due = std::ssize(waiting_);
  if (due == 0) return launch();
  // The last commands that use the transfers' buffers come before this marker.
  const Event unused = queue_.marker();
  launch();
  {
    const Call call(name_, CreateOptions(queue_));
    call.engine().stream().flush();
  }
  unused.wait();
  const auto later = waiting_.begin() + due;
  for (const std::function<void()>& transfer : std::span(waiting_.begin(), later)) transfer();
  waiting_.erase(waiting_.begin(), later);
}

} // namespace claret::ops
