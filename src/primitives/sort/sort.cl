// Stable sorts of rows. WITH_ORDER, `order` gets the position that each item came from.

// Writes an item and its origin to those of the results that are wanted.
#if !defined(store)
#define PUT(place, item, origin)                                                                  \
  if (!WITH_ORDER || out) out[place] = item;                                                      \
  if (WITH_ORDER) out_order[place] = origin
#elif WITH_ORDER
#define PUT(place, item, origin) store(place, origin)
#else
#define PUT(place, item, origin) store(place, from_bits((T)(IS_BOOL ? item != 0 : item)))
#endif

#if BY_RANK

// For short rows: each item counts those that belong before it.
kernel void rank(global const T* items, global T* out, global X* out_order, X tasks,
                 X length MAPS) {
  FOR_TASKS(task, tasks) {
    const X own = task % length, row = task - own;
    const T item = ITEM(row, own), key = key_of(item);
    X place = 0;
    for (X k = 0; k < own; ++k) place += key_of(ITEM(row, k)) <= key;
    for (X k = own + 1; k < length; ++k) place += key_of(ITEM(row, k)) < key;
    PUT(row + place, item, own);
  }
}

#else

// One pass of a radix sort. A task is a part of a row. `count` fills in counts of shape (rows,
// DIGITS, parts), whose running sums along each row tell `distribute` where items go.

#define LOCATE(task)                                                                              \
  const X row = task / parts, part = task - row * parts;                                          \
  const X begin = part * part_length, end = min(length, begin + part_length);                     \
  const X from = row * length

static X start_of(global const X* ends, X row, X digit, X part, X parts) {
  return digit + part == 0 ? 0 : ends[(row * DIGITS + digit) * parts + part - 1];
}

#if GROUP

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void count(global const T* items, global X* counts, X tasks, X length, X part_length,
                  X parts, X shift MAPS) {
  local uint seen[DIGITS];
  const uint self = get_local_id(0);
  LOCATE(group_id());
  for (uint digit = self; digit < DIGITS; digit += GROUP) seen[digit] = 0;
  SYNC();
  for (X first = begin + self; first < end; first += GROUP * ITEMS) {
    T own[ITEMS];
    FOR_ITEMS(k) own[k] = ITEM(from, min(first + k * GROUP, end - 1));
    FOR_ITEMS(k) {
      if (first + k * GROUP < end) atomic_inc(&seen[digit_of(own[k], shift)]);
    }
  }
  SYNC();
  for (uint digit = self; digit < DIGITS; digit += GROUP) {
    counts[(row * DIGITS + digit) * parts + part] = seen[digit];
  }
}

#define ADD(a, b) ((a) + (b))
DEFINE_GROUP_SCAN(uint, ADD, 0)

#define WARPS (GROUP / WARP)
#define OWN_DIGITS ((DIGITS + GROUP - 1) / GROUP)

// A bit for each work-item of the warp that has the same digit.
#if PTX
static uint peers_of(uint digit, local uchar* shown) {
  uint peers = ~0u;
#pragma unroll
  for (uint bit = 1; bit < DIGITS; bit *= 2) {
    uint alike;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; @!p not.b32 %0, %0; }"
                 : "=r"(alike) : "r"(digit & bit));
    peers &= alike;
  }
  SYNC_WARP();
  return peers;
}
#else
WITH_BARRIERS uint peers_of(uint digit, local uchar* shown) {
  const uint self = get_local_id(0);
  shown[self] = digit;
  SYNC();
  uint peers = 0;
  for (uint k = 0; k < WARP; ++k) peers |= (uint)(shown[self / WARP * WARP + k] == digit) << k;
  return peers;
}
#endif

