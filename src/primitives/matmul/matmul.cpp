// Matrix products by the tiled kernel in matmul.cl.

#include "primitives/matmul/matmul.hpp"

#include "execute/faults.hpp"
#include "primitives/matmul/cpu_product.hpp"
#include "primitives/matmul/host_blas.hpp"

namespace claret::primitives {
namespace {

constexpr const char* scalar_core_source =
#include "scalar_core.cl.inc"
    ;
constexpr const char* tensor_cores_source =
#include "tensor_cores.cl.inc"
    ;

/// An input as the kernel takes it, with the axes of the stack, the tile and the inner dimension.
struct Factor {
  Factor(const plan::Input& given, const Dims& axes)
      : input(given), layout(core::permuted(given.layout, axes)) {}

  bool is_inward() const {
    const Strides& strides = layout.strides;
    return strides[1] == 0 || (strides[2] != 0 && std::abs(strides[2]) < std::abs(strides[1]));
  }

  bool is_aligned() const {
    const std::int64_t run = run_length(input.type);
    const std::size_t along = is_inward() ? 2 : 1;
    return input.memory && input.memory->aligned && layout.strides[along] == 1 &&
           layout.shape[along] % run == 0 && layout.offset % run == 0 &&
           layout.strides[3 - along] % run == 0 &&
           (layout.shape[0] == 1 || layout.strides[0] % run == 0);
  }

  const plan::Input& input;
  core::Layout layout;
};

/// Its result has a first axis for the parts of the inner dimension.
class TiledProduct : public plan::Primitive {
public:
  TiledProduct(const ProductShape& shape, std::int64_t part_length)
      : shape_(shape), part_length_(part_length) {}

  Dims settings() const override { return {part_length_}; }
  Use use_of(std::size_t /*operand*/) const override { return Use::Strided; }
  std::int64_t reads_of_each_item(std::size_t operand) const override {
    return core::ceil_div(operand == 0 ? shape_.columns : shape_.rows, tuning::products::most_side);
  }
  bool fuses_store() const override { return true; }
  int plain_slowness() const override { return tuning::products::plain_slowness; }

