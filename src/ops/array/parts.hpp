// Work on more items than the device has room to hold all at once.
#pragma once

#include <claret/array.hpp>

#include <functional>

namespace claret::ops {

/// The bytes that one part of a longer job may have now.
std::int64_t largest_part(const Queue& queue);

/// Whether downloading the array would first store more than the device has room for.
bool needs_parts(const Array& array);

/// Calls `visit` with views that hold the items in row-major order, each of which has room.
/// A visit that throws MemoryError must leave no trace, since it is repeated on smaller parts.
void for_each_part(const Array& array, const std::function<void(const Array&)>& visit);

/// Throws unless the host's memory could hold the items.
void check_host_can_hold(const char* name, const Array& array);

} // namespace claret::ops
