// Fourier transforms for a CPU, by Stockham's method, which needs no reordering at the end.
//
// A task transforms eight lines side by side, one in each pair of a vector's lanes. It copies them
// into a scratch area that fits in the cache, and makes all its steps there. Lengths and strides are
// arguments, so one build serves every shape.

#pragma OPENCL FP_CONTRACT ON

#define PASTED(type, lanes) type##lanes
#define VECTOR(type, lanes) PASTED(type, lanes)
#define FOR_LANES(lane) for (uint lane = 0; lane < LANES; ++lane)

// Eight complex numbers, each with its real part first.
typedef VECTOR(S, 16) Lanes;

// Where those numbers lie in memory. Lanes that have no work repeat the last lane that has some.
typedef struct {
  X at[LANES];
  bool are_adjacent;
} Places;

static Lanes gather(global const M* items, const Places* places) {
  if (places->are_adjacent) return vload16(0, (global const S*)(items + places->at[0]));
#define ITEM(lane) vload2(places->at[lane], (global const S*)items)
  return (Lanes)(ITEM(0), ITEM(1), ITEM(2), ITEM(3), ITEM(4), ITEM(5), ITEM(6), ITEM(7));
}

static void scatter(global M* items, const Places* places, Lanes v) {
  typedef struct __attribute__((packed)) { Lanes value; } Unaligned;
  const X* at = places->at;
  if (places->are_adjacent) {
    ((global Unaligned*)(items + at[0]))->value = v;
  } else {
    items[at[0]] = v.s01, items[at[1]] = v.s23, items[at[2]] = v.s45, items[at[3]] = v.s67;
    items[at[4]] = v.s89, items[at[5]] = v.sab, items[at[6]] = v.scd, items[at[7]] = v.sef;
  }
}

static Lanes repeated(M z) { return z.xyxyxyxyxyxyxyxy; }

static Lanes conjugate(Lanes v) { return v * repeated((M)(1.0, -1.0)); }

// The `sense` of a transform is the sign of its exponents. This multiplies by i times that sign.
static Lanes quarter_turn(Lanes v, S sense) { return v.s1032547698badcfe * repeated((M)(-sense, sense)); }

// Multiplies by roots of unity, or in a forward transform by their conjugates.
static Lanes turned(Lanes v, Lanes roots, S sense) {
  return v * roots.s0022446688aaccee + quarter_turn(v, sense) * roots.s1133557799bbddff;
}

// exp(2 pi i k / n) for k < n. Whole quarter turns are taken off in integers, which is exact.
static M root_of_unity(X k, X n) {
  const int quarters = (int)(4.0 * k / n + 0.5);
  const S angle = (S)(4 * (long)k - quarters * (long)n) / n * 1.5707963267948966;
  // Within an eighth of a turn, these terms of the two Taylor series reach the last bit.
  M z = 1.0;
#pragma unroll
  for (int j = sizeof(S) == 8 ? 16 : 10; j > 0; j -= 2)
    z = 1.0 - z * (angle * angle / (M)(j * (j - 1), j * (j + 1)));
  z.y *= angle;
  if (quarters & 1) z = (M)(-z.y, z.x);
  return quarters & 2 ? -z : z;
}

// For each lane, the root whose exponent is `factor` times the lane's own.
static Lanes roots_of_unity(const X* exponents, X factor, X n) {
  union { M each[LANES]; Lanes all; } roots;
#pragma nounroll
  FOR_LANES(lane) roots.each[lane] = root_of_unity(factor * exponents[lane], n);
  return roots.all;
}

// One step takes lines of shape (radix, rest, done) to (rest, radix, done). It transforms along the
// axis of the radix, and turns each result by its twiddle factor. It may overwrite its source.
static void radix_step(global Lanes* from, global Lanes* to, global const M* roots, uint radix,
                       uint rest, uint done, S sense) {
  const uint apart = rest * done;
#define IN(j) from[(j) * apart]
#define OUT(k, v) to[(k) * done] = r == 0 || (k) == 0 ? (v) : turned((v), repeated(roots[(k) * r * done]), sense)
  for (uint r = 0; r < rest; ++r, to += (radix - 1) * done) {
    for (uint q = 0; q < done; ++q, ++from, ++to) {
      if (radix == 4) {
        const Lanes even_sum = IN(0) + IN(2), even_gap = IN(0) - IN(2);
        const Lanes odd_sum = IN(1) + IN(3), odd_gap = quarter_turn(IN(1) - IN(3), sense);
        OUT(0, even_sum + odd_sum);
        OUT(1, even_gap + odd_gap);
        OUT(2, even_sum - odd_sum);
        OUT(3, even_gap - odd_gap);
      } else if (radix == 2) {
        const Lanes sum = IN(0) + IN(1), gap = IN(0) - IN(1);
        OUT(0, sum);
        OUT(1, gap);
      } else {
        // Items j and radix - j meet conjugate roots, so only their sum and difference matter.
        Lanes total = IN(0);
        for (uint j = 1; 2 * j < radix; ++j) {
          const Lanes sum = IN(j) + IN(radix - j), gap = IN(j) - IN(radix - j);
          total += IN(j) = sum;
          IN(radix - j) = quarter_turn(gap, sense);
        }
        OUT(0, total);
        for (uint k = 1; 2 * k < radix; ++k) {
          Lanes cosines = IN(0), sines = 0.0;
          for (uint j = 1, jk = k; 2 * j < radix; ++j, jk += jk + k < radix ? k : k - radix) {
            cosines += IN(j) * roots[jk * apart].x;
            sines += IN(radix - j) * roots[jk * apart].y;
          }
          OUT(k, cosines + sines);
          OUT(radix - k, cosines - sines);
        }
      }
    }
  }
}

