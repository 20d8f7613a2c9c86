// Linear recurrences with constant coefficients, by the kernels in recurrence.cl.

#include "primitives/handwritten.hpp"

namespace claret::primitives {
namespace {

constexpr const char* recurrence_source =
#include "recurrence.cl.inc"
    ;

class Recurrence : public plan::Primitive {
public:
  Dims settings() const override { return {}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Stored; }

  void plan(Invocation& invocation) const override {
    namespace sizes = tuning::primitives;
    const plan::Input& x = invocation.inputs[0];
    const plan::Input& a = invocation.inputs[1];
    const std::int64_t lines = invocation.node.shape[0];
    const std::int64_t length = invocation.node.shape[1];
    const std::int64_t order = a.layout.size();
    const bool is_parallel = order <= sizes::most_parallel_order;
    const std::int64_t abreast = invocation.traits.gpu_schedule || order > sizes::most_order_abreast
                                     ? 1
                                     : sizes::chunks_abreast;
    const HandwrittenKernels kernels(invocation,
                                     index_type(invocation.traits, invocation.node.size * 2),
                                     {.source = recurrence_source,
                                      .type = core::real_part(x.type),
                                      .constants = {{"COMPLEX", core::is_complex(x.type)},
                                                    {"ORDER", is_parallel ? order : 0},
                                                    {"ABREAST", abreast},
                                                    {"CHUNK", sizes::recurrence_chunk},
                                                    {"RADIX", sizes::recurrence_radix}}},
                                     sizes::recurrence_group);
    if (!is_parallel) {
      return in_stretches(length, kernels.most_steps() / order,
                          [&](std::int64_t begin, std::int64_t end) {
                            kernels.launch_tasks("recur_in_turn", lines, (end - begin) * order,
                                                 {x.memory, a.memory, invocation.output, lines,
                                                  length, order, begin, end});
                          });
    }

    const std::int64_t chunks = core::ceil_div(length, sizes::recurrence_chunk);
    const std::int64_t steps = std::min(length, sizes::recurrence_chunk) * order;
    const std::int64_t tasks = core::ceil_div(lines * chunks, abreast);
    const auto recur = [&](std::optional<Memory> states) {
      kernels.launch_tasks("recur", tasks, abreast * steps,
                           {x.memory, a.memory, invocation.output, states, lines, length, chunks});
    };
    if (chunks == 1) return recur(no_buffer);
    const Level level{invocation, kernels, x.type, lines, order};
    const Memory states = level.room_for(lines * chunks);
    const Memory matrix = level.room_for(order);
    kernels.launch_tasks("run_from_rest", tasks, abreast * steps,
                         {x.memory, a.memory, states, lines, length, chunks});
    kernels.launch_tasks("make_matrix", order, steps, {a.memory, matrix});
    level.find_starts(states, matrix, chunks);
    recur(states);
  }

private:
  /// The recurrence of the states between chunks.
  struct Level {
    /// Each item of a state has two parts.
    Memory room_for(std::int64_t states) const {
      return scratch(invocation, states * order * 2, type);
    }

    void find_starts(const Memory& states, const Memory& matrix, std::int64_t chunks) const {
      const std::int64_t joints = core::ceil_div(chunks, tuning::primitives::recurrence_radix);
      const std::int64_t steps = tuning::primitives::recurrence_radix * order * order * 16;
      std::optional<Memory> joint_states;
      if (joints > 1) {
        joint_states = room_for(lines * joints);
        const Memory joint_matrix = room_for(order);
        kernels.launch_tasks("join_states", lines * joints + order, steps,
                             {states, matrix, joint_states, joint_matrix, lines, chunks, joints});
        find_starts(*joint_states, joint_matrix, joints);
      }
      kernels.launch_tasks("start_states", lines * joints, steps,
                           {states, matrix, joint_states, lines, chunks, joints});
    }

    Invocation& invocation;
    const HandwrittenKernels& kernels;
    Type type;
    std::int64_t lines;
    std::int64_t order;
  };
};

} // namespace

Value recur(const Site& site, Value items, Value factors) {
  const Shape shape = items.shape();
  const Type type = items.type;
  return make_value(site, std::make_shared<Recurrence>(), type, shape,
                    dense_operand(site, std::move(items)), dense_operand(site, std::move(factors)));
}

} // namespace claret::primitives