  void plan(Invocation& invocation) const override {
    const Shape& shape = invocation.node.shape;
    launch_product(invocation,
                   {.left = invocation.inputs[0],
                    .right = invocation.inputs[1],
                    .memory = invocation.output,
                    .store = invocation.store,
                    .layout = core::Layout::dense({shape[0] * shape[1], shape[2], shape[3]}),
                    .part_length = part_length_});
  }

private:
  ProductShape shape_;
  std::int64_t part_length_;
};

Value widened(const Site& site, Value value) {
  const Type type = core::computed_as(value.type);
  if (type == value.type) return value;
  // What a broadcast repeats is cast only once.
  const Shape shape = value.shape();
  value.layout = core::without_repeats(value.layout);
  value = Value::of(graph::make_cast(site.name, std::move(value), type));
  value.layout = core::broadcast(value.layout, shape).value();
  return value;
}

bool needs_blas(Type type, const ProductShape& shape) {
  const double terms =
      static_cast<double>(shape.rows * shape.columns) * static_cast<double>(shape.inner);
  return core::is_complex(type) || (terms > tuning::products::most_cpu_terms && has_host_blas());
}

} // namespace

void launch_product(Invocation& invocation, const ProductLaunch& product) {
  const Factor left(product.left, {0, 1, 2});
  const Factor right(product.right, {0, 2, 1});
  const core::Layout& a = left.layout;
  const core::Layout& b = right.layout;
  const core::Layout& c = product.layout;
  const Type type = left.input.type;
  const ProductShape parts{c.shape[0], c.shape[1], product.part_length, c.shape[2]};
  // Each sum takes its terms one after another whatever the tiling, except on half tensors. So one
  // kernel can stand in for all others.
  const bool is_plain =
      invocation.is_plain && core_for(invocation.traits, type) != Core::HalfTensors;
  constexpr std::int64_t side = tuning::products::plain_side;
  const Tiling tiling =
      is_plain
          ? Tiling(invocation.traits, type, {1, side, side, side}, {true}, {false})
          : Tiling(invocation.traits, type, product.tiled_as.value_or(parts),
                   {left.is_inward(), left.is_aligned()}, {right.is_inward(), right.is_aligned()});
  const std::int64_t most = std::max({a.highest(), b.highest(), c.highest(), a.shape[2]});

  HandwrittenKernels kernels(
      invocation, index_type(invocation.traits, most),
      {.source = tiling.core == Core::Scalars ? scalar_core_source : tensor_cores_source,
       .type = type,
       .constants = {{"SCALARS", int(Core::Scalars)},
                     {"HALF_TENSORS", int(Core::HalfTensors)},
                     {"TALL_DOUBLE_TENSORS", int(Core::TallDoubleTensors)},
                     {"CORE", int(tiling.core)},
                     {"RUN_BYTES", run_length(type) * core::size_of(type)},
                     {"DEPTH", tiling.depth},
                     {"BUFFERS", tiling.buffers},
                     {"ASYNCHRONOUS", tiling.is_asynchronous},
                     {"BAND", tuning::products::band},
                     {"LOCAL_BYTES", tiling.local_bytes()},
                     {"RESULT_PITCH", tiling.result_pitch()},
                     {"OWN_ROWS", tiling.left.own},
                     {"OWN_COLUMNS", tiling.right.own},
                     {"LEFT_SIDE", tiling.left.length},
                     {"LEFT_PITCH", tiling.pitch(tiling.left)},
                     {"LEFT_ITEMS", tiling.strip_items(tiling.left)},
                     {"LEFT_INWARD", tiling.left.inward},
                     {"LEFT_ALIGNED", tiling.left.aligned},
                     {"RIGHT_SIDE", tiling.right.length},
                     {"RIGHT_PITCH", tiling.pitch(tiling.right)},
                     {"RIGHT_ITEMS", tiling.strip_items(tiling.right)},
                     {"RIGHT_INWARD", tiling.right.inward},
                     {"RIGHT_ALIGNED", tiling.right.aligned},
                     {"SUBTRACTS", product.subtracts},
                     {"LEFT_CONJUGATED", product.conjugates_left},
                     {"RIGHT_CONJUGATED", product.conjugates_right}}},
      tiling.group_size());
  kernels.fuse("load0", left.input.load);
  kernels.fuse("load1", right.input.load);
  kernels.fuse("store", product.store);
  kernels.launch_groups("matmul", tiling.tiles(parts), tiling.steps(product.part_length),
                        {left.input.memory, a.offset,     a.strides[0],       a.strides[1],
                         a.strides[2],      a.shape[1],   right.input.memory, b.offset,
                         b.strides[0],      b.strides[1], b.strides[2],       b.shape[1],
                         product.memory,    c.offset,     c.strides[0],       c.strides[1],
                         c.strides[2],      a.shape[0],   a.shape[2],         product.part_length});
}

bool has_product_for(const plan::Traits& traits, Type type, const Shape& shape,
                     std::int64_t inner) {
  namespace sizes = tuning::products;
  const double terms = static_cast<double>(shape[1] * shape[2]) * static_cast<double>(inner);
  if (shape[0] == 0 || std::min({shape[1], shape[2], inner}) < sizes::least_extent) return false;
  if (traits.host_blas) {
    const bool is_worth_it = terms >= sizes::least_terms && core::is_inexact(type) &&
                             std::max({shape[1], shape[2], inner}) <= INT32_MAX;
    if (!is_worth_it || !core::is_complex(type) || has_host_blas()) return is_worth_it;
    advise_host_blas();
    return false;
  }
  return traits.gpu_schedule && traits.local_memory_bytes >= sizes::least_local_bytes &&
         traits.max_argument_bytes >= sizes::least_argument_bytes &&
         terms >= sizes::least_stacked_terms &&
         terms * static_cast<double>(shape[0]) >= sizes::least_terms;
}

Value multiply_matrices(const Site& site, Value a, Value b) {
  const plan::Traits& traits = site.engine.traits();
  if (core_for(traits, a.type) != Core::HalfTensors) {
    a = widened(site, std::move(a));
    b = widened(site, std::move(b));
  }
  const ProductShape shape{a.shape()[0], a.shape()[1], a.shape()[2], b.shape()[2]};
  if (traits.host_blas) {
    const auto multiply = needs_blas(a.type, shape) ? multiply_on_host : multiply_on_cpu;
    return multiply(site, std::move(a), std::move(b));
  }

  execute::check_now(site.engine, a.node);
  execute::check_now(site.engine, b.node);
  // Each part starts at a whole strip, which keeps its runs aligned.
  const std::int64_t strip = tuning::products::most_depth;
  const std::int64_t part_length =
      core::ceil_div(shape.inner, product_parts(traits, a.type, shape) * strip) * strip;
  const Type type = core::computed_as(a.type);
  return make_value(
      site, std::make_shared<TiledProduct>(shape, std::min(part_length, shape.inner)), type,
      {core::ceil_div(shape.inner, part_length), shape.stack_size, shape.rows, shape.columns},
      std::move(a), std::move(b));
}

} // namespace claret::primitives
