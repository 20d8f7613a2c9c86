// Running sums and products.

#include "ops/compose.hpp"
#include "ops/manipulation/padding.hpp"
#include "ops/reduction/reduction.hpp"

namespace claret {

using namespace ops;

Array ops::scan(const char* name, const core::Combiner& combine, const Array& a, Int axis,
                std::optional<DType> dtype, primitives::Coverage coverage) {
  if (is_logging()) return logged(name, ops::scan, name, combine, a, axis, dtype, coverage);
  const Caller caller(name);
  const std::size_t along = axis_of(a, axis);
  Call call(name, a);
  const int lanes = a.dtype().lanes();
  const Type own = a.dtype().scalar_type();
  const Type type = dtype ? dtype->scalar_type() : accumulated_type(call, combine.op, own);
  call.require(type);
  const bool is_defined = combine.snippet || !core::info(combine.op).spelling(type).empty();
  if (!is_defined || (dtype && dtype->lanes() != lanes)) {
    fail<TypeError>("scan: {} items cannot give {}", a.dtype(), dtype.value_or(DType(type)));
  }
  if (a.size() == 0) return a.astype(DType(type, lanes));
  // The items are rounded to float16 first, but combined as float32.
  Value items = call.cast(call.cast(call.capture(a), type), core::computed_as(type));
  const auto running = [&](const core::Combiner& op, Value terms) {
    return primitives::scan(site_of(call), op, std::move(terms), along, coverage);
  };
  items = combine_safely(call, combine, std::move(items), running);
  return call.result(call.cast(std::move(items), type), lanes);
}

namespace {

enum class NoAxis : std::uint8_t { NeedsOne, Flattens };

Array running(const char* name, Op combine, const Array& a, OptionalInt axis,
              const ScanOptions& options, NoAxis rule) {
  const Caller caller(name);
  if (!axis && rule == NoAxis::NeedsOne && a.ndim() > 1)
    fail<ValueError>("scan: shape {} needs an axis", a.shape());
  const Array items = axis ? atleast_nd(a, 1) : a.reshape(a.size());
  Array result = scan(name, combine, items, axis.value_or(0), options.dtype);
  if (!options.include_initial) return result;
  return pad_along(result, axis.value_or(0), 1, 0, {.value = combine == Op::multiply ? 1 : 0});
}

} // namespace

Array cumulative_sum(const Array& a, OptionalInt axis, const ScanOptions& options) {
  return running("cumulative_sum", Op::add, a, axis, options, NoAxis::NeedsOne);
}
Array cumulative_prod(const Array& a, OptionalInt axis, const ScanOptions& options) {
  return running("cumulative_prod", Op::multiply, a, axis, options, NoAxis::NeedsOne);
}
Array cumsum(const Array& a, OptionalInt axis, const ScanOptions& options) {
  return running("cumsum", Op::add, a, axis, options, NoAxis::Flattens);
}
Array cumprod(const Array& a, OptionalInt axis, const ScanOptions& options) {
  return running("cumprod", Op::multiply, a, axis, options, NoAxis::Flattens);
}
Array nancumsum(const Array& a, OptionalInt axis, const ScanOptions& options) {
  return running("nancumsum", Op::add, where(isnan(a), false, a), axis, options, NoAxis::Flattens);
}
Array nancumprod(const Array& a, OptionalInt axis, const ScanOptions& options) {
  return running("nancumprod", Op::multiply, where(isnan(a), true, a), axis, options,
                 NoAxis::Flattens);
}

} // namespace claret
