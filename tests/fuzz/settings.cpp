// Short texts: traits, sizes, dtype names, einsum's subscripts and the command's arguments; and the
// entries of the disk cache.

#include "core/environment.hpp"
#include "fuzzing.hpp"
#include "plan/traits.hpp"
#include "runtime/disk_cache.hpp"
#include "values.hpp"

#include <algorithm>

void fuzz(const std::string& bytes) {
  using namespace claret;
  accepts([&] { plan::Traits({}, {.traits = bytes}); });
  static std::array<char, 64> variable{"FUZZED_SIZE="}; // setenv() would keep every value
  variable[12 + bytes.copy(&variable[12], 50)] = '\0';
  putenv(variable.data());
  accepts([&] { require(core::bytes_from_environment("FUZZED_SIZE").value_or(0) >= 0); });
  accepts([&] {
    require(DType::from_name(DType::from_name(bytes).name()) == DType::from_name(bytes));
  });

  const runtime::DiskCache::Fields fields{bytes, ""};
  require(runtime::decode_entry(runtime::encode_entry("key", fields), "key") == fields);
  runtime::decode_entry(bytes, "key");

  // Arrays stay pending, so no kernel is built.
  const std::vector operands{zeros({2, 1}, float32), zeros({1, 3}, float32),
                             zeros({2, 2, 2}, float32)};
  const auto terms = std::min<std::ptrdiff_t>(std::ranges::count(bytes, ',') + 1, 3);
  accepts([&] { einsum(bytes, {operands.end() - terms, operands.end()}); });

  if (bytes.find_first_of(std::string("/\0", 2)) != std::string::npos || bytes.ends_with(".npy"))
    return;
  accepts([&] { cli::parse_array(bytes); });
  using Space = Parameter::Space;
  for (const Space space : {Space::Value, Space::Local}) {
    accepts([&] { cli::parse_value({"p", "float", space, false, float32, 4}, bytes); });
  }
}
