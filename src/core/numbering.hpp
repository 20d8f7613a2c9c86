// Numbers distinct things in the order in which they first occur.
#pragma once

#include <algorithm>
#include <vector>

namespace claret::core {

/// The position of `item` in `list`, to which it is added if it is new.
template <class T>
std::size_t number_in(std::vector<T>& list, const T& item) {
  const auto place = static_cast<std::size_t>(std::ranges::find(list, item) - list.begin());
  if (place == list.size()) list.push_back(item);
  return place;
}

} // namespace claret::core
