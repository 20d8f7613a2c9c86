// Memory for the few kinds of object that every op makes. They are made and freed hundreds at a
// time, which is more than malloc's quick path holds.
#pragma once

#include <memory>
#include <utility>

#if defined(__SANITIZE_ADDRESS__)
#define CLARET_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define CLARET_ADDRESS_SANITIZER
#endif
#endif

namespace claret::core {

/// An allocator of single objects, which keeps each thread's freed blocks for its next ones.
template <class T>
class Recycler {
public:
  using value_type = T;

  Recycler() = default;
  template <class Other>
  Recycler(const Recycler<Other>& /*other*/) {}

  T* allocate(std::size_t /*one*/) {
    Spares& own = spares;
    if (own.first == nullptr) {
      thread_local const Sweeper sweeper;
      return static_cast<T*>(::operator new(sizeof(T)));
    }
    ++own.room;
    return reinterpret_cast<T*>(std::exchange(own.first, own.first->next));
  }

  void deallocate(T* block, std::size_t /*one*/) {
    Spares& own = spares;
    if (own.room == 0) return ::operator delete(block);
    --own.room;
    own.first = new (block) Block{own.first};
  }

  bool operator==(const Recycler&) const = default;

private:
#if defined(CLARET_ADDRESS_SANITIZER) || defined(__clang_analyzer__)
  static constexpr int most_spares = 0; // reuse would hide mistakes from the checker
#else
  static constexpr int most_spares = 1024;
#endif

  struct Block {
    Block* next;
  };

  /// It has no destructor, so it can be used for as long as its thread runs.
  struct Spares {
    Block* first = nullptr;
    int room = 0;
  };

  /// There is room for spares only while this lives, so none is left behind.
  struct Sweeper {
    Sweeper() { spares.room = most_spares; }
    ~Sweeper() {
      while (spares.first != nullptr)
        ::operator delete(std::exchange(spares.first, spares.first->next));
      spares.room = 0;
    }
  };

  static inline thread_local constinit Spares spares;
};

template <class T, class... Args>
std::shared_ptr<T> make_recycled(Args&&... args) {
  return std::allocate_shared<T>(Recycler<T>(), std::forward<Args>(args)...);
}

} // namespace claret::core
