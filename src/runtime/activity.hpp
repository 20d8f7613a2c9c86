// One thing that a queue did, as a profile shows it.
#pragma once

#include <claret/profile.hpp>

#include <array>
#include <string_view>

namespace claret::runtime {

constexpr const char* name_of(ProfileEntry::Kind kind) {
  return std::array{"kernel", "transfer", "build", "host"}[static_cast<std::size_t>(kind)];
}

constexpr bool is_on_device(ProfileEntry::Kind kind) {
  return kind == ProfileEntry::Kind::Kernel || kind == ProfileEntry::Kind::Transfer;
}

struct Activity {
  ProfileEntry::Kind kind = ProfileEntry::Kind::Kernel;
  std::string name{};
  std::string ops{};
  std::string_view reason{};
  std::int64_t bytes = 0;
  /// Tells apart kernels that have the same name and ops.
  std::size_t identity = 0;
};

} // namespace claret::runtime
