// Every reason why a pass has no more stages.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace claret::stages {

enum class Limit : std::uint8_t { End, Grid, Reach, Length, Room, Gain };

constexpr std::string_view describe(Limit limit) {
  return std::array{
      "what follows is no plain map, or a result is asked for",
      "the next kernel does not write a rectangle of the same grid, of one to three axes",
      "the next kernel reads an earlier one's result in another way than at a fixed shift",
      "a longer kernel would take too long to build",
      "that would not fit in the device's fast memory, or in its limits",
      "that would save no time",
  }[static_cast<std::size_t>(limit)];
}

} // namespace claret::stages
