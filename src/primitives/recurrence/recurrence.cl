// y[i] = x[i] - a[0] y[i - 1] - ... - a[ORDER - 1] y[i - ORDER] along each line, in parallel along it too.
//
// A line is cut into chunks, and a state is the last ORDER results. Each chunk first finds the state
// that it would end in from rest. One matrix says what a chunk does to the state that it starts from, so
// the true states follow from those by a recurrence of their own, which is solved in the same way with
// RADIX states to a chunk. Last, each chunk runs again from its true state.
//
// For a narrow filter, the matrix and the states from rest have huge items that cancel. So all but the
// last run has twice the precision, and the results are about as accurate as a sequential filter's.

#pragma OPENCL FP_CONTRACT OFF

#define FOR_ORDER(k) UNROLLED for (uint k = 0; k < ORDER; ++k)

typedef struct {
  Item high, low;
} Wide;

static Wide widened(Item item) {
  const Wide wide = {item, ZERO};
  return wide;
}

// Knuth's sum, whose rounding error is found exactly.
static Wide wide_sum(Wide a, Wide b) {
  const Item sum = a.high + b.high, part = sum - a.high;
  const Wide wide = {sum, (a.high - (sum - part)) + (b.high - part) + (a.low + b.low)};
  return wide;
}

// After some sums, this moves what it can of the low part into the high one.
static Wide settled(Wide a) {
  const Item sum = a.high + a.low;
  const Wide wide = {sum, a.low - (sum - a.high)};
  return is_finite(a.high) ? wide : widened(a.high);
}

static Wide wide_scaled(T high, T low, Wide b) {
  const Item product = high * b.high;
  const Wide wide = {product, fma((Item)high, b.high, -product) + (high * b.low + low * b.high)};
  return wide;
}

// A state of zero stays zero, even if an unstable filter has made the matrix overflow.
static Wide plus_product(Wide sum, Wide a, Wide b) {
  if (is_zero(b.high)) return sum;
  sum = wide_sum(sum, wide_scaled(REAL(a.high), REAL(a.low), b));
#if COMPLEX
  const Wide turned = {(Item)(-b.high.y, b.high.x), (Item)(-b.low.y, b.low.x)};
  sum = wide_sum(sum, wide_scaled(a.high.y, a.low.y, turned));
#endif
  return sum;
}

#if ORDER == 0

// For orders too high for a state in registers, each line runs in order. A launch takes it from
// `begin` to `end`.
kernel void recur_in_turn(global const Item* x, global const Item* a, global Item* y, X lines, X length, X order,
                          X begin, X end) {
  FOR_TASKS(line, lines) {
    for (X i = begin, at = line * length + begin; i < end; ++i, ++at) {
      Item rest = x[at];
      for (X k = min(i, order); k > 0; --k) rest -= times(a[k - 1], y[at - k]);
      y[at] = rest;
    }
  }
}

#else

// A task takes ABREAST chunks side by side, since each result must wait for the one before it. Past the
// last chunk, and past the last item of a chunk, that one repeats, which is harmless since y is never x.
#define FOR_ABREAST(n) _Pragma("unroll") for (uint n = 0; n < ABREAST; ++n)
#define FIND_CHUNKS(task)                                                                         \
  X numbers[ABREAST], firsts[ABREAST], lasts[ABREAST], steps = 0;                                 \
  FOR_ABREAST(n) {                                                                                \
    numbers[n] = min((task) * ABREAST + n, lines * chunks - 1);                                   \
    const X line = numbers[n] / chunks, begin = (numbers[n] - line * chunks) * CHUNK;             \
    firsts[n] = line * length + begin;                                                            \
    lasts[n] = firsts[n] + min((X)CHUNK, length - begin) - 1;                                     \
    steps = max(steps, lasts[n] + 1 - firsts[n]);                                                 \
  }

#define SHIFT_IN(state, next)                                                                     \
  FOR_ORDER(k) state[ORDER - 1 - k] = k + 1 < ORDER ? state[(2 * ORDER - 2 - k) % ORDER] : (next)

// The next result, in twice the precision. The newest item of the state is needed last.
static Wide wide_step(Item input, const Item* negated, const Wide* state) {
  Wide next = widened(input);
  FOR_ORDER(k) next = plus_product(next, widened(negated[ORDER - 1 - k]), state[ORDER - 1 - k]);
  return settled(next);
}

