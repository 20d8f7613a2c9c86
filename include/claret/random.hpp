// Random numbers that are computed inside the kernels that use them.
#pragma once

#include <claret/array.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace claret::random {

/// The shape of the draws. Without one, it is the shape that the parameters broadcast to.
using Size = std::optional<Shape>;

/// A seeded stream of Philox4x32-10 numbers, the same on every device. Each draw takes the next
/// part of the stream. A Generator is for one thread at a time.
class CLARET_API Generator {
public:
  explicit Generator(std::uint64_t seed, const Queue& queue = default_queue());
  /// A copy goes on from the same position, on its own.
  Generator(const Generator& other);
  Generator& operator=(const Generator& other);
  ~Generator() = default;

  /// The raw stream, as uint32.
  Array bits(const Shape& shape);
  /// Uniform in [0, 1), as float16, float32 or float64; by default the queue's default_float().
  Array random(const Shape& shape, std::optional<DType> dtype = {});
  /// Uniform in [low, high).
  Array uniform(double low, double high, const Shape& shape, std::optional<DType> dtype = {});
  /// Normal, with this mean and standard deviation.
  Array normal(double mean, double deviation, const Shape& shape, std::optional<DType> dtype = {});
  /// Exponential, with this mean.
  Array exponential(double scale, const Shape& shape, std::optional<DType> dtype = {});
  /// Uniform integers from `low` up to `high`, which is left out unless `endpoint` is true.
  Array integers(Scalar low, Scalar high, const Shape& shape, DType dtype = int64,
                 bool endpoint = false);

  // NumPy's distributions, under its names. A parameter is a number or an array. One that is out of
  // range is refused, and for an array that check waits for the device.

  /// Uniform in [low, high).
  Array uniform(const Operand& low, const Operand& high, const Size& size = {},
                std::optional<DType> dtype = {});
  /// Normal, with this mean and standard deviation.
  Array normal(const Operand& loc, const Operand& scale, const Size& size = {},
               std::optional<DType> dtype = {});
  /// Exponential, with this mean.
  Array exponential(const Operand& scale, const Size& size = {}, std::optional<DType> dtype = {});
  /// The share of the first of two gamma variables in their sum.
  Array beta(const Operand& a, const Operand& b, const Size& size = {},
             std::optional<DType> dtype = {});
  /// The sum of the squares of df standard normal variables.
  Array chisquare(const Operand& df, const Size& size = {}, std::optional<DType> dtype = {});
  /// The same for normal variables whose squared means add up to nonc.
  Array noncentral_chisquare(const Operand& df, const Operand& nonc, const Size& size = {},
                             std::optional<DType> dtype = {});
  /// The ratio of two chi-square variables, each over its degrees of freedom.
  Array f(const Operand& dfnum, const Operand& dfden, const Size& size = {},
          std::optional<DType> dtype = {});
  /// The same with a noncentral numerator.
  Array noncentral_f(const Operand& dfnum, const Operand& dfden, const Operand& nonc,
                     const Size& size = {}, std::optional<DType> dtype = {});
  /// Gamma, whose mean is shape * scale.
  Array gamma(const Operand& shape, const Operand& scale, const Size& size = {},
              std::optional<DType> dtype = {});
  /// The distribution of the largest of many light-tailed variables.
  Array gumbel(const Operand& loc, const Operand& scale, const Size& size = {},
               std::optional<DType> dtype = {});
  /// Exponential on both sides of loc.
  Array laplace(const Operand& loc, const Operand& scale, const Size& size = {},
                std::optional<DType> dtype = {});
  /// The distribution whose cumulative function is the logistic curve.
  Array logistic(const Operand& loc, const Operand& scale, const Size& size = {},
                 std::optional<DType> dtype = {});
  /// The exponential of a normal variable with this mean and standard deviation.
  Array lognormal(const Operand& mean, const Operand& sigma, const Size& size = {},
                  std::optional<DType> dtype = {});
  /// Lomax's form of the Pareto distribution, which starts at 0.
  Array pareto(const Operand& a, const Size& size = {}, std::optional<DType> dtype = {});
  /// From 0 to 1, with a density in proportion to x ** (a - 1).
  Array power(const Operand& a, const Size& size = {}, std::optional<DType> dtype = {});
  /// The length of a vector of two normal variables.
  Array rayleigh(const Operand& scale, const Size& size = {}, std::optional<DType> dtype = {});
  /// The ratio of two standard normal variables.
  Array standard_cauchy(const Size& size = {}, std::optional<DType> dtype = {});
  /// Student's t with df degrees of freedom.
  Array standard_t(const Operand& df, const Size& size = {}, std::optional<DType> dtype = {});
  /// From left to right, with a density that peaks at mode.
  Array triangular(const Operand& left, const Operand& mode, const Operand& right,
                   const Size& size = {}, std::optional<DType> dtype = {});
  /// Angles from -pi to pi, which gather at mu with the concentration kappa.
  Array vonmises(const Operand& mu, const Operand& kappa, const Size& size = {},
                 std::optional<DType> dtype = {});
  /// The inverse Gaussian distribution.
  Array wald(const Operand& mean, const Operand& scale, const Size& size = {},
             std::optional<DType> dtype = {});
  /// An exponential variable to the power 1 / a.
  Array weibull(const Operand& a, const Size& size = {}, std::optional<DType> dtype = {});

