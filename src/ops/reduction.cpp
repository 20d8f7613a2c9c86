#include "core/error.hpp"
#include "ops/call.hpp"

#include <claret/reduction.hpp>

#include <algorithm>

namespace claret {
namespace {

using ops::Op;
using ops::Value;

/// What all reductions share: their axes, their empty cases, and keepdims.
class Reduction {
public:
  Reduction(const char* name, Array a, const Axes& axes, const ReduceOptions& options)
      : call_(name, a), options_(options), dtype_(a.dtype()), shape_(a.shape()),
        axes_(core::normalize_axes(name, axes, shape_.size())),
        items_(call_.capture(std::move(a))) {
    std::ranges::sort(axes_);
    for (const std::int64_t axis : axes_) count_ *= shape_[axis];
  }

  Array total(Op combine) {
    const Kind kind = dtype_.kind();
    const Type widest = kind == Kind::Unsigned ? Type::UInt64 : Type::Int64;
    const Type type = chosen_type(kind < Kind::Real ? widest : items_.type);
    return finish(combined(combine, type, combine == Op::multiply ? 1 : 0), type);
  }

  Array mean() {
    const Type inexact = call_.available(Type::Float64);
    const Type type = chosen_type(core::is_inexact(items_.type) ? items_.type : inexact);
    Value sum = combined(Op::add, type, 0);
    const Type working = core::is_inexact(type) ? sum.type : inexact;
    return finish(call_.apply(Op::divide, call_.cast(std::move(sum), working),
                              call_.constant(count_, working)),
                  type);
  }

  Array truth(Op combine) {
    refuse_dtype();
    return finish(combined(combine, Type::Bool, combine == Op::minimum), Type::Bool);
  }

  Array extreme(Op combine) {
    refuse_dtype();
    if (count_ == 0) {
      core::fail<ValueError>("{}: shape {} has no items along axes {}", call_.name(), shape_,
                             axes_);
    }
    const Type type = items_.type;
    return finish(combined(combine, type, 0), core::finds_position(combine) ? Type::Int64 : type);
  }

private:
  Type chosen_type(Type fallback) const {
    if (!options_.dtype) return fallback;
    if (options_.dtype->lanes() != dtype_.lanes()) {
      core::fail<TypeError>("{}: {} items cannot give {}", call_.name(), dtype_, *options_.dtype);
    }
    return options_.dtype->scalar_type();
  }

  void refuse_dtype() const {
    if (options_.dtype) core::fail<TypeError>("{}: takes no dtype; cast the result", call_.name());
  }

  /// The items are cast to `type`; if that is float16, they are then combined as float32.
  Value combined(Op combine, Type type, Scalar if_empty) {
    Value items = call_.cast(call_.cast(std::move(items_), type), core::computed_as(type));
    if (count_ > 0) return call_.reduce(combine, std::move(items), axes_);
    Shape kept;
    for (std::int64_t axis = 0; axis < std::ssize(items.shape()); ++axis) {
      if (!std::ranges::binary_search(axes_, axis)) kept.push_back(items.shape()[axis]);
    }
    return call_.constant(if_empty, items.type, kept);
  }

  Array finish(Value value, Type type) const {
    Array result = call_.result(call_.cast(std::move(value), type), dtype_.lanes());
    if (!options_.keepdims) return result;
    Shape shape = shape_;
    for (const std::int64_t axis : axes_) shape[axis] = 1;
    return result.reshape(shape);
  }

  ops::Call call_;
  const ReduceOptions& options_;
  DType dtype_;
  Shape shape_;
  Dims axes_;
  Value items_;
  std::int64_t count_ = 1;
};

} // namespace

Array sum(Array a, const Axes& axes, const ReduceOptions& options) {
  return Reduction("sum", std::move(a), axes, options).total(Op::add);
}
Array prod(Array a, const Axes& axes, const ReduceOptions& options) {
  return Reduction("prod", std::move(a), axes, options).total(Op::multiply);
}
Array mean(Array a, const Axes& axes, const ReduceOptions& options) {
  return Reduction("mean", std::move(a), axes, options).mean();
}
Array min(Array a, const Axes& axes, const ReduceOptions& options) {
  return Reduction("min", std::move(a), axes, options).extreme(Op::minimum);
}
Array max(Array a, const Axes& axes, const ReduceOptions& options) {
  return Reduction("max", std::move(a), axes, options).extreme(Op::maximum);
}
Array argmin(Array a, const Axes& axes, const ReduceOptions& options) {
  return Reduction("argmin", std::move(a), axes, options).extreme(Op::beats_min);
}
Array argmax(Array a, const Axes& axes, const ReduceOptions& options) {
  return Reduction("argmax", std::move(a), axes, options).extreme(Op::beats_max);
}
Array any(Array a, const Axes& axes, const ReduceOptions& options) {
  return Reduction("any", std::move(a), axes, options).truth(Op::maximum);
}
Array all(Array a, const Axes& axes, const ReduceOptions& options) {
  return Reduction("all", std::move(a), axes, options).truth(Op::minimum);
}

} // namespace claret
