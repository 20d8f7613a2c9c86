// Samplers that reject some of their tries, and so use an unknown amount of randomness. Each item gets
// one word of the Philox stream, which seeds a SplitMix64 stream of its own. T is a real type.

// It is above 0 and below 1.
static T next_uniform(ulong* state) {
  ulong word = *state += 0x9E3779B97F4A7C15UL;
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9UL;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EBUL;
  const int bits = sizeof(T) == 8 ? 52 : 23;
  return ((T)((word ^ (word >> 31)) >> (64 - bits)) + 0.5f) / (T)(1UL << bits);
}

static T next_normal(ulong* state) {
  const T radius = sqrt(-2 * log(next_uniform(state)));
  return radius * cospi(2 * next_uniform(state));
}

// Marsaglia and Tsang's method. It gives the logarithm, since a small shape gives values that underflow.
static T draw_log_gamma(ulong state, T shape) {
  if (shape == 0 || !isfinite(shape)) return log(shape);
  const T boost = shape < 1 ? log(next_uniform(&state)) / shape : 0;
  const T centre = shape + (shape < 1) - (T)1 / 3;
  for (;;) {
    const T normal = next_normal(&state), step = normal / (3 * sqrt(centre));
    if (step <= -1) continue;
    // The first three terms of the logarithm's series cancel, so for a small step they are left out.
    const T rest = fabs(step) < 0.01f
                       ? step * step * step * step * (step * ((T)1 / 5 - step / 6) - 0.25f)
                       : log1p(step) - step * (1 - step * (0.5f - step / 3));
    if (log(next_uniform(&state)) < centre * (3 * rest)) return log(centre) + 3 * log1p(step) + boost;
  }
}

// log((count + change)! / count!) - change * log(count + 1), without the cancellation of large terms.
static T factorial_excess(T count, T change) {
  const T from = count + 1, to = from + change;
  if (fmin(from, to) < 32) return lgamma(to) - lgamma(from) - change * log(from);
  const T stirling = (1 / to - 1 / from) / 12 - (1 / (to * to * to) - 1 / (from * from * from)) / 360;
  return (to - 0.5f) * log1p(change / from) - change + stirling;
}

// The chance of a count k is in proportion to odds^k over the factorials of k and, unless their
// constants are negative, of first - k, second - k and third + k.
typedef struct {
  T odds, first, second, third, mean, variance, mode;
} Counts;

// Stadlober's ratio of uniforms, which serves the Poisson, binomial and hypergeometric distributions.
static long draw_count(ulong state, Counts law) {
  if (!(law.variance > 0)) return (long)law.mean;
  const T mode = law.mode, width = 1.71553f * sqrt(law.variance + 0.5f) + 0.89892f;
  const bool has_first = law.first >= 0, has_others = law.second >= 0;
  const T slope = log(law.odds * ((has_first ? law.first - mode + 1 : 1) / (mode + 1)) *
                      (has_others ? (law.second - mode + 1) / (law.third + mode + 1) : 1));
  for (;;) {
    const T height = next_uniform(&state);
    const T change = floor(law.mean - mode + 0.5f + width * (next_uniform(&state) - 0.5f) / height);
    if (change < -mode || (has_first && change > law.first - mode) || (has_others && change > law.second - mode))
      continue;
    T chance = change * slope - factorial_excess(mode, change);
    if (has_first) chance -= factorial_excess(law.first - mode, -change);
    if (has_others) chance -= factorial_excess(law.second - mode, -change) + factorial_excess(law.third + mode, change);
    if (2 * log(height) <= chance) return (long)mode + (long)change;
  }
}

static long draw_poisson(ulong state, T mean) {
  // A mean that was itself drawn may be too large for its counts to fit. The caller refuses LONG_MAX.
  if (!(mean <= 9.2e18f)) return LONG_MAX;
  const Counts law = {mean, -1, -1, -1, mean, mean, floor(mean)};
  return draw_count(state, law);
}

// The same as a float. Where a count would not fit, no float can tell its law from the normal one.
static T draw_real_poisson(ulong state, T mean) {
  if (!isfinite(mean)) return mean;
  return mean > 9.2e18f ? mean + sqrt(mean) * next_normal(&state) : draw_poisson(state, mean);
}

static long draw_binomial(ulong state, long trials, T chance) {
  const T rare = fmin(chance, 1 - chance), mean = trials * rare;
  const Counts law = {rare / (1 - rare), trials, -1, -1, mean, mean * (1 - rare), floor(mean + rare)};
  const long count = draw_count(state, law);
  return chance > 0.5f ? trials - count : count;
}

// It draws how many of the rarer kind are in the sample or in the rest, whichever is smaller.
static long draw_hypergeometric(ulong state, long good, long bad, long sample) {
  const long total = good + bad, rare = min(good, bad), taken = min(sample, total - sample);
  if (total == 0) return 0;
  const T share = (T)rare / total, mean = taken * share;
  const Counts law = {1, rare, taken, total - rare - taken, mean,
                      mean * (1 - share) * (total - taken) / max(total - 1, 1L),
                      floor((T)(taken + 1) * (rare + 1) / (total + 2))};
  long count = draw_count(state, law);
  if (good > bad) count = taken - count;
  return taken < sample ? good - count : count;
}

// Rejection from the floor of a Pareto variable, which is cut off where an int64 ends.
static long draw_zipf(ulong state, T exponent) {
  const T rate = exponent - 1, reach = -expm1(-43.6f * rate);
  for (;;) {
    const T count = floor(exp(-log1p(-reach * next_uniform(&state)) / rate));
    if (next_uniform(&state) * count * -expm1(-rate * log1p(1 / count)) <= -expm1(-rate * log((T)2)))
      return (long)count;
  }
}

// Rejection from a wrapped Cauchy distribution, in terms of the tangent of half the angle. These
// keep their precision for any concentration.
static T draw_von_mises(ulong state, T concentration) {
  // A peak so narrow that the terms below would overflow is a normal one.
  if (!isfinite(2 * concentration)) return next_normal(&state) / sqrt(concentration);
  const T root = hypot((T)1, 2 * concentration);
  const T base = 0.5f + 0.5f / (root + 2 * concentration);
  const T scale = sqrt(base / (base + 2 * concentration));
  for (;;) {
    const T tangent = scale * tanpi(next_uniform(&state) - 0.5f);
    const T level = base + 2 * concentration * (tangent * tangent / (1 + tangent * tangent));
    if (next_uniform(&state) <= level * exp(1 - level)) return 2 * atan(tangent);
  }
}
