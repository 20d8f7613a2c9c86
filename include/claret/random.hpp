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

/// A seeded stream of random numbers. Each draw takes the next part of the stream. Use a Generator
/// from one thread at a time.
/// It waits for the device only in spawn(), and to check a parameter that is an array, or a count
/// that may not fit int64.
/// Unlike NumPy, it draws from Philox4x32-10, so a seed gives other numbers than NumPy's. They are
/// the same on every device.
class CLARET_API Generator {
public:
  /// Starts the stream of this seed. The draws are arrays on `queue`.
  explicit Generator(std::uint64_t seed, const Queue& queue = default_queue());
  /// Makes a copy, which goes on from the same position independently.
  Generator(const Generator& other);
  Generator& operator=(const Generator& other);
  ~Generator() = default;

  /// Draws the raw words of the stream, as uint32.
  Array bits(const Shape& shape);
  /// Draws uniform floats in [0, 1), as float16, float32 or float64. By default they have the
  /// queue's default_float().
  Array random(const Shape& shape, std::optional<DType> dtype = {});
  /// Draws uniform floats in [low, high).
  Array uniform(double low, double high, const Shape& shape, std::optional<DType> dtype = {});
  /// Draws from the normal distribution with this mean and standard deviation.
  Array normal(double mean, double deviation, const Shape& shape, std::optional<DType> dtype = {});
  /// Draws from the exponential distribution with this mean.
  Array exponential(double scale, const Shape& shape, std::optional<DType> dtype = {});
  /// Draws uniform integers from `low` up to `high`, which is left out unless `endpoint` is true.
  Array integers(Scalar low, Scalar high, const Shape& shape, DType dtype = int64,
                 bool endpoint = false);

  // NumPy's distributions, under its names. A parameter is a number or an array. One that is out of
  // range is refused, and for an array that check waits for the device.

  /// Draws uniform floats in [low, high).
  Array uniform(const Operand& low, const Operand& high, const Size& size = {},
                std::optional<DType> dtype = {});
  /// Draws from the normal distribution with this mean and standard deviation.
  Array normal(const Operand& loc, const Operand& scale, const Size& size = {},
               std::optional<DType> dtype = {});
  /// Draws from the exponential distribution with this mean.
  Array exponential(const Operand& scale, const Size& size = {}, std::optional<DType> dtype = {});
  /// Draws from the beta distribution: the share of the first of two gamma variables in their sum.
  Array beta(const Operand& a, const Operand& b, const Size& size = {},
             std::optional<DType> dtype = {});
  /// Draws from the chi-square distribution: the sum of the squares of df standard normal
  /// variables.
  Array chisquare(const Operand& df, const Size& size = {}, std::optional<DType> dtype = {});
  /// Draws the sum of the squares of df normal variables whose squared means add up to nonc.
  Array noncentral_chisquare(const Operand& df, const Operand& nonc, const Size& size = {},
                             std::optional<DType> dtype = {});
  /// Draws from the F distribution: the ratio of two chi-square variables, each over its degrees of
  /// freedom.
  Array f(const Operand& dfnum, const Operand& dfden, const Size& size = {},
          std::optional<DType> dtype = {});
  /// Draws from the F distribution with a noncentral numerator.
  Array noncentral_f(const Operand& dfnum, const Operand& dfden, const Operand& nonc,
                     const Size& size = {}, std::optional<DType> dtype = {});
  /// Draws from the gamma distribution, whose mean is shape * scale.
  Array gamma(const Operand& shape, const Operand& scale, const Size& size = {},
              std::optional<DType> dtype = {});
  /// Draws from Gumbel's distribution, that of the largest of many light-tailed variables.
  Array gumbel(const Operand& loc, const Operand& scale, const Size& size = {},
               std::optional<DType> dtype = {});
  /// Draws from Laplace's distribution, which is exponential on both sides of loc.
  Array laplace(const Operand& loc, const Operand& scale, const Size& size = {},
                std::optional<DType> dtype = {});
  /// Draws from the distribution whose cumulative function is the logistic curve.
  Array logistic(const Operand& loc, const Operand& scale, const Size& size = {},
                 std::optional<DType> dtype = {});
  /// Draws the exponential of a normal variable with this mean and standard deviation.
  Array lognormal(const Operand& mean, const Operand& sigma, const Size& size = {},
                  std::optional<DType> dtype = {});
  /// Draws from Lomax's form of the Pareto distribution, which starts at 0.
  Array pareto(const Operand& a, const Size& size = {}, std::optional<DType> dtype = {});
  /// Draws numbers from 0 to 1, with a density in proportion to x ** (a - 1).
  Array power(const Operand& a, const Size& size = {}, std::optional<DType> dtype = {});
  /// Draws from Rayleigh's distribution: the length of a vector of two normal variables.
  Array rayleigh(const Operand& scale, const Size& size = {}, std::optional<DType> dtype = {});
  /// Draws from Cauchy's distribution: the ratio of two standard normal variables.
  Array standard_cauchy(const Size& size = {}, std::optional<DType> dtype = {});
  /// Draws from Student's t distribution with df degrees of freedom.
  Array standard_t(const Operand& df, const Size& size = {}, std::optional<DType> dtype = {});
  /// Draws numbers from left to right, with a density that peaks at mode.
  Array triangular(const Operand& left, const Operand& mode, const Operand& right,
                   const Size& size = {}, std::optional<DType> dtype = {});
  /// Draws angles from -pi to pi, which gather at mu with the concentration kappa.
  Array vonmises(const Operand& mu, const Operand& kappa, const Size& size = {},
                 std::optional<DType> dtype = {});
  /// Draws from the inverse Gaussian distribution.
  Array wald(const Operand& mean, const Operand& scale, const Size& size = {},
             std::optional<DType> dtype = {});
  /// Draws from Weibull's distribution: an exponential variable to the power 1 / a.
  Array weibull(const Operand& a, const Size& size = {}, std::optional<DType> dtype = {});

