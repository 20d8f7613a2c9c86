// Weighted sums along one axis of a padded image. The number of weights is an argument, so one kernel
// serves every width. The image is `rows` blocks of `pitch` items, whose neighbours along the axis are
// `inner` apart, and each block gives a `run` of results.
//
// The terms are added in order, and rounded as those of a written-out sum are.

#ifndef store
#define store(at, value) (results[at] = (value))
#endif

// A GPU's work-items take neighbouring results, and a CPU's task takes ITEMS of those itself.
#define APART (GROUP ? GROUP : 1)
#define TILE (ITEMS * APART)

kernel void filter(global const T* restrict items, global const T* restrict weights, global T* results,
                   X tasks, X run, X pitch, X inner, X taps MAPS) {
  const X tiles = (run + TILE - 1) / TILE;
  FOR_TASKS(task, tasks) {
    const X row = task / APART / tiles, wanted = (task / APART - row * tiles) * TILE;
    // The last tile of a run is moved back to fit, and leaves out what the one before it stores.
    const X first = max(min(wanted, run - TILE), (X)0) + task % APART;
    global const T* window = items + (row * pitch + first);
    T sums[ITEMS];
    _Pragma("unroll") for (uint k = 0; k < ITEMS; ++k) sums[k] = -0.0;
    for (X tap = 0; tap < taps; ++tap, window += inner) {
      const T weight = weights[tap];
      if (SKIPS_ZEROS && weight == 0) continue;
      if (run >= TILE) {
        _Pragma("unroll") for (uint k = 0; k < ITEMS; ++k) sums[k] += window[k * APART] * weight;
      } else {
        _Pragma("unroll") for (X k = 0; k < ITEMS; ++k) sums[k] += window[min(k * APART, run - 1 - first)] * weight;
      }
    }
    FOR_ITEMS(k) {
      const X place = first + k * APART;
      if (place >= wanted && place < run) store(row * run + place, sums[k]);
    }
  }
}
