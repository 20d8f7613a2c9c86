// Moving values between the host and the device. Host items are in row-major order.
#pragma once

#include "execute/engine.hpp"

#include <claret/event.hpp>

namespace claret::execute {

/// Whether the caller is going to wait for the event at once, which allows quicker ways.
enum class Timing : std::uint8_t { Blocking, Async };

/// The host memory is in use until `done` completes.
struct Upload {
  Value value;
  Event done;
};

/// A new value. It is stored, unless a tape is being written.
Upload upload(Engine& engine, const char* name, const void* items, const Shape& shape, Type type,
              Timing timing);

/// Writes host items to the view `target` of a storage.
Event upload_into(Engine& engine, const char* name, graph::Storage& storage,
                  const core::Layout& target, Type type, const void* items, Timing timing);

/// The items in a buffer of their own. Of a pending value, only they are computed.
Value stored_copy(Engine& engine, const char* name, Value value);

/// Computes what it must of `value`, and raises any bad index behind it.
Event download(Engine& engine, const char* name, Value value, void* items, Timing timing);

} // namespace claret::execute