  // The next distributions give int64. A count that does not fit it is an error.

  /// Draws the number of successes in n trials, each with the chance p.
  Array binomial(const Operand& n, const Operand& p, const Size& size = {});
  /// Draws the number of failures before the n-th success.
  Array negative_binomial(const Operand& n, const Operand& p, const Size& size = {});
  /// Draws the number of events in an interval where lam are expected.
  Array poisson(const Operand& lam, const Size& size = {});
  /// Draws the number of trials up to and including the first success.
  Array geometric(const Operand& p, const Size& size = {});
  /// Draws the number of good items in a sample that is drawn without replacement.
  Array hypergeometric(const Operand& ngood, const Operand& nbad, const Operand& nsample,
                       const Size& size = {});
  /// Draws integers k from 1 up, with chances in proportion to p ** k / k.
  Array logseries(const Operand& p, const Size& size = {});
  /// Draws integers k from 1 up, with chances in proportion to k ** -a.
  Array zipf(const Operand& a, const Size& size = {});
  /// Draws uniform integers between arrays of limits.
  Array integers(const Array& low, const Array& high, const Size& size = {}, DType dtype = int64,
                 bool endpoint = false);

  // The next distributions give vectors, along a last axis after those of the size.

  /// Draws shares that add up to 1, with means in proportion to alpha.
  Array dirichlet(const Array& alpha, const Size& size = {});
  /// Draws how many of n trials fall to each kind. The last kind has the chance that the others
  /// leave.
  Array multinomial(const Operand& n, const Array& pvals, const Size& size = {});
  /// Draws how many items of each colour are in a sample that is drawn without replacement.
  Array multivariate_hypergeometric(const Array& colors, Int nsample, const Size& size = {});
  /// Draws normal vectors whose covariance is factor @ factor.T. linalg::cholesky() gives such a
  /// factor.
  Array multivariate_normal(const Array& mean, const Array& factor, const Size& size = {});

  // Permutations, samples, and the state of the stream.

  /// Returns the numbers below `count` in a random order.
  /// It runs as separate kernels.
  Array permutation(Int count);
  /// Returns a copy with the slices along an axis in a random order.
  Array permutation(const Array& a, Int axis = 0);
  /// Returns a copy in which each line along an axis, or the flattened array, has an order of its
  /// own.
  /// It runs as separate kernels.
  Array permuted(const Array& a, OptionalInt axis = {});
  /// Picks slices along the first axis at random, with equal chances or by `weights`.
  /// Unlike NumPy, it takes weights that do not add up to 1, and scales them.
  Array choice(const Array& a, const Shape& shape, bool replace = true,
               const std::optional<Array>& weights = {});

  /// Picks from the numbers below `population`, which are never stored.
  Array choice(Int population, const Shape& shape, bool replace = true,
               const std::optional<Array>& weights = {});

  /// Returns new generators, whose seeds are drawn from this one.
  /// It waits for the device.
  std::vector<Generator> spawn(Int count);

  /// Returns the queue that the draws are made on.
  const Queue& queue() const { return queue_; }
  /// Returns the seed of the stream.
  std::uint64_t seed() const;
  /// Returns the Philox counter of the next draw. With the seed, it is all that a checkpoint needs.
  std::uint64_t position() const;
  /// Moves to a position() of the stream.
  void seek(std::uint64_t position);

private:
  /// Returns the next uint32 or uint64 words of the stream.
  Array words(const Shape& shape, DType word);
  /// `wanted` different numbers below `count`, in a random order.
  Array sample(std::int64_t count, std::int64_t wanted);
  /// Throws unless draws of this dtype can be made.
  DType float_type(std::optional<DType> dtype) const;

  Queue queue_;
  std::shared_ptr<detail::RandomStream> stream_;
};

} // namespace claret::random
