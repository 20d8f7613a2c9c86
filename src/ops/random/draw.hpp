// What the distributions with array parameters share.
#pragma once

#include "ops/compose.hpp"

#include <cmath>

namespace claret::ops {

/// The values that a parameter may have, and the words for them in an error.
struct Domain {
  const char* description;
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  bool has_low = true;
  bool has_high = true;
  /// NumPy lets most continuous distributions pass a NaN on.
  bool has_nan = false;
};

inline constexpr Domain any_number{.description = "real", .has_nan = true};
inline constexpr Domain not_negative{.description = "from 0 up", .low = 0, .has_nan = true};
inline constexpr Domain above_zero{
    .description = "above 0", .low = 0, .has_low = false, .has_nan = true};
inline constexpr Domain probability{"from 0 to 1", 0, 1};
/// An int64 must hold a count, with room for its spread.
inline constexpr Domain countable{"from 0 to 9e18", 0, 9e18};

/// One call of a distribution. It checks the parameters, whose shapes settle that of the draws
/// unless that is given, and makes the plain draws that the distribution is built of.
class Draw {
public:
  Draw(const char* name, random::Generator& generator, const random::Size& size,
       std::optional<DType> dtype = {});

  /// A number is checked at once, and an array by waiting for the device.
  Array parameter(const char* name, const Operand& given, const Domain& domain = any_number);
  /// The same for counts, as int64.
  Array count(const char* name, const Operand& given);

  const Shape& shape() const { return shape_; }
  /// The result in the dtype that was asked for.
  Array finish(const Array& draws) const { return as(draws, dtype_); }

  /// It is in [0, 1).
  Array uniform() { return generator_.random(shape_, working_); }
  /// It is in (0, 1), and symmetric.
  Array open_uniform();
  Array normal() { return generator_.normal(0, 1, shape_, working_); }
  Array exponential() { return generator_.exponential(1, shape_, working_); }
  Array log_gamma(const Array& shape);
  Array chisquare(const Array& freedom) { return 2 * exp(log_gamma(freedom / 2)); }
  Array poisson(const Array& mean);
  /// The same draws as floats, so that the mean has no limit.
  Array real_poisson(const Array& mean);
  Array binomial(const Array& trials, const Array& chance);
  Array hypergeometric(const Array& good, const Array& bad, const Array& drawn);
  Array zipf(const Array& exponent);
  Array von_mises(const Array& concentration);

private:
  Array checked(const char* name, const Operand& given, const Domain& domain, DType dtype);
  Array seeds();

  Caller caller_;
  random::Generator& generator_;
  bool has_size_;
  Shape shape_;
  DType dtype_;
  DType working_;
};

} // namespace claret::ops