  // These give int64.

  /// The successes in n trials, each with the chance p.
  Array binomial(const Operand& n, const Operand& p, const Size& size = {});
  /// The failures before the n-th success.
  Array negative_binomial(const Operand& n, const Operand& p, const Size& size = {});
  /// The events in an interval where lam are expected.
  Array poisson(const Operand& lam, const Size& size = {});
  /// The trials up to and with the first success.
  Array geometric(const Operand& p, const Size& size = {});
  /// The good items in a sample that is drawn without replacement.
  Array hypergeometric(const Operand& ngood, const Operand& nbad, const Operand& nsample,
                       const Size& size = {});
  /// Counts k from 1 up, with chances in proportion to p ** k / k.
  Array logseries(const Operand& p, const Size& size = {});
  /// Counts k from 1 up, with chances in proportion to k ** -a.
  Array zipf(const Operand& a, const Size& size = {});
  /// Uniform integers between arrays of limits.
  Array integers(const Array& low, const Array& high, const Size& size = {}, DType dtype = int64,
                 bool endpoint = false);

  // These give vectors, along a last axis after those of the size.

  /// Shares that add up to 1, with means in proportion to alpha.
  Array dirichlet(const Array& alpha, const Size& size = {});
  /// How many of n trials fall to each kind. The last kind has the chance that the others leave.
  Array multinomial(const Operand& n, const Array& pvals, const Size& size = {});
  /// How many of each colour are in a sample that is drawn without replacement.
  Array multivariate_hypergeometric(const Array& colors, Int nsample, const Size& size = {});
  /// Normal vectors whose covariance is factor @ factor.T. linalg::cholesky() gives such a factor.
  Array multivariate_normal(const Array& mean, const Array& factor, const Size& size = {});

  /// The numbers below `count` in a random order.
  Array permutation(Int count);
  /// A copy with an axis in a random order.
  Array permutation(const Array& a, Int axis = 0);
  /// A copy in which each line along an axis, or the flattened array, has an order of its own.
  Array permuted(const Array& a, OptionalInt axis = {});
  /// Picks along the first axis, with equal chances or by `weights`, which need not add up to 1.
  Array choice(const Array& a, const Shape& shape, bool replace = true,
               const std::optional<Array>& weights = {});

  /// The same for the numbers below `population`, which are never stored.
  Array choice(Int population, const Shape& shape, bool replace = true,
               const std::optional<Array>& weights = {});

  /// Generators with seeds that are drawn from this one. It waits.
  std::vector<Generator> spawn(Int count);

  const Queue& queue() const { return queue_; }
  std::uint64_t seed() const;
  /// The Philox counter of the next draw. With the seed, it is all that a checkpoint needs.
  std::uint64_t position() const;
  void seek(std::uint64_t position);

private:
  /// The next uint32 or uint64 words of the stream.
  Array words(const Shape& shape, DType word);
  /// `wanted` different numbers below `count`, in a random order.
  Array sample(std::int64_t count, std::int64_t wanted);
  /// Throws unless draws of this dtype can be made.
  DType float_type(std::optional<DType> dtype) const;

  Queue queue_;
  std::shared_ptr<detail::RandomStream> stream_;
};

} // namespace claret::random
