#include "ops/random/draw.hpp"

namespace claret::ops {
namespace {

/// Applies a sampler of the op table. The operands have its types already.
Array sample(Op op, const std::vector<Array>& operands) {
  if (is_logging()) return logged("draw", sample, op, operands);
  Call call("draw", operands.front());
  std::vector<Value> values;
  values.reserve(operands.size());
  for (const Array& operand : operands) values.push_back(call.capture(operand));
  return call.result(call.apply(op, std::span(values)));
}

/// It works on a number and on an array alike.
auto lies_in(const auto& x, const Domain& domain) {
  return (domain.has_low ? x >= domain.low : x > domain.low) &&
         (domain.has_high ? x <= domain.high : x < domain.high);
}

} // namespace

Draw::Draw(const char* name, random::Generator& generator, const random::Size& size,
           std::optional<DType> dtype)
    : caller_(name), generator_(generator), has_size_(size.has_value()),
      shape_(size.value_or(Shape())), dtype_(dtype.value_or(generator.queue().default_float())),
      working_(computed_as(dtype_)) {
  core::check_shape(name, shape_);
  if (dtype_.kind() != Kind::Real || dtype_.lanes() > 1)
    fail<TypeError>("draw: draws float16, float32 or float64, not {}", dtype_);
}

Array Draw::checked(const char* name, const Operand& given, const Domain& domain, DType dtype) {
  const auto refuse = [&](const std::string& text) {
    fail<ValueError>("draw: {} must be {}, not {}", name, domain.description, text);
  };
  const bool is_free = domain.has_nan && domain.low == -HUGE_VAL;
  if (const auto* const number = std::get_if<Scalar>(&Access::value(given))) {
    if (number->kind() == Kind::Complex) fail<TypeError>("draw: {} must be real", name);
    if (!is_free && !lies_in(number->real(), domain) &&
        !(domain.has_nan && std::isnan(number->real())))
      refuse(core::to_text(*number));
    // The discrete samplers would never end, or miscount, on an end of the domain that is left out.
    const double rounded = static_cast<float>(number->real());
    if (dtype == float32 && !domain.has_nan && !lies_in(rounded, domain))
      refuse(fmt::format("{}, which is {} in float32", *number, rounded));
    return full({}, given, dtype, generator_.queue());
  }
  const Array items = full(shape_of(given), given, strong_dtype(given).value(), generator_.queue());
  require_real(items);
  const Shape joint = broadcast_shapes(shape_, items.shape());
  if (has_size_ && joint != shape_)
    fail<ValueError>("draw: {} of shape {} does not broadcast to the size {}", name, items.shape(),
                     shape_);
  shape_ = joint;
  if (!is_free && !all(lies_in(items, domain) || (isnan(items) && domain.has_nan)).item<bool>())
    refuse(to_string(items));
  if (dtype == int64 && items.dtype().kind() == Kind::Real &&
      any(items != rint(items)).item<bool>())
    fail<ValueError>("draw: {} must be whole numbers, not {}", name, to_string(items));
  return as(items, dtype);
}

Array Draw::parameter(const char* name, const Operand& given, const Domain& domain) {
  return checked(name, given, domain, working_);
}

Array Draw::count(const char* name, const Operand& given) {
  return checked(name, given, countable, int64);
}

Array Draw::open_uniform() {
  const double half_step = finfo(working_).eps / 2;
  return floor(uniform() / (2 * half_step)) * (2 * half_step) + half_step;
}

Array Draw::seeds() {
  return generator_.integers(0, UINT64_MAX, shape_, uint64, true);
}

Array Draw::log_gamma(const Array& shape) {
  return sample(Op::draw_log_gamma, {seeds(), shape});
}

Array Draw::poisson(const Array& mean) {
  return sample(Op::draw_poisson, {seeds(), mean});
}

Array Draw::real_poisson(const Array& mean) {
  return sample(Op::draw_real_poisson, {seeds(), mean});
}

Array Draw::binomial(const Array& trials, const Array& chance) {
  return sample(Op::draw_binomial, {seeds(), trials, chance});
}

Array Draw::hypergeometric(const Array& good, const Array& bad, const Array& drawn) {
  return sample(Op::draw_hypergeometric,
                {seeds(), good, bad, drawn, zeros({}, working_, generator_.queue())});
}

Array Draw::zipf(const Array& exponent) {
  // Past this, any count but 1 is rarer than the smallest float.
  return sample(Op::draw_zipf, {seeds(), minimum(exponent, 1e4)});
}

Array Draw::von_mises(const Array& concentration) {
  return sample(Op::draw_von_mises, {seeds(), concentration});
}

} // namespace claret::ops
