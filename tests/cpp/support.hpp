// What the tests of the public API share.
#pragma once

#include <claret/claret.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <filesystem>
#include <functional>
#include <future>
#include <numeric>

namespace cr = claret;
using cr::Array;
using cr::slice;

using Items = std::vector<double>;

/// The items of a real array in row-major order. They are converted on the host.
Items items(const Array& array);

/// first, first + step, ...
Items ramp(std::int64_t count, double first = 0, double step = 1);

/// An array that is already in memory, so that no part of making it is fused into the test.
Array stored(const Items& values, cr::DType dtype = cr::float32, const cr::Shape& shape = -1,
             const cr::Queue& queue = cr::default_queue());

/// Small whole numbers in no order, whose sums are exact in any float.
Items scattered(std::int64_t count, unsigned seed = 1);

/// Equal in length and in every item, with NaN equal to NaN. A failure shows the first difference.
testing::AssertionResult same(const Items& got, const Items& wanted, double tolerance = 0);

inline bool has_doubles() {
  return cr::default_queue().default_float() == cr::float64;
}

#define NEEDS_DOUBLES()                                                                            \
  if (!has_doubles()) GTEST_SKIP() << "the device has no doubles"

#define NOT_ON_RUSTICL(why)                                                                        \
  if (cr::default_device().info().platform == "rusticl") GTEST_SKIP() << "Rusticl " << (why)

/// A queue on the default device whose traits are overridden.
cr::Queue queue_with(const std::string& traits, std::optional<cr::Builds> builds = {});

/// The change in a queue's counters since it was made.
class Meter {
public:
  explicit Meter(const cr::Queue& queue = cr::default_queue());

  std::size_t launches() const { return queue_.stats().launches - start_.launches; }
  /// Programs made, from source or from the disk cache.
  std::size_t builds() const;
  std::size_t bytes_written() const { return queue_.stats().bytes_written - start_.bytes_written; }
  /// The most memory that has been in use beyond what was at the start.
  std::size_t peak() const { return queue_.stats().peak_bytes - start_.bytes_in_use; }

private:
  cr::Queue queue_;
  cr::Stats start_;
};

/// An empty folder that is removed with everything in it.
class Scratch {
public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }
  std::filesystem::path write(const std::string& name, const std::string& bytes) const;

private:
  std::filesystem::path folder_;
};

std::string read_bytes(const std::filesystem::path& path);

template <class Task>
auto eight_at_once(const Task& task) {
  std::vector<std::future<decltype(task(0))>> futures;
  futures.reserve(8);
  for (int k = 0; k < 8; ++k) futures.push_back(std::async(std::launch::async, task, k));
  return futures;
}

template <class E>
testing::AssertionResult throws(const std::function<void()>& action, const std::string& text) {
  try {
    action();
  } catch (const E& error) {
    if (std::string(error.what()).find(text) != std::string::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "it says: " << error.what();
  } catch (const std::exception& other) {
    return testing::AssertionFailure() << "it throws another type: " << other.what();
  }
  return testing::AssertionFailure() << "it does not throw";
}

#define EXPECT_ITEMS(array, ...) EXPECT_TRUE(same(items(array), Items{__VA_ARGS__}))
#define EXPECT_SHAPE(array, ...) EXPECT_EQ((array).shape(), (cr::Shape{__VA_ARGS__}))

/// The statement must throw claret::Type, with `text` in its message.
#define EXPECT_ERROR(Type, text, ...) EXPECT_TRUE(throws<cr::Type>([&] { __VA_ARGS__; }, text))
