#include "primitives/matmul/cpu_product.hpp"

#include "primitives/handwritten.hpp"

namespace claret::primitives {
namespace {

constexpr const char* cpu_product_source =
#include "cpu_product.cl.inc"
    ;

namespace sizes = tuning::products;
using core::ceil_div;

std::int64_t panel_columns(Type type) {
  return sizes::cpu_panel_bytes / core::size_of(type);
}

std::int64_t enough_tasks(const plan::Traits& traits) {
  return traits.compute_units * tuning::primitives::cpu_parts_per_unit;
}

class CpuProduct : public plan::Primitive {
public:
  explicit CpuProduct(std::int64_t part_length) : part_length_(part_length) {}

  Dims settings() const override { return {part_length_}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Stored; }

  void plan(Invocation& invocation) const override {
    const plan::Input& left = invocation.inputs[0];
    const plan::Input& right = invocation.inputs[1];
    const core::Layout& a = left.layout;
    const core::Layout& b = right.layout;
    const std::int64_t stack_size = a.shape[0];
    const std::int64_t rows = a.shape[1];
    const std::int64_t inner = a.shape[2];
    const std::int64_t columns = b.shape[2];

    const std::int64_t panel = panel_columns(left.type);
    const std::int64_t panels = invocation.node.shape[0] * stack_size * ceil_div(columns, panel);
    const std::int64_t wanted = enough_tasks(invocation.traits);
    const std::int64_t band_rows =
        std::clamp(ceil_div(rows, ceil_div(wanted, panels) * sizes::cpu_rows) * sizes::cpu_rows,
                   sizes::least_cpu_band, sizes::most_cpu_band);
    const std::int64_t most = std::max({a.highest(), b.highest(), invocation.node.size});
    const HandwrittenKernels kernels(
        invocation, index_type(invocation.traits, most),
        {.source = cpu_product_source,
         .type = left.type,
         .constants = {{"PANEL", panel}, {"DEPTH", sizes::cpu_depth}, {"ROWS", sizes::cpu_rows}}});
    kernels.launch_tasks(
        "matmul", panels * ceil_div(rows, band_rows), std::min(rows, band_rows) * part_length_,
        {left.memory, a.offset, a.strides[0], a.strides[1], a.strides[2], right.memory, b.offset,
         b.strides[0], b.strides[1], b.strides[2], invocation.output, stack_size, rows, inner,
         columns, band_rows, part_length_});
  }

private:
  std::int64_t part_length_;
};

} // namespace

Value multiply_on_cpu(const Site& site, Value a, Value b) {
  const Type type = a.type;
  const std::int64_t inner = a.shape()[2];
  const std::int64_t tasks = a.shape()[0] * ceil_div(a.shape()[1], sizes::least_cpu_band) *
                             ceil_div(b.shape()[2], panel_columns(type));
  const std::int64_t parts = std::clamp<std::int64_t>(enough_tasks(site.engine.traits()) / tasks, 1,
                                                      ceil_div(inner, sizes::longest_unsplit));
  const std::int64_t part_length = ceil_div(inner, parts);
  const Shape shape{ceil_div(inner, part_length), a.shape()[0], a.shape()[1], b.shape()[2]};
  return make_value(site, std::make_shared<CpuProduct>(part_length), type, shape,
                    strided_operand(site, std::move(a)), strided_operand(site, std::move(b)));
}

} // namespace claret::primitives
