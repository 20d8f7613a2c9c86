// Adds weights into bins, with no atomics and in a fixed order. Each work-group has `span` entries
// and a row of sums to itself. Numbers that are no bin are ignored.

#ifdef load0
#define BIN(k) load0(k)
#else
#define BIN(k) places[k]
#endif

#ifdef load1
#define WEIGHT(k) load1(k)
#else
#define WEIGHT(k) read_T(weights, k)
#endif

#define WORDS ((GROUP + 31) / 32)
#define FOR_WORDS(word) UNROLLED for (uint word = 0; word < WORDS; ++word)

kernel void tally(global const X* places, global const M* weights, global M* sums, X length,
                  X span, X bins MAPS) {
  const X row = group_id() * bins;
  const X begin = group_id() * span, end = min(length, begin + span);
#if GROUP
  // In each tile, the first work-item that has a bin adds up the weights of all that have it. To find
  // each other, they set their bits in a slot that few other bins share. The top bit is the earliest.
  local uint slots[WORDS][SLOTS];
  local X tile_bins[GROUP];
  local T tile_weights[GROUP];
  const uint self = get_local_id(0), own_bit = 0x80000000u >> self % 32;
  for (uint slot = self; slot < SLOTS; slot += GROUP) FOR_WORDS(word) slots[word][slot] = 0;
  X next_bin = BIN(min(begin + self, end - 1));
  T next_weight = WEIGHT(min(begin + self, end - 1));
  SYNC();
  for (X first = begin; first < end; first += GROUP) {
    const X bin = first + self < end ? min((X)next_bin, bins) : bins;
    T sum = next_weight;
    // These loads are on their way while the work-group waits.
    const T old = read_T(sums, row + min(bin, bins - 1));
    next_bin = BIN(min(first + GROUP + self, end - 1));
    next_weight = WEIGHT(min(first + GROUP + self, end - 1));
    tile_bins[self] = bin;
    tile_weights[self] = sum;
    if (bin < bins) atomic_or(&slots[self / 32][bin % SLOTS], own_bit);
    SYNC_ALL();
    bool leads = bin < bins;
    FOR_WORDS(word) {
      for (uint others = slots[word][bin % SLOTS]; leads && others != 0; others ^= 0x80000000u >> clz(others)) {
        const uint other = 32 * word + clz(others);
        if (other == self || tile_bins[other] != bin) continue;
        leads = other > self;
        sum = op(sum, tile_weights[other]);
      }
    }
    if (leads) write_T(sums, row + bin, 1, op(old, sum));
    SYNC_ALL();
    if (bin < bins) atomic_and(&slots[self / 32][bin % SLOTS], ~own_bit);
  }
#else
  for (X k = begin; k < end; ++k) {
    const X bin = BIN(k);
    if (bin < bins) write_T(sums, row + bin, 1, op(read_T(sums, row + bin), WEIGHT(k)));
  }
#endif
}
