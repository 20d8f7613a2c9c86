#include "ops/reduction/reduction.hpp"
#include "ops/entries.hpp"

#include "core/error.hpp"
#include "ops/indexing/masks.hpp"
#include "ops/logged.hpp"

#include <algorithm>
#include <claret/elementwise.hpp>
#include <claret/manipulation.hpp>
#include <claret/operators.hpp>
#include <cmath>

namespace claret {
namespace {

using ops::Op;
using ops::Value;

/// What all reductions share: their axes, their empty cases, and keepdims.
class Reducer {
public:
  Reducer(const char* name, Array a, const Axes& axes, const ReduceOptions& options)
      : call_(name, a), options_(options), dtype_(a.dtype()), shape_(a.shape()),
        axes_(core::normalize_axes(name, axes, shape_.size())),
        items_(call_.capture(std::move(a))) {
    ops::refuse_structs(name, dtype_);
    std::ranges::sort(axes_);
    for (const std::int64_t axis : axes_) count_ *= shape_[axis];
  }

  Array total(Op combine) {
    const Type type = chosen_type(ops::accumulated_type(call_, combine, items_.type));
    if (core::info(combine).spelling(type).empty()) {
      core::fail<TypeError>("{}: not defined for {}", call_.name(), type);
    }
    if (options_.where != nullptr) leave_out_masked(combine, type);
    Value result =
        combined(combine, type, options_.initial ? *options_.initial : if_empty(combine, type));
    if (options_.initial && count_ > 0) {
      Value initial = call_.cast(call_.constant(*options_.initial, type), result.type);
      result = call_.apply(combine, std::move(initial), std::move(result));
    }
    return finish(std::move(result), type);
  }

  Array total(const core::SnippetPtr& combine) {
    ops::refuse_mask(call_.name(), options_);
    const Type type = chosen_type(items_.type);
    Value result = combined(combine, type, 0);
    if (options_.initial) {
      Value initial = call_.cast(call_.constant(*options_.initial, type), result.type);
      result = count_ > 0 ? std::move(call_.invoke(combine, {initial, std::move(result)})[0])
                          : call_.broadcast(std::move(initial), result.shape());
    } else if (count_ <= 1) {
      // A lone item meets the neutral value too, as it does in a longer row: hypot(0, -3) is 3.
      core::Snippet snippet = *combine;
      snippet.body = std::exchange(snippet.neutral, "");
      Value neutral = call_.invoke(core::SnippetPtr(std::move(snippet)), {result, result})[0];
      result = count_ == 0 ? neutral : call_.invoke(combine, {neutral, result})[0];
    }
    return finish(std::move(result), type);
  }

  Array mean() {
    const Type inexact = call_.available(Type::Float64);
    const Type type = chosen_type(core::is_inexact(items_.type) ? items_.type : inexact);
    if (options_.where != nullptr) leave_out_masked(Op::add, type);
    Value sum = combined(Op::add, type, 0);
    const Type working = core::is_inexact(type) ? sum.type : inexact;
    Value count =
        options_.where == nullptr || count_ == 0
            ? call_.constant(count_, working)
            : call_.cast(call_.reduce(Op::add, call_.cast(mask(), Type::Int64), axes_), working);
    return finish(call_.apply(Op::divide, call_.cast(std::move(sum), working), std::move(count)),
                  type);
  }

  Array position(Op beats) {
    ops::refuse_mask(call_.name(), options_);
    if (options_.dtype || options_.initial) {
      core::fail<TypeError>("{}: takes no dtype and no initial value", call_.name());
    }
    const Type type = items_.type;
    return finish(combined(beats, type, if_empty(beats, type)), Type::Int64);
  }

private:
  Value mask() {
    if (options_.where->dtype() != bool_)
      core::fail<TypeError>("{}: where must be bools, not {}", call_.name(),
                            options_.where->dtype());
    const core::Caller caller(call_.name());
    return call_.capture(broadcast_to(*options_.where, shape_), Type::Bool, dtype_.lanes());
  }

  /// Replaces the items that do not count by a value that changes no result.
  void leave_out_masked(Op combine, Type type) {
    const std::optional<Scalar> neutral = identity(combine, type);
    if (!neutral && !options_.initial)
      core::fail<ValueError>("{}: has no identity, so a where mask needs an initial value",
                             call_.name());
    Value others = call_.constant(neutral ? *neutral : options_.initial.value(), type);
    items_ = call_.apply(Op::where, mask(), call_.cast(std::move(items_), type), std::move(others));
  }

