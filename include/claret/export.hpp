#pragma once

/// Marks the public API; everything else in the library is hidden.
#define CLARET_API __attribute__((visibility("default")))
