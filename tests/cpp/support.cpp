#include "support.hpp"

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

namespace {

/// Calls `action` with a zero of the C++ type that holds a real dtype.
template <class Action>
auto with_host_type(cr::DType dtype, const Action& action) {
  switch (dtype.scalar_type()) {
    case cr::ScalarType::Bool: return action(bool{});
    case cr::ScalarType::Int8: return action(std::int8_t{});
    case cr::ScalarType::Int16: return action(std::int16_t{});
    case cr::ScalarType::Int32: return action(std::int32_t{});
    case cr::ScalarType::Int64: return action(std::int64_t{});
    case cr::ScalarType::UInt8: return action(std::uint8_t{});
    case cr::ScalarType::UInt16: return action(std::uint16_t{});
    case cr::ScalarType::UInt32: return action(std::uint32_t{});
    case cr::ScalarType::UInt64: return action(std::uint64_t{});
    case cr::ScalarType::Float16: return action(cr::Half{});
    case cr::ScalarType::Float32: return action(float{});
    default: return action(double{});
  }
}

} // namespace

Items items(const Array& array) {
  return with_host_type(array.dtype(), [&]<class T>(T) {
    Items values;
    for (const T item : array.get<T>()) values.push_back(static_cast<double>(item));
    return values;
  });
}

Items ramp(std::int64_t count, double first, double step) {
  Items values(static_cast<std::size_t>(count));
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = first + static_cast<double>(k) * step;
  return values;
}

Array stored(const Items& values, cr::DType dtype, const cr::Shape& shape, const cr::Queue& queue) {
  return with_host_type(dtype, [&]<class T>(T) {
    std::vector<T> host;
    for (const double value : values) host.push_back(static_cast<T>(value));
    return cr::to_device(host, queue).reshape(shape);
  });
}

Items scattered(std::int64_t count, unsigned seed) {
  std::minstd_rand random(seed);
  Items values(static_cast<std::size_t>(count));
  for (double& value : values) value = static_cast<double>(random() % 19) - 9;
  return values;
}

testing::AssertionResult same(const Items& got, const Items& wanted, double tolerance) {
  if (got.size() != wanted.size()) {
    return testing::AssertionFailure() << got.size() << " items, not " << wanted.size();
  }
  for (std::size_t k = 0; k < got.size(); ++k) {
    if (got[k] == wanted[k] || std::abs(got[k] - wanted[k]) <= tolerance) continue;
    if (std::isnan(got[k]) && std::isnan(wanted[k])) continue;
    return testing::AssertionFailure() << "item " << k << " is " << got[k] << ", not " << wanted[k];
  }
  return testing::AssertionSuccess();
}

cr::Queue queue_with(const std::string& traits, std::optional<cr::Builds> builds) {
  return cr::Queue(cr::default_device(), {.traits = traits, .builds = builds});
}

Meter::Meter(const cr::Queue& queue) : queue_(queue), start_(queue.stats()) {
  queue.reset_peak();
}

std::size_t Meter::builds() const {
  const cr::Stats now = queue_.stats();
  return now.compiles + now.cache_loads - start_.compiles - start_.cache_loads;
}

Scratch::Scratch() {
  do {
    const std::string name = "claret-test-" + std::to_string(std::random_device()());
    folder_ = std::filesystem::temp_directory_path() / name;
  } while (!std::filesystem::create_directory(folder_));
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::filesystem::path Scratch::write(const std::string& name, const std::string& bytes) const {
  std::ofstream(folder_ / name, std::ios::binary) << bytes;
  return folder_ / name;
}

std::string read_bytes(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

int main(int argc, char** argv) try {
  // Most tests run a kernel once, and would never meet it built.
  static char wait_for_builds[] = "CLARET_BUILDS=wait";
  if (std::getenv("CLARET_BUILDS") == nullptr) putenv(wait_for_builds);
  testing::InitGoogleTest(&argc, argv);
  std::cout << "Device: " << cr::default_device().name() << '\n';
  const int status = RUN_ALL_TESTS();
  return testing::UnitTest::GetInstance()->test_to_run_count() == 0 ? 1 : status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