// Each tile is sorted in local memory first, so that the items of a digit are written as one run.
// A warp ranks a stretch of the tile in counters of its own, with no atomics to upset the order.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void distribute(global const T* items, global const X* order, global const X* ends,
                       global T* out, global X* out_order, X tasks, X length, X part_length,
                       X parts, X shift MAPS) {
  local T tile[GROUP * ITEMS];
  local ushort origins[WITH_ORDER ? GROUP * ITEMS : 1], counters[WARPS][DIGITS];
  local X moves[DIGITS];
  local uint scratch[GROUP + RAKES];
  local uchar shown[GROUP];
  const uint self = get_local_id(0), lane = self % WARP, warp = self / WARP;
  const uint stretch = warp * WARP * ITEMS + lane;
  LOCATE(group_id());
#define FOR_DIGITS(k, digit)                                                                      \
  for (uint k = 0, digit = self * OWN_DIGITS; k < OWN_DIGITS && digit < DIGITS; ++k, ++digit)
  X next[OWN_DIGITS];
  FOR_DIGITS(k, digit) next[k] = row * length + start_of(ends, row, digit, part, parts);

  for (X first = begin; first < end; first += GROUP * ITEMS) {
    const uint size = min(end - first, (X)(GROUP * ITEMS));
    T own[ITEMS];
    FOR_ITEMS(k) own[k] = ITEM(from, first + min(stretch + k * WARP, size - 1));
    for (uint digit = lane; digit < DIGITS; digit += WARP) counters[warp][digit] = 0;

    // Items past the end take the last digit, which leaves them at the end.
    uint tags[ITEMS];
    FOR_ITEMS(k) {
      const uint digit = stretch + k * WARP < size ? digit_of(own[k], shift) : DIGITS - 1;
      const uint peers = peers_of(digit, shown);
      const uint rank = counters[warp][digit] + popcount(peers & ((1u << lane) - 1));
      SYNC_WARP();
      if (peers >> lane == 1) counters[warp][digit] = rank + 1;
      tags[k] = rank * DIGITS + digit;
    }
    SYNC();

    uint count = 0, total;
    FOR_DIGITS(k, digit) {
      for (uint other = 0; other < WARPS; ++other) count += counters[other][digit];
    }
    uint start = group_scan(count, scratch, &total);
    FOR_DIGITS(k, digit) {
      moves[digit] = next[k] - start;
      for (uint other = 0; other < WARPS; ++other) {
        const uint share = counters[other][digit];
        counters[other][digit] = start;
        start += share;
      }
      next[k] = moves[digit] + start;
    }
    SYNC();
    FOR_ITEMS(k) {
      const uint at = counters[warp][tags[k] % DIGITS] + tags[k] / DIGITS;
      tile[at] = own[k];
      if (WITH_ORDER) origins[at] = stretch + k * WARP;
    }
    SYNC();
    FOR_ITEMS(k) {
      const uint at = k * GROUP + self;
      if (at >= size) continue;
      const X place = moves[digit_of(tile[at], shift)] + at;
      PUT(place, tile[at], order ? order[from + first + origins[at]] : first + origins[at]);
    }
  }
}

#else

kernel void count(global const T* items, global X* counts, X tasks, X length, X part_length,
                  X parts, X shift MAPS) {
  FOR_TASKS(task, tasks) {
    LOCATE(task);
    X seen[TABLES * DIGITS] = {0};
    FOR_BLOCKS(first, size, begin, end) {
      Block own;
      Digits digits;
      LOAD_BLOCK(own, from + first, size);
      FOR_VECTORS(v) digits.vectors[v] = digits_of(keys_of(own.vectors[v]), shift);
      count_digits(seen, DIGITS, &digits, size);
    }
    for (uint digit = 0; digit < DIGITS; ++digit) counts[(row * DIGITS + digit) * parts + part] = count_of(seen, DIGITS, digit);
  }
}

kernel void distribute(global const T* items, global const X* order, global const X* ends,
                       global T* out, global X* out_order, X tasks, X length, X part_length,
                       X parts, X shift MAPS) {
  FOR_TASKS(task, tasks) {
    LOCATE(task);
    X next[DIGITS];
    for (uint digit = 0; digit < DIGITS; ++digit) {
      next[digit] = row * length + start_of(ends, row, digit, part, parts);
    }
    FOR_BLOCKS(first, size, begin, end) {
      Block own;
      Digits digits;
      LOAD_BLOCK(own, from + first, size);
      FOR_VECTORS(v) digits.vectors[v] = digits_of(keys_of(own.vectors[v]), shift);
#define ORIGIN(k) (order ? (order + from + first)[k] : first + k)
      if (are_alike(&digits)) {
        const size_t start = (next[digits.items[0]] += size) - size;
        for (size_t k = 0; k < size; ++k) { PUT(start + k, own.items[k], ORIGIN(k)); }
        continue;
      }
      for (size_t k = 0; k < size; ++k) {
        const X place = next[digits.items[k]]++;
        PUT(place, own.items[k], ORIGIN(k));
        // No prefetcher follows so many streams.
        if (out) look_ahead_T(out + place + 64 / sizeof(T));
      }
    }
  }
}

#endif
#endif
