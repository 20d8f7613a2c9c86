// Plans for graphs that are built by hand. No device takes part.

#include "core/region.hpp"
#include "plan/planner.hpp"
#include "plan/trace.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace claret {
namespace {

using core::Layout;
using core::Op;
using graph::NodeKind;
using graph::NodePtr;
using graph::Value;

NodePtr leaf(NodeKind kind, const Shape& shape) {
  return std::make_shared<graph::Node>("test", kind, Type::Float32, shape);
}

NodePtr input(const Shape& shape) {
  return leaf(NodeKind::Stored, shape);
}

Value view(const NodePtr& node, std::initializer_list<Index> indices = {}) {
  return {node, core::indexed(Layout::dense(node->shape), indices), node->type};
}

NodePtr compute(Op op, std::vector<Value> operands) {
  NodePtr node = leaf(NodeKind::Apply, operands[0].shape());
  node->op = op;
  for (Value& operand : operands) node->add_operand(std::move(operand));
  return node;
}

NodePtr written(const NodePtr& base, std::initializer_list<Index> indices, Value source) {
  return graph::make_update("test", base, view(base, indices).layout, std::move(source));
}

plan::Trace trace_of(const NodePtr& root) {
  static std::uint64_t walks = 0;
  plan::Tracer tracer;
  tracer.start(++walks);
  const std::array roots{plan::Need{tracer.add(*root), plan::Reason::Asked}};
  return tracer.finish(roots, std::nullopt, false);
}

plan::Plan plan_for(const NodePtr& root) {
  DeviceInfo gpu;
  gpu.type = DeviceType::Gpu;
  gpu.compute_units = 16;
  gpu.memory_bytes = std::size_t{1} << 34;
  gpu.local_memory_bytes = 32768;
  gpu.max_work_group_size = 256;
  gpu.max_argument_bytes = 1024;
  return plan::make_plan(plan::decode(trace_of(root)), plan::Traits(gpu, {}));
}

/// The launch of a plan that has no other command.
plan::Launch only_launch(const plan::Plan& plan) {
  EXPECT_EQ(plan.size(), 1U);
  EXPECT_EQ(plan.at(0).commands.size(), 1U);
  return std::get<plan::Launch>(plan.at(0).commands.at(0));
}

TEST(plans, AFormulaOfManyOpsAndConstantsIsOneLaunch) {
  const NodePtr x = input(5000);
  NodePtr sum = x;
  for (int term = 0; term < 200; ++term) {
    const NodePtr product = compute(Op::multiply, {view(sum), view(x)});
    sum = compute(Op::add, {view(product), view(leaf(NodeKind::Constant, 5000))});
  }
  EXPECT_EQ(only_launch(plan_for(sum)).blanks.size(), 200U);
}

TEST(plans, ACostlyValueUnderAStencilIsStoredFirst) {
  const NodePtr waves = compute(Op::sin, {view(input(5000))});
  const plan::Plan plan =
      plan_for(compute(Op::add, {view(waves, {slice(1, {})}), view(waves, {slice(-1)})}));
  ASSERT_EQ(plan.size(), 2U);
  EXPECT_EQ(plan[0].reason, plan::Reason::SeveralMaps);
}

TEST(plans, RowsAreWrittenInPlaceByOneLaunchIfTheBaseDies) {
  const NodePtr row = input(1000);
  NodePtr grid = input({1000, 1000});
  for (const int k : {0, 7, 999}) grid = written(grid, {k}, view(row));
  const plan::Plan plan = plan_for(grid);
  EXPECT_EQ(only_launch(plan).extents, Shape(1000));
  EXPECT_EQ(only_launch(plan).spec.stores.size(), 3U);
  EXPECT_TRUE(plan[0].outputs[0].donor);
}

TEST(plans, ABaseThatIsStillHeldKeepsItsBuffer) {
  const NodePtr base = input({1000, 1000});
  const plan::Plan plan = plan_for(written(base, {0}, view(input(1000))));
  ASSERT_EQ(plan.size(), 1U);
  EXPECT_FALSE(plan[0].outputs[0].donor);
}

TEST(plans, AStencilWritesANewBufferWithNoCopyBack) {
  NodePtr line = input(5000);
  line =
      written(line, {slice(1, -1)},
              Value::of(compute(Op::add, {view(line, {slice(2, {})}), view(line, {slice(-2)})})));
  const plan::Plan plan = plan_for(line);
  EXPECT_EQ(only_launch(plan).extents, Shape(5000));
  EXPECT_FALSE(plan[0].outputs[0].donor);
  EXPECT_TRUE(plan[0].scratch.bytes.empty());
}

TEST(plans, AReadInsideOneRegionNeedsNeitherTheBaseNorASelect) {
  const NodePtr grid = written(compute(Op::exp, {view(input({50, 50}))}), {3}, view(input(50)));
  const plan::Launch launch = only_launch(plan_for(compute(Op::negative, {view(grid, {3})})));
  EXPECT_EQ(launch.spec.instructions.size(), 2U); // a load and its negation
}

TEST(plans, AReadAcrossAStridedRegionStoresTheWriteFirst) {
  const NodePtr line = written(input(100), {slice({}, {}, 2)}, view(input(50)));
  const plan::Plan plan = plan_for(compute(Op::negative, {view(line)}));
  ASSERT_EQ(plan.size(), 2U);
  EXPECT_EQ(plan[0].reason, plan::Reason::Scattered);
}

TEST(traces, DifferByStructureAndNotByIdentity) {
  const auto shifted = [](int by) {
    const NodePtr x = input(100);
    return trace_of(compute(Op::add, {view(x, {slice(by, by + 50)}), view(x, {slice(50)})}));
  };
  EXPECT_TRUE(shifted(1) == shifted(1));
  EXPECT_FALSE(shifted(1) == shifted(2));
}

std::int64_t position_of(const Layout& layout, const Dims& at) {
  return std::inner_product(at.begin(), at.end(), layout.strides.begin(), layout.offset);
}

TEST(regions, IntersectionsAgreeWithASearchOfAllItems) {
  std::mt19937 random(1);
  const auto below = [&](std::int64_t end) {
    return std::uniform_int_distribution<std::int64_t>(0, end - 1)(random);
  };
  const auto slice_of = [&](const Shape& shape) {
    std::vector<Index> indices;
    for (const std::int64_t extent : shape) {
      const std::int64_t first = below(extent);
      const std::array<Index, 5> kinds{first, slice(), slice(first, first + 1 + below(extent)),
                                       slice(first, {}, 2), slice(first, {}, -1)};
      indices.push_back(kinds[static_cast<std::size_t>(below(5))]);
    }
    const Layout layout = core::indexed(Layout::dense(shape), indices);
    return below(3) == 0 ? core::transposed(layout) : layout;
  };
  const std::array<Shape, 3> shapes{Shape{4, 5, 6}, Shape{20, 6}, Shape(120)};

  int boxes = 0;
  for (int round = 0; round < 20000; ++round) {
    const Layout region = slice_of(shapes[static_cast<std::size_t>(below(3))]);
    const Layout read = slice_of(shapes[static_cast<std::size_t>(below(3))]);
    const auto [form, first, items] =
        core::intersect(read, region, core::frame_for(region, shapes[0]));
    if (form == core::Intersection::Form::Irregular) continue;
    boxes += form == core::Intersection::Form::Box ? 1 : 0;
    std::vector<std::int64_t> place_in_region(120, -1);
    for (std::int64_t k = 0; k < region.size(); ++k)
      place_in_region[static_cast<std::size_t>(
          position_of(region, core::unravel(k, region.shape)))] = k;
    for (std::int64_t k = 0; k < read.size(); ++k) {
      Dims at = core::unravel(k, read.shape);
      const std::int64_t wanted = place_in_region[static_cast<std::size_t>(position_of(read, at))];
      bool is_inside = form == core::Intersection::Form::Box;
      for (std::size_t axis = 0; axis < at.size() && is_inside; ++axis) {
        at[axis] -= first[axis];
        is_inside = at[axis] >= 0 && at[axis] < items.shape[axis];
      }
      ASSERT_EQ(is_inside ? position_of(items, at) : -1, wanted) << "in round " << round;
    }
  }
  EXPECT_GT(boxes, 2000);
}

} // namespace
} // namespace claret
