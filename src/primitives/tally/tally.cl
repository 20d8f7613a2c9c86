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

kernel void tally(global const X* places, global const M* weights, global M* sums, X length,
                  X span, X bins MAPS) {
  const X row = group_id() * bins;
  const X begin = group_id() * span, end = min(length, begin + span);
#if GROUP
  // In each tile, the first work-item that has a bin adds up the weights of all that have it.
  local X tile_bins[GROUP];
  local T tile_weights[GROUP];
  const uint self = get_local_id(0);
  for (X first = begin; first < end; first += GROUP) {
    const X k = min(first + self, end - 1);
    const X bin = first + self < end ? BIN(k) : bins;
    T sum = WEIGHT(k);
    tile_bins[self] = bin;
    tile_weights[self] = sum;
    SYNC();
    bool leads = bin < bins;
    for (uint start = 0; start < GROUP; start += WARP) {
      // Matches are rare, so they are first found without a branch. The top bit is the earliest.
      uint matches = 0;
      UNROLLED for (uint j = 0; j < WARP; ++j) {
        if (tile_bins[start + j] == bin) matches |= 0x80000000u >> j;
      }
      for (; matches != 0; matches ^= 0x80000000u >> clz(matches)) {
        const uint other = start + clz(matches);
        if (other < self) leads = false;
        if (other > self) sum = op(sum, tile_weights[other]);
      }
    }
    if (leads) write_T(sums, row + bin, 1, op(read_T(sums, row + bin), sum));
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
#else
  for (X k = begin; k < end; ++k) {
    const X bin = BIN(k);
    if (bin < bins) write_T(sums, row + bin, 1, op(read_T(sums, row + bin), WEIGHT(k)));
  }
#endif
}
