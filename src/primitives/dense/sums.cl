// Adds up each of the work-items' terms over the work-group, in a fixed order. The sums lie in the
// scratch, which needs a barrier before it is used again.

#define SUMS_ROOM(count) ((count) * (GROUP + RAKES + 1))

WITH_BARRIERS local const Item* sum_over_group(const Item* terms, const uint count, local Item* scratch) {
  local Item* const rakes = scratch + count * GROUP;
  local Item* const totals = rakes + count * RAKES;
  const uint self = get_local_id(0);
  UNROLLED for (uint k = 0; k < count; ++k) scratch[k * GROUP + self] = terms[k];
  SYNC();
  for (uint rake = self; rake < count * RAKES; rake += GROUP) {
    Item sum = ZERO;
    UNROLLED for (uint k = 0; k < GROUP; k += RAKES) sum += scratch[rake / RAKES * GROUP + rake % RAKES + k];
    rakes[rake % RAKES * count + rake / RAKES] = sum;
  }
  SYNC();
  for (uint term = self; term < count; term += GROUP) {
    Item sum = ZERO;
    UNROLLED for (uint k = 0; k < RAKES; ++k) sum += rakes[k * count + term];
    totals[term] = sum;
  }
  SYNC();
  return totals;
}
