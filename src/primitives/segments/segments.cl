// Sums of the runs of terms that have equal keys, where the keys ascend. The terms are cut into tiles of
// one length, so the work is even however long the runs are. A run's sum is written by the tile in which
// it ends. What the earlier tiles had of it is their carry, which a second kernel adds in order.

#ifndef load0
#define load0(at) terms[at]
#endif

#define PARAMETERS                                                                                \
  global const T* terms, global const KEY* keys, global T* sums, global T* carries, X count, X runs, X lines, X tiles

#if KEY_BYTES == 4
#define KEY int
#else
#define KEY long
#endif

#define FIND_TILE(task)                                                                           \
  const X line = (task) / tiles, begin = ((task) - line * tiles) * TILE, end = min(begin + TILE, count)

#if GROUP

// A stretch of terms, with the sum since the last run that ended in it.
typedef struct {
  T sum;
  int has_end;
} Stretch;

static Stretch joined(Stretch earlier, Stretch later) {
  const Stretch both = {later.has_end ? later.sum : op(earlier.sum, later.sum), earlier.has_end | later.has_end};
  return both;
}

static Stretch no_stretch(void) {
  const Stretch none = {{0}, 0};
  return none;
}

DEFINE_GROUP_SCAN(Stretch, joined, no_stretch())

kernel void sum_runs(PARAMETERS MAPS) {
  local T tile_terms[TILE];
  local KEY tile_keys[TILE + 1];
  local Stretch scratch[GROUP + RAKES];
  const uint self = get_local_id(0);
  const T zero = {0};
  FIND_TILE(group_id());
  // No load is behind a branch or a store, so all of them can be in flight at once.
  T own_terms[ITEMS];
  KEY own_keys[ITEMS];
  FOR_ITEMS(k) own_keys[k] = keys[min(begin + self + k * GROUP, end - 1)];
  FOR_ITEMS(k) own_terms[k] = load0(line * count + min(begin + self + k * GROUP, end - 1));
  FOR_ITEMS(k) {
    const bool is_live = begin + self + k * GROUP < end;
    tile_terms[self + k * GROUP] = is_live ? own_terms[k] : zero;
    tile_keys[self + k * GROUP] = is_live ? own_keys[k] : -1;
  }
  if (self == 0) tile_keys[TILE] = end < count ? keys[end] : -1;
  SYNC();

  Stretch own = no_stretch(), all;
  FOR_ITEMS(k) {
    const bool ends = tile_keys[self * ITEMS + k] != tile_keys[self * ITEMS + k + 1];
    own.sum = ends ? zero : op(own.sum, tile_terms[self * ITEMS + k]);
    own.has_end |= ends;
  }
  T sum = group_scan(own, scratch, &all).sum;
  FOR_ITEMS(k) {
    const KEY key = tile_keys[self * ITEMS + k];
    sum = op(sum, tile_terms[self * ITEMS + k]);
    if (key == tile_keys[self * ITEMS + k + 1]) continue;
    sums[line * runs + key] = sum;
    sum = zero;
  }
  if (self == 0) carries[group_id()] = all.sum;
}

#else

kernel void sum_runs(PARAMETERS MAPS) {
  const T zero = {0};
  FOR_TASKS(task, lines * tiles) {
    FIND_TILE(task);
    T sum = zero;
    KEY key = keys[begin];
    for (X at = begin; at < end; ++at) {
      if (keys[at] != key) {
        sums[line * runs + key] = sum;
        sum = zero;
        key = keys[at];
      }
      sum = op(sum, load0(line * count + at));
    }
    const bool goes_on = end < count && keys[end] == key;
    if (!goes_on) sums[line * runs + key] = sum;
    carries[task] = goes_on ? sum : zero;
  }
}

#endif

// The first tile that passes a run on collects the carries of all that do.
kernel void add_carries(PARAMETERS MAPS) {
  FOR_TASKS(task, lines * tiles) {
    FIND_TILE(task);
    if (end == count || keys[end - 1] != keys[end] || (begin > 0 && keys[begin - 1] == keys[end])) continue;
    // A bisection finds the tile in which the run ends, so the loop over the carries has no test.
    X low = task + 1, high = (line + 1) * tiles - 1;
    if (low < high && keys[end + TILE] != keys[end]) high = low;
    while (low < high) {
      const X middle = low + (high - low) / 2;
      if (keys[end + (middle - task) * TILE] == keys[end]) low = middle + 1; else high = middle;
    }
    T sum = carries[task];
    _Pragma("unroll 16") for (X k = task + 1; k < low; ++k) sum = op(sum, carries[k]);
    sums[line * runs + keys[end]] = op(sum, sums[line * runs + keys[end]]);
  }
}
