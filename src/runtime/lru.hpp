// A map of bounded size that forgets what was used longest ago.
#pragma once

#include <list>
#include <unordered_map>

namespace claret::runtime {

template <class Key, class Value, class Hash = std::hash<Key>>
class LruCache {
public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}
  LruCache(const LruCache&) = delete;
  LruCache& operator=(const LruCache&) = delete;

  /// The value for `key`, from make() if it is not held. It is valid until the next call.
  template <class Make>
  Value& get(const Key& key, const Make& make) {
    if (const auto found = entries_.find(key); found != entries_.end()) {
      order_.splice(order_.end(), order_, found->second.place);
      return found->second.value;
    }
    const auto [added, is_new] = entries_.emplace(key, Entry{make(), {}});
    if (is_new) added->second.place = order_.insert(order_.end(), &added->first);
    if (entries_.size() > capacity_) {
      entries_.erase(entries_.find(*order_.front()));
      order_.pop_front();
    }
    return added->second.value;
  }

private:
  /// The keys, from the one that was used longest ago to the latest.
  using Order = std::list<const Key*>;

  struct Entry {
    Value value;
    typename Order::iterator place;
  };

  std::size_t capacity_;
  Order order_;
  std::unordered_map<Key, Entry, Hash> entries_;
};

} // namespace claret::runtime
