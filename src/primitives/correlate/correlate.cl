// results[k] = the sum over j of items[k + j - lead] * weights[j], without the terms whose item does
// not exist. A work-group copies the items that its results need into local memory. Each work-item
// has ITEMS neighbouring results, so it uses each item that it reads up to ITEMS times.

#ifndef load0
#define load0(at) items[at]
#endif
#ifndef load1
#define load1(at) weights[at]
#endif
#ifndef store
#define store(at, value) (results[at] = (value))
#endif

#define TILE (GROUP * ITEMS)

kernel void correlate(global const T* items, global const T* weights, global T* results, X length,
                      X taps, X lead, X count MAPS) {
  local T window[TILE + MOST_TAPS], factors[MOST_TAPS];
  const uint self = get_local_id(0), own = self * ITEMS;
  // The start wraps round where it lies before the first item.
  const X first = group_id() * TILE, start = first - lead, reach = TILE + taps - 1;
  for (uint k = self; k < reach; k += GROUP) {
    if (start + k < length) window[k] = load0(start + k);
  }
  for (uint k = self; k < taps; k += GROUP) factors[k] = load1(k);
  SYNC();

  const T zero = {0};
  T sums[ITEMS];
  FOR_ITEMS(k) sums[k] = zero;
  const bool is_inside = first >= lead && start + reach <= length;
  for (uint tap = 0; tap < taps; tap += ITEMS) {
    T terms[ITEMS];
    FOR_ITEMS(k) terms[k] = zero;
    if (is_inside && tap + ITEMS <= taps) {
      FOR_ITEMS(j) FOR_ITEMS(k) terms[k] = multiply_add_T(window[own + tap + j + k], factors[tap + j], terms[k]);
    } else {
      for (uint j = tap; j < min(tap + ITEMS, (uint)taps); ++j) FOR_ITEMS(k) {
        if (start + own + j + k < length) terms[k] = multiply_add_T(window[own + j + k], factors[j], terms[k]);
      }
    }
    FOR_ITEMS(k) sums[k] = op(sums[k], terms[k]);
  }

  // The results leave through local memory, so that the stores coalesce.
  SYNC();
  FOR_ITEMS(k) window[own + k] = sums[k];
  SYNC();
  for (uint k = self; k < TILE && first + k < count; k += GROUP) store(first + k, window[k]);
}
