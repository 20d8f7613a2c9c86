// A map of bounded size that forgets what was used longest ago.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>

namespace claret::runtime {

/// Meant for values that are costly to make: an eviction searches the whole map.
template <class Key, class Value, class Hash = std::hash<Key>>
class LruCache {
public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  /// The value for `key`, from make() if it is not held. Valid until the next call.
  template <class Make>
  Value& get(const Key& key, const Make& make) {
    auto found = entries_.find(key);
    if (found == entries_.end()) {
      Entry entry{make(), 0};
      if (entries_.size() >= capacity_) {
        const auto last_use = [](const auto& held) { return held.second.used_at; };
        entries_.erase(std::ranges::min_element(entries_, {}, last_use));
      }
      found = entries_.emplace(key, std::move(entry)).first;
    }
    found->second.used_at = ++clock_;
    return found->second.value;
  }

private:
  struct Entry {
    Value value;
    std::uint64_t used_at;
  };

  std::size_t capacity_;
  std::uint64_t clock_ = 0;
  std::unordered_map<Key, Entry, Hash> entries_;
};

} // namespace claret::runtime
