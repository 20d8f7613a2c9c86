// Samplers that reject some of their tries, and so use an unknown amount of randomness. Each item gets
// one word of the Philox stream, which seeds a SplitMix64 stream of its own. They go lane by lane.
//
// A seed's stream must stay as it is, so the constants that are cast to float have to remain so.

// It is above 0 and below 1.
//@ real scalar
T next_uniform_T(ulong* state) {
  ulong word = *state += 0x9E3779B97F4A7C15UL;
  word = (word ^ (word >> 30)) * 0xBF58476D1CE4E5B9UL;
  word = (word ^ (word >> 27)) * 0x94D049BB133111EBUL;
  const int bits = BITS == 64 ? 52 : 23;
  return ((T)((word ^ (word >> 31)) >> (64 - bits)) + 0.5) / (T)(1UL << bits);
}

//@ real scalar
T next_normal_T(ulong* state) {
  const T radius = sqrt(-2 * log(next_uniform_T(state)));
  return radius * cospi(2 * next_uniform_T(state));
}

// Marsaglia and Tsang's method. It gives the logarithm, since a small shape gives values that underflow.
// The first three terms of the logarithm's series cancel, so for a small step they are left out.
//@ real scalar
__attribute__((noinline)) T draw_log_gamma_T(ulong state, T shape) {
  if (shape == 0 || !isfinite(shape)) return log(shape);
  const T boost = shape < 1 ? log(next_uniform_T(&state)) / shape : 0;
  const T centre = shape + (shape < 1) - (T)1 / 3;
  for (;;) {
    const T normal = next_normal_T(&state), step = normal / (3 * sqrt(centre));
    if (step <= -1) continue;
    const T rest = fabs(step) < (float)0.01
                       ? step * step * step * step * (step * ((T)1 / 5 - step / 6) - 0.25)
                       : log1p(step) - step * (1 - step * (0.5 - step / 3));
    if (log(next_uniform_T(&state)) < centre * (3 * rest)) return log(centre) + 3 * log1p(step) + boost;
  }
}

// log((count + change)! / count!) - change * log(count + 1), without the cancellation of large terms.
//@ real scalar
__attribute__((noinline)) T factorial_excess_T(T count, T change) {
  const T from = count + 1, to = from + change;
  if (fmin(from, to) < 32) return lgamma(to) - lgamma(from) - change * log(from);
  const T stirling = (1 / to - 1 / from) / 12 - (1 / (to * to * to) - 1 / (from * from * from)) / 360;
  return (to - 0.5) * log1p(change / from) - change + stirling;
}

// Stadlober's ratio of uniforms, which serves the Poisson, binomial and hypergeometric distributions.
// The chance of a count k is in proportion to odds^k over the factorials of k and, unless their
// constants are negative, of first - k, second - k and third + k.
//@ real scalar
__attribute__((noinline)) long draw_count_T(ulong state, T odds, T first, T second, T third, T mean, T variance, T mode) {
  if (!(variance > 0)) return (long)mean;
  const T width = (float)1.71553 * sqrt(variance + 0.5) + (float)0.89892;
  const bool has_first = first >= 0, has_others = second >= 0;
  const T slope = log(odds * ((has_first ? first - mode + 1 : 1) / (mode + 1)) *
                      (has_others ? (second - mode + 1) / (third + mode + 1) : 1));
  for (;;) {
    const T height = next_uniform_T(&state);
    const T change = floor(mean - mode + 0.5 + width * (next_uniform_T(&state) - 0.5) / height);
    if (change < -mode || (has_first && change > first - mode) || (has_others && change > second - mode)) continue;
    T chance = change * slope - factorial_excess_T(mode, change);
    if (has_first) chance -= factorial_excess_T(first - mode, -change);
    if (has_others) chance -= factorial_excess_T(second - mode, -change) + factorial_excess_T(third + mode, change);
    if (2 * log(height) <= chance) return (long)mode + (long)change;
  }
}

// A mean that was itself drawn may be too large for its counts to fit. The caller refuses LONG_MAX.
//@ real scalar
long draw_poisson_T(ulong state, T mean) {
  return mean <= (float)9.2e18 ? draw_count_T(state, mean, -1, -1, -1, mean, mean, floor(mean)) : LONG_MAX;
}

// The same as a float. Where a count would not fit, no float can tell its law from the normal one.
//@ real scalar
__attribute__((noinline)) T draw_real_poisson_T(ulong state, T mean) {
  if (!isfinite(mean)) return mean;
  return mean > (float)9.2e18 ? mean + sqrt(mean) * next_normal_T(&state) : draw_poisson_T(state, mean);
}

//@ real scalar
__attribute__((noinline)) long draw_binomial_T(ulong state, long trials, T chance) {
  const T rare = fmin(chance, 1 - chance), mean = trials * rare;
  const long count = draw_count_T(state, rare / (1 - rare), trials, -1, -1, mean, mean * (1 - rare), floor(mean + rare));
  return chance > 0.5 ? trials - count : count;
}

// It draws how many of the rarer kind are in the sample or in the rest, whichever is smaller.
//@ real scalar
__attribute__((noinline)) long draw_hypergeometric_T(ulong state, long good, long bad, long sample) {
  const long total = good + bad, rare = min(good, bad), taken = min(sample, total - sample);
  if (total == 0) return 0;
  const T share = (T)rare / total, mean = taken * share;
  long count = draw_count_T(state, 1, rare, taken, total - rare - taken, mean,
                            mean * (1 - share) * (total - taken) / max(total - 1, 1L),
                            floor((T)(taken + 1) * (rare + 1) / (total + 2)));
  if (good > bad) count = taken - count;
  return taken < sample ? good - count : count;
}

// Rejection from the floor of a Pareto variable, which is cut off where an int64 ends.
//@ real scalar
__attribute__((noinline)) long draw_zipf_T(ulong state, T exponent) {
  const T rate = exponent - 1, reach = -expm1(-(float)43.6 * rate);
  for (;;) {
    const T count = floor(exp(-log1p(-reach * next_uniform_T(&state)) / rate));
    if (next_uniform_T(&state) * count * -expm1(-rate * log1p(1 / count)) <= -expm1(-rate * log((T)2)))
      return (long)count;
  }
}

// Rejection from a wrapped Cauchy distribution, in terms of the tangent of half the angle. These
// keep their precision for any concentration. A peak so narrow that they would overflow is a normal one.
//@ real scalar
__attribute__((noinline)) T draw_von_mises_T(ulong state, T concentration) {
  if (!isfinite(2 * concentration)) return next_normal_T(&state) / sqrt(concentration);
  const T root = hypot((T)1, 2 * concentration);
  const T base = 0.5 + 0.5 / (root + 2 * concentration);
  const T scale = sqrt(base / (base + 2 * concentration));
  for (;;) {
    const T tangent = scale * tanpi(next_uniform_T(&state) - 0.5);
    const T level = base + 2 * concentration * (tangent * tangent / (1 + tangent * tangent));
    if (next_uniform_T(&state) <= level * exp(1 - level)) return 2 * atan(tangent);
  }
}
