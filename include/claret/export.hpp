#pragma once

/// Marks the public API; everything else in the library is hidden.
#if !defined(_WIN32)
#define CLARET_API __attribute__((visibility("default")))
#elif defined(CLARET_BUILDING)
#define CLARET_API __declspec(dllexport)
#else
#define CLARET_API __declspec(dllimport)
#endif