  /// The extremes have none.
  static std::optional<Scalar> identity(Op combine, Type type) {
    if (combine == Op::logaddexp) return -HUGE_VAL;
    switch (core::identity_of(combine).value()) {
      case core::Identity::Zero: return 0;
      case core::Identity::One: return 1;
      case core::Identity::AllBits: return core::decode(core::bytes_of(UINT64_MAX).data(), type);
      default: return std::nullopt;
    }
  }

  Scalar if_empty(Op combine, Type type) const {
    if (count_ > 0) return 0;
    if (const std::optional<Scalar> neutral = identity(combine, type)) return *neutral;
    // Dask knows this error by NumPy's words.
    core::fail<ValueError>("{}: shape {} has no items along axes {} (zero-size array to "
                           "reduction operation with no identity)",
                           call_.name(), shape_, axes_);
  }

  Type chosen_type(Type fallback) const {
    if (!options_.dtype) return fallback;
    if (options_.dtype->lanes() != dtype_.lanes()) {
      core::fail<TypeError>("{}: {} items cannot give {}", call_.name(), dtype_, *options_.dtype);
    }
    return options_.dtype->scalar_type();
  }

  /// The items are cast to `type`; if that is float16, they are then combined as float32.
  Value combined(const core::Combiner& combine, Type type, Scalar of_none) {
    Value items = call_.cast(call_.cast(std::move(items_), type), core::computed_as(type));
    // A sum starts from zero, which turns a lone negative zero positive.
    if (count_ == 1 && combine.op == Op::add && core::is_inexact(type))
      items = call_.apply_with(Op::add, 0, 0, std::move(items));
    if (count_ == 1) return call_.reduce(combine, std::move(items), axes_);
    if (count_ > 1) {
      return ops::combine_safely(call_, combine, std::move(items),
                                 [&](const core::Combiner& op, Value terms) {
                                   return call_.reduce(op, std::move(terms), axes_);
                                 });
    }
    Shape kept;
    for (std::int64_t axis = 0; axis < std::ssize(items.shape()); ++axis) {
      if (!std::ranges::binary_search(axes_, axis)) kept.push_back(items.shape()[axis]);
    }
    return call_.constant(of_none, items.type, kept);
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

using Form = ops::ReductionForm;

Array reduced(const char* name, Form form, const core::Combiner& combine, Array a, const Axes& axes,
              const ReduceOptions& options) {
  const auto where = options.where != nullptr ? std::optional(*options.where) : std::nullopt;
  return ops::reduce_in_form(name, form, combine, std::move(a), axes, options.keepdims,
                             options.dtype, options.initial, where);
}

/// The uncounted selection that is reduced to one item, if that is what is asked for.
std::optional<ops::MaskedItems> whole_selection(const Array& a, const Axes& axes,
                                                const ReduceOptions& options) {
  return axes.is_all() && !options.keepdims && options.where == nullptr ? ops::masked_items(a)
                                                                        : std::nullopt;
}

/// A total that is not changed by items of the value `neutral`. These take the place of the items
/// that an uncounted selection leaves out.
Array total_of(const char* name, Op combine, bool neutral, Array a, const Axes& axes,
               const ReduceOptions& options) {
  if (const auto selection = whole_selection(a, axes, options))
    a = where(ops::spread_mask(*selection), selection->items, neutral);
  return reduced(name, Form::Total, combine, std::move(a), axes, options);
}

} // namespace

Array ops::reduce_in_form(const char* name, Form form, const core::Combiner& combine, Array a,
                          const Axes& axes, bool keeps_axes, std::optional<DType> dtype,
                          const std::optional<Scalar>& initial, const std::optional<Array>& where) {
  if (is_logging()) {
    return logged(name, reduce_in_form, name, form, combine, std::move(a), axes, keeps_axes, dtype,
                  initial, where);
  }
  const ReduceOptions options{keeps_axes, dtype, initial, 0, where ? &*where : nullptr};
  Reducer reducer(name, std::move(a), axes, options);
  if (form == Form::Mean) return reducer.mean();
  if (form == Form::Position) return reducer.position(combine.op);
  return combine.snippet ? reducer.total(combine.snippet) : reducer.total(combine.op);
}

Value ops::combine_safely(const Call& call, const core::Combiner& combine, Value items,
                          const Combination& combination) {
  const Type type = items.type;
  if (combine.op != Op::multiply || !core::is_inexact(type))
    return combination(combine, std::move(items));
  if (!core::is_complex(type)) {
    Value pairs = call.cast(std::move(items), core::promote(type, Type::Complex64));
    return call.apply(Op::from_scaled, combination(Op::scaled_multiply,
                                                   call.apply(Op::to_scaled, std::move(pairs))));
  }

  // The plain product of complex numbers is exact in more cases, so it stands if it is in range.
  // Otherwise the magnitudes and the directions are multiplied apart.
  const Value plain = combination(combine, items);
  const Value size = combine_safely(call, combine, call.apply(Op::abs, items), combination);
  const Value direction = combination(combine, call.apply(Op::sign, std::move(items)));
  const Value polar = call.apply(Op::multiply, direction, call.cast(size, type));
  const Value error = call.apply(Op::abs, call.apply(Op::subtract, plain, polar));
  const Value is_close =
      call.apply(Op::less_equal, error, call.apply_with(Op::multiply, 1e-3, 1, Value(size)));
  const Value is_lost = call.apply(Op::logical_and, call.apply(Op::isfinite, size),
                                   call.apply(Op::logical_not, is_close));
  return call.apply(Op::where, is_lost, polar, plain);
}

void ops::refuse_mask(const char* name, const ReduceOptions& options) {
  if (options.where != nullptr) core::fail<TypeError>("{}: takes no where mask", name);
}

Type ops::accumulated_type(const Call& call, Op combine, Type items) {
  const core::TypeRule rule = core::info(combine).rule;
  if (rule == core::TypeRule::Logical) return Type::Bool;
  if (rule == core::TypeRule::Inexact) return call.available(core::inexact_type(items));
  if (core::is_inexact(items) || (combine != Op::add && combine != Op::multiply)) return items;
  return core::kind_of(items) == Kind::Unsigned ? Type::UInt64 : Type::Int64;
}

Array ops::reduce(const char* name, Op combine, Array a, const Axes& axes,
                  const ReduceOptions& options) {
  return reduced(name, Form::Total, combine, std::move(a), axes, options);
}

Array ops::reduce(const char* name, const core::SnippetPtr& combine, Array a, const Axes& axes,
                  const ReduceOptions& options) {
  return reduced(name, Form::Total, combine, std::move(a), axes, options);
}

Array sum(Array a, const Axes& axes, const ReduceOptions& options) {
  return total_of("sum", Op::add, false, std::move(a), axes, options);
}
Array prod(Array a, const Axes& axes, const ReduceOptions& options) {
  return reduced("prod", Form::Total, Op::multiply, std::move(a), axes, options);
}
Array mean(Array a, const Axes& axes, const ReduceOptions& options) {
  const auto selection = options.dtype ? std::nullopt : whole_selection(a, axes, options);
  if (selection) {
    const core::Caller caller("mean");
    const DType dtype = a.dtype().kind() >= Kind::Real ? a.dtype() : a.queue().default_float();
    const DType working(core::computed_as(dtype.scalar_type()));
    const std::int64_t items_each = selection->items.size() / selection->mask.size();
    const Array count = sum(selection->mask) * items_each;
    return (sum(std::move(a), axes, {.dtype = working}) / count.astype(working)).astype(dtype);
  }
  return reduced("mean", Form::Mean, Op::add, std::move(a), axes, options);
}
Array min(Array a, const Axes& axes, const ReduceOptions& options) {
  return reduced("min", Form::Total, Op::minimum, std::move(a), axes, options);
}
Array max(Array a, const Axes& axes, const ReduceOptions& options) {
  return reduced("max", Form::Total, Op::maximum, std::move(a), axes, options);
}
Array argmin(Array a, const Axes& axes, const ReduceOptions& options) {
  return reduced("argmin", Form::Position, Op::beats_min, std::move(a), axes, options);
}
Array argmax(Array a, const Axes& axes, const ReduceOptions& options) {
  return reduced("argmax", Form::Position, Op::beats_max, std::move(a), axes, options);
}
Array any(Array a, const Axes& axes, const ReduceOptions& options) {
  return total_of("any", Op::logical_or, false, std::move(a), axes, options);
}
Array all(Array a, const Axes& axes, const ReduceOptions& options) {
  return total_of("all", Op::logical_and, true, std::move(a), axes, options);
}

} // namespace claret
