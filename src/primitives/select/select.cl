// Finds the items of some ranks in each row, a byte of their keys at a time from the top. `count` makes
// a histogram of the next digit, among the items that agree with what is known of a wanted key, and
// `choose` finds the digit in which its rank falls. Ranks that agree so far share the first one's histogram.

#define FOR_RANKS(r) UNROLLED for (uint r = 0; r < RANKS; ++r)
#define IS_FIRST_PASS (shift == BITS - 8)

static bool agree(T a, T b, X shift) { return (T)(a ^ b) >> shift < DIGITS; }

static T bits_of(T key) {
  const T of_float = key >= SIGN ? key - SIGN : (T)(SIGN - key) | SIGN;
  return INFINITE ? of_float : IS_SIGNED ? key ^ SIGN : key;
}

kernel void count(global const T* items, global const T* keys, global uint* counts, X length,
                  X part_length, X parts, X shift MAPS) {
  const X row = group_id() / parts, begin = (group_id() - row * parts) * part_length;
  const X end = min(length, begin + part_length);
  T known[RANKS];
  FOR_RANKS(r) known[r] = IS_FIRST_PASS ? 0 : keys[row * RANKS + r];
#if GROUP
  local uint seen[RANKS * DIGITS];
  const uint self = get_local_id(0);
  for (uint k = self; k < RANKS * DIGITS; k += GROUP) seen[k] = 0;
  SYNC();
  _Pragma("unroll 4") for (X k = begin + self; k < end; k += GROUP) {
    const T item = ITEM(row * length, k);
    uint first = RANKS;
    FOR_RANKS(r) if (agree(key_of(item), known[RANKS - 1 - r], shift)) first = RANKS - 1 - r;
    if (first < RANKS) atomic_inc(seen + first * DIGITS + digit_of(item, shift));
  }
  SYNC();
  for (uint k = self; k < RANKS * DIGITS; k += GROUP) {
    if (seen[k] != 0) atomic_add(counts + row * RANKS * DIGITS + k, seen[k]);
  }
#else
  // The items that agree with no key are counted after the histograms.
  const ushort others = RANKS * DIGITS;
  X seen[TABLES * (RANKS * DIGITS + 1)] = {0};
  FOR_BLOCKS(first, size, begin, end) {
    Block own;
    Digits counters;
    LOAD_BLOCK(own, row * length + first, size);
    FOR_VECTORS(v) {
      const Vector own_keys = keys_of(own.vectors[v]);
      counters.vectors[v] = others;
      for (uint r = RANKS; r-- > 0;) {
        const short16 agrees = convert_short16((own_keys ^ known[r]) >> (T)shift <= (T)(DIGITS - 1));
        counters.vectors[v] = agrees ? digits_of(own_keys, shift) + (ushort)(r * DIGITS) : counters.vectors[v];
      }
    }
    count_digits(seen, others + 1, &counters, size);
  }
  for (uint k = 0; k < others; ++k) {
    if (count_of(seen, others + 1, k) != 0) atomic_add(counts + row * others + k, (uint)count_of(seen, others + 1, k));
  }
#endif
}

// `left` gets each rank among the items that still agree. The last pass turns the keys into items.
kernel void choose(global const X* ranks, global X* left, global T* keys, global const uint* counts,
                   X rows, X shift MAPS) {
  FOR_TASKS(row, rows) {
    // Later ranks look at the old keys of earlier ones, so they go first.
    for (X own = (row + 1) * RANKS; own-- > row * RANKS;) {
      const T known = IS_FIRST_PASS ? 0 : keys[own];
      X first = row * RANKS;
      while (!IS_FIRST_PASS && !agree(keys[first], known, shift)) ++first;

      const X rank = IS_FIRST_PASS ? ranks[own] : left[own];
      X digit = 0, below = 0, total = 0;
      for (uint k = 0; k < DIGITS; ++k) {
        total += counts[first * DIGITS + k];
        if (total <= rank) digit = k + 1, below = total;
      }
      const T key = known | (T)digit << shift;
      keys[own] = shift == 0 ? bits_of(key) : key;
      left[own] = rank - below;
    }
  }
}