// The starts of a task's lines in an array of shape (any, length, stride).
static Places starts_of(X task, X lines, X length, X stride) {
  Places places = {.are_adjacent = true};
#pragma nounroll
  FOR_LANES(lane) {
    const X line = min(task * LANES + lane, lines - 1);
    places.at[lane] = line / stride * stride * length + line % stride;
    places.are_adjacent &= places.at[lane] == places.at[0] + lane;
  }
  return places;
}

// Multiplies item k of each line by the root of order n whose exponent is k times the line's own.
// Each root is applied as a coarse and a fine one, so that few have to be computed.
#define FINE_ROOTS 16
static void twiddle(global Lanes* items, X length, const X* exponents, X n, S sense) {
  Lanes fine[FINE_ROOTS], coarse;
  for (X k = 0; k < length; ++k) {
    if (k < FINE_ROOTS) fine[k] = roots_of_unity(exponents, k, n);
    if (k % FINE_ROOTS == 0) coarse = roots_of_unity(exponents, k, n);
    items[k] = turned(turned(items[k], fine[k % FINE_ROOTS], sense), coarse, sense);
  }
}

// Takes an array of shape (any, length, rest, target_stride) to (any, rest, length, target_stride),
// as radix_step does within a line. Where `rest` is 1, that is a whole transform along one axis, and
// the target may be the source. A long axis takes one launch for each factor of its length.
kernel void transform_lines(global const M* source, global M* target, global Lanes* scratch,
                            global M* tables, X lines, X length, X rest, X target_stride, X inverse,
                            X divisor) {
  const S sense = inverse ? 1.0 : -1.0, scale = 1.0 / divisor;
  const X source_stride = rest * target_stride;
  global M* roots = tables + get_global_id(0) * length;
  for (X k = 0; k < length; ++k) roots[k] = root_of_unity(k, length);

  FOR_TASKS(task, (lines + LANES - 1) / LANES) {
    global Lanes *items = scratch + get_global_id(0) * 2 * length, *spare = items + length;
    const Places from = starts_of(task, lines, length, source_stride);
    for (X k = 0; k < length; ++k) items[k] = gather(source + k * source_stride, &from);

    for (uint done = 1, left = length; left > 1;) {
      uint radix = left % 4 == 0 ? 4 : 2;
      while (left % radix != 0) ++radix;
      left /= radix;
      radix_step(items, spare, roots, radix, left, done, sense);
      done *= radix;
      global Lanes* const results = spare;
      spare = items;
      items = results;
    }
    if (rest > 1) {
      X exponents[LANES];
      FOR_LANES(lane) exponents[lane] = from.at[lane] % source_stride / target_stride;
      twiddle(items, length, exponents, length * rest, sense);
    }

    const Places to = starts_of(task, lines, length, target_stride);
    for (X k = 0; k < length; ++k) scatter(target + k * target_stride, &to, items[k] * scale);
  }
}

// A real signal of 2 * pairs items is transformed as `pairs` complex ones. This kernel turns the
// rows of that transform into the pairs + 1 items of the real one, or for an inverse turns them
// back. Items k and pairs - k depend on each other alone. A task has eight such k in a band of rows.
kernel void untangle(global const M* source, global M* target, X rows, X pairs, X chunks, X inverse) {
  const S sense = inverse ? 1.0 : -1.0, scale = inverse ? 1.0 : 0.5;
  FOR_TASKS(task, (rows + BAND - 1) / BAND * chunks) {
    const X band = task / chunks, first = 1 + task % chunks * LANES;
    Places front = {.are_adjacent = first + LANES - 1 <= pairs / 2}, back = {.are_adjacent = false};
    FOR_LANES(lane) {
      front.at[lane] = min(first + lane, pairs / 2);
      back.at[lane] = pairs - front.at[lane];
    }
    const Lanes roots = roots_of_unity(front.at, 1, 2 * pairs);

    for (X row = band * BAND; row < min(rows, (band + 1) * BAND); ++row) {
      global const S* in = (global const S*)(source + row * (inverse ? pairs + 1 : pairs));
      global M* out = target + row * (inverse ? pairs : pairs + 1);
      // The first and the last item of the spectrum are real, and share one complex item.
      if (first == 1 && inverse) {
        out[0] = (M)(in[0] + in[2 * pairs], in[0] - in[2 * pairs]);
      } else if (first == 1) {
        out[0] = (M)(in[0] + in[1], 0.0);
        out[pairs] = (M)(in[0] - in[1], 0.0);
      }
      if (pairs == 1) continue;
      const Lanes low = gather((global const M*)in, &front) * scale;
      const Lanes high = conjugate(gather((global const M*)in, &back)) * scale;
      const Lanes even = low + high, odd = turned(quarter_turn(low - high, sense), roots, sense);
      scatter(out, &front, even + odd);
      scatter(out, &back, conjugate(even - odd));
    }
  }
}
