// One thing that a queue did, as a profile shows it.
#pragma once

#include <claret/profile.hpp>

#include <string_view>

namespace claret::runtime {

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
