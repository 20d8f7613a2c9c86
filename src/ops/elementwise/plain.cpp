#include "ops/elementwise/plain.hpp"

#include "core/error.hpp"
#include "core/recycler.hpp"
#include "execute/loops.hpp"

namespace claret::ops {
namespace {

const ArrayState* array_in(const Operand& operand) {
  const Array* const array = std::get_if<Array>(&Access::value(operand));
  return array != nullptr ? &peek(*array) : nullptr;
}

bool is_plain(const Operand& operand, const ArrayState& model) {
  if (const Scalar* number = std::get_if<Scalar>(&Access::value(operand)))
    return number->kind() != Kind::Complex;
  const ArrayState* const array = array_in(operand);
  return array != nullptr && array->engine == model.engine && array->dtype == model.dtype &&
         !array->is_uncounted && array->storage->loans == 0 && array->storage->is_open_here() &&
         array->layout.shape == model.layout.shape;
}

} // namespace

// Without the hints, GCC takes what follows the refusals to be cold, and optimises it for size.
std::optional<Array> apply_plain_op(const char* name, Op op, std::span<Operand> operands) {
  const core::OpInfo& info = core::info(op);
  const ArrayState* const model =
      array_in(array_in(operands.front()) != nullptr ? operands.front() : operands.back());
  if (model == nullptr || (model->dtype != float32 && model->dtype != float64)) [[unlikely]]
    return std::nullopt;
  const Type type = model->dtype.scalar_type();
  if (info.rule > core::TypeRule::Test || info.arity > 2 || op == Op::pow || op == Op::jn ||
      op == Op::yn || info.spelling(type).empty()) [[unlikely]]
    return std::nullopt;

  const EnginePtr engine = model->engine;
  const auto lock = engine->lock();
  if (!is_plain(operands.front(), *model) || !is_plain(operands.back(), *model) ||
      model->layout.size() == 0) [[unlikely]]
    return std::nullopt;
  auto node = core::make_recycled<graph::Node>(core::Caller::name_or(name), graph::NodeKind::Apply,
                                               info.result_type(type), model->layout.shape);
  node->op = op;
  if (node->type == Type::Bool) node->range = {0, 1};
  for (std::size_t side = 0; side < operands.size(); ++side) {
    if (auto* array = std::get_if<Array>(&Access::value(operands[side]))) {
      // The handle is dropped, so that a temporary does not look alive.
      const Array handle = std::move(*array);
      node->add_operand(peek(handle).storage->value, peek(handle).layout, type);
    } else {
      node->set_constant(std::get<Scalar>(Access::value(operands[side])), type);
      node->literal_at = static_cast<std::uint8_t>(side);
    }
  }
  execute::enforce_graph_limits(*engine, node);
  core::Layout layout = core::Layout::dense(node->shape);
  const DType dtype(node->type);
  return new_array(engine, std::move(node), std::move(layout), dtype);
}

} // namespace claret::ops
