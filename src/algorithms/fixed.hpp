// Building and launching the kernels of cl/.
#pragma once

#include "algorithms/algorithms.hpp"
#include "codegen/fixed.hpp"

#include <functional>
#include <variant>

namespace claret::algorithms {

/// The items in row-major order at the start of a buffer. Any bad index behind them is raised.
Value packed(const Site& site, Value value);

/// A new stored value, whose items are unspecified.
Value fresh(const Site& site, const Shape& shape, Type type);

inline cl_mem memory_of(const Value& stored) {
  return stored.node ? stored.node->buffer->memory : nullptr;
}

/// The largest odd count up to `most` for which count * bytes_each + other_bytes fits in local
/// memory.
std::int64_t items_in_local_memory(const Site& site, std::int64_t most, std::int64_t bytes_each,
                                   std::int64_t other_bytes);

/// One file of cl/, built for some types.
class Fixed {
public:
  enum class File : std::uint8_t { Compact, Count, Scan, Scatter, Search, Sort };

  /// A stored value's buffer, which is null for an empty Value, or a number of the index type.
  struct Argument {
    Argument(const Value& stored)
        : content(memory_of(stored)),
          bytes(stored.node ? stored.layout.size() * core::size_of(stored.type) : 0) {}
    Argument(std::int64_t number) : content(number) {}

    std::variant<cl_mem, std::int64_t> content;
    std::int64_t bytes = 0;
  };
  using Arguments = std::initializer_list<Argument>;

  /// Builds the file for the largest work-group that all its kernels allow. `spec_for` is given
  /// each size that is tried.
  Fixed(const Site& site, File file, Type index,
        const std::function<codegen::FixedSpec(std::int64_t group)>& spec_for);
  Fixed(const Site& site, File file, Type index, const codegen::FixedSpec& spec)
      : Fixed(site, file, index, [&](std::int64_t) { return spec; }) {}

  /// Work-items to a group on a GPU, and 0 on a CPU.
  std::int64_t group() const { return group_; }

  /// For a kernel that loops with FOR_TASKS. `steps` is roughly the work in each task.
  void run_tasks(const char* kernel, std::int64_t tasks, std::int64_t steps, Arguments arguments);
  void run_groups(const char* kernel, std::int64_t groups, Arguments arguments);

private:
  struct Built;

  const Site& site_;
  bool wide_;
  std::int64_t group_ = 0;
  std::shared_ptr<Built> built_;
};

} // namespace claret::algorithms
