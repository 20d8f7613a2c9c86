#include "primitives/dense/kernels.hpp"

#include "primitives/dense/problem.hpp"

#include <bit>

namespace claret::primitives::dense {

Kernels::Kernels(Invocation& invocation, const char* source, Type type, std::int64_t group,
                 Constants constants)
    : invocation_(invocation), group_(std::min(group, group_size(invocation.traits))),
      leading_columns_(
          std::min(tuning::dense::leading_columns, small_side(invocation.traits, type))),
      spec_{.source = source, .type = core::real_part(type), .constants = std::move(constants)} {
  using graph::Failure;
  spec_.constants.insert(spec_.constants.end(), {{"COMPLEX", core::is_complex(type)},
                                                 {"ITEMS", tuning::dense::loads_in_flight},
                                                 {"STEPS", leading_columns_},
                                                 {"SINGULAR", int(Failure::Singular)},
                                                 {"NOT_POSITIVE", int(Failure::NotPositive)},
                                                 {"NOT_CONVERGED", int(Failure::NotConverged)},
                                                 {"NOT_FINITE", int(Failure::NotFinite)}});
}

std::int64_t Kernels::most_steps() const {
  return HandwrittenKernels(invocation_, Type::UInt32, spec_, group_).most_steps();
}

void Kernels::submit(const char* kernel, Groups groups, Arguments arguments) const {
  std::int64_t most = groups.count * group_;
  for (const auto& argument : arguments) {
    const auto* const memory = std::get_if<std::optional<Memory>>(&argument);
    if (memory != nullptr && memory->has_value())
      most = std::max(most, memory->value().bytes / core::size_of(Type::Int32));
  }
  HandwrittenKernels(invocation_, index_type(invocation_.traits, most), spec_, group_)
      .launch_groups(kernel, groups.count, groups.steps, std::move(arguments));
}

std::int64_t power_of_two(std::int64_t count, std::int64_t least, std::int64_t most) {
  const auto bounded = static_cast<std::uint64_t>(std::min(std::max(count, least), most));
  return static_cast<std::int64_t>(std::bit_ceil(bounded));
}

std::int64_t group_for_columns(std::int64_t length) {
  namespace sizes = tuning::dense;
  return length <= sizes::short_group * sizes::loads_in_flight ? sizes::short_group
                                                               : tuning::gpu::group;
}

} // namespace claret::primitives::dense