// Leaves the state that each chunk ends in if it starts from rest. That of a line's last is never used.
kernel void run_from_rest(global const Item* x, global const Item* a, global Wide* states, X lines, X length,
                          X chunks) {
  Item negated[ORDER];
  FOR_ORDER(k) negated[k] = -a[k];
  FOR_TASKS(task, (lines * chunks + ABREAST - 1) / ABREAST) {
    FIND_CHUNKS(task)
    Wide state[ABREAST][ORDER];
    FOR_ABREAST(n) FOR_ORDER(k) state[n][k] = widened(ZERO);
    for (X step = 0; step < steps; ++step) {
      FOR_ABREAST(n) {
        const Wide next = wide_step(x[min(firsts[n] + step, lasts[n])], negated, state[n]);
        SHIFT_IN(state[n], next);
      }
    }
    FOR_ABREAST(n) FOR_ORDER(k) states[numbers[n] * ORDER + k] = state[n][k];
  }
}

// Runs each chunk from its true state. `states` is null if a line is one chunk.
kernel void recur(global const Item* x, global const Item* a, global Item* y, global const Wide* states, X lines,
                  X length, X chunks) {
  Item factors[ORDER];
  FOR_ORDER(k) factors[k] = a[k];
  FOR_TASKS(task, (lines * chunks + ABREAST - 1) / ABREAST) {
    FIND_CHUNKS(task)
    Item state[ABREAST][ORDER];
    FOR_ABREAST(n) FOR_ORDER(k) state[n][k] = states ? states[numbers[n] * ORDER + k].high : ZERO;
    for (X step = 0; step < steps; ++step) {
      FOR_ABREAST(n) {
        const X at = firsts[n] + step;
        Item rest = x[min(at, lasts[n])];
        FOR_ORDER(k) rest -= times(factors[ORDER - 1 - k], state[n][ORDER - 1 - k]);
        SHIFT_IN(state[n], rest);
        if (at <= lasts[n]) y[at] = rest;
      }
    }
  }
}

// A matrix is stored column by column. Column j is the state that a chunk makes of unit state j.
kernel void make_matrix(global const Item* a, global Wide* matrix) {
  Item negated[ORDER];
  FOR_ORDER(k) negated[k] = -a[k];
  FOR_TASKS(j, (X)ORDER) {
    Wide state[ORDER];
    FOR_ORDER(k) state[k] = widened(k == j ? ONE : ZERO);
    for (uint step = 0; step < CHUNK; ++step) {
      const Wide next = wide_step(ZERO, negated, state);
      SHIFT_IN(state, next);
    }
    FOR_ORDER(k) matrix[j * ORDER + k] = state[k];
  }
}

// state = matrix @ state + added, where `added` may be null.
static void advance(Wide* state, global const Wide* matrix, global const Wide* added) {
  Wide next[ORDER];
  for (uint k = 0; k < ORDER; ++k) {
    next[k] = added ? added[k] : widened(ZERO);
    for (uint j = 0; j < ORDER; ++j) next[k] = plus_product(next[k], matrix[j * ORDER + k], state[j]);
  }
  for (uint k = 0; k < ORDER; ++k) state[k] = settled(next[k]);
}

// Joins RADIX chunks into one of the next level. The last ORDER tasks make that level's matrix.
kernel void join_states(global const Wide* states, global const Wide* matrix, global Wide* joint_states,
                        global Wide* joint_matrix, X lines, X chunks, X joints) {
  FOR_TASKS(task, lines * joints + ORDER) {
    const X line = task / joints, first = (task - line * joints) * RADIX, column = task - lines * joints;
    const bool is_column = task >= lines * joints;
    Wide state[ORDER];
    for (uint k = 0; k < ORDER; ++k) state[k] = widened(is_column && k == column ? ONE : ZERO);
    for (X chunk = first; chunk < first + RADIX && (is_column || chunk < chunks); ++chunk)
      advance(state, matrix, is_column ? 0 : states + (line * chunks + chunk) * ORDER);
    global Wide* const target = is_column ? joint_matrix + column * ORDER : joint_states + task * ORDER;
    for (uint k = 0; k < ORDER; ++k) target[k] = state[k];
  }
}

// Replaces the state that each chunk ends in from rest by the one that it truly starts from. The next
// level's starts are null at the top.
kernel void start_states(global Wide* states, global const Wide* matrix, global const Wide* joint_starts,
                         X lines, X chunks, X joints) {
  FOR_TASKS(task, lines * joints) {
    const X line = task / joints, first = (task - line * joints) * RADIX;
    Wide state[ORDER], start[ORDER];
    for (uint k = 0; k < ORDER; ++k) state[k] = joint_starts ? joint_starts[task * ORDER + k] : widened(ZERO);
    for (X chunk = first; chunk < min(first + RADIX, chunks); ++chunk) {
      global Wide* const own = states + (line * chunks + chunk) * ORDER;
      for (uint k = 0; k < ORDER; ++k) start[k] = state[k];
      advance(state, matrix, own);
      for (uint k = 0; k < ORDER; ++k) own[k] = start[k];
    }
  }
}

#endif
