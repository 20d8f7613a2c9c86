// Stable sorts of rows. T is unsigned and holds the items' bits; `order`, if there is one, gets the
// position that each came from.

#define SIGN ((T)1 << (BITS - 1))
#define DIGITS 256

// A number that sorts as the item does. Both zeros get one key, and all NaNs the largest.
static T key_of(T bits) {
  const T size = bits & (T)(SIGN - 1);
  const T of_float = size > (T)INFINITE ? (T)-1 : (bits & SIGN) ? SIGN - size : SIGN + size;
  const T key = IS_BOOL ? bits != 0 : INFINITE ? of_float : IS_SIGNED ? bits ^ SIGN : bits;
  return DESCENDING ? ~key : key;
}

static uint digit_of(T bits, X shift) { return (key_of(bits) >> shift) & (DIGITS - 1); }

#if BY_RANK

// For short rows: each item counts those that belong before it.
kernel void rank(global const T* items, global T* out, global X* order, X tasks, X length) {
  FOR_TASKS(task, tasks) {
    const X own = task % length;
    global const T* const row = items + (task - own);
    const T key = key_of(row[own]);
    X place = 0;
    for (X k = 0; k < own; ++k) place += key_of(row[k]) <= key;
    for (X k = own + 1; k < length; ++k) place += key_of(row[k]) < key;
    out[task - own + place] = row[own];
    if (order) order[task - own + place] = own;
  }
}

#else

// One pass of a radix sort. A task is a part of a row. `count` fills in counts of shape (rows,
// DIGITS, parts), whose running sums along each row tell `distribute` where items go.

#define LOCATE(task)                                                                              \
  const X row = task / parts, part = task - row * parts;                                          \
  const X begin = part * part_length, end = min(length, begin + part_length);                     \
  global const T* const from = items + row * length

static X start_of(global const X* ends, X row, X digit, X part, X parts) {
  return digit + part == 0 ? 0 : ends[(row * DIGITS + digit) * parts + part - 1];
}

#if GROUP

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void count(global const T* items, global X* counts, X tasks, X length, X part_length,
                  X parts, X shift) {
  local uint seen[DIGITS];
  const uint self = get_local_id(0);
  LOCATE(get_group_id(0));
  for (uint digit = self; digit < DIGITS; digit += GROUP) seen[digit] = 0;
  SYNC();
  for (X first = begin + self; first < end; first += GROUP * ITEMS) {
    T own[ITEMS];
    FOR_ITEMS(k) own[k] = from[min(first + k * GROUP, end - 1)];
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

// Sorts the tile's tags by four of their bits. Each work-item counts ITEMS neighbours in counters
// of its own, so that no atomics can upset their order. A word holds two 16-bit counters, for
// nibbles 8 apart.
WITH_BARRIERS void sort_tile(local uint* tags, local uint* counters, local uint* scratch, uint shift) {
  const uint self = get_local_id(0);
  uint own[ITEMS], ranks[ITEMS];
  for (uint k = 0; k < 8; ++k) counters[k * GROUP + self] = 0;
  FOR_ITEMS(k) {
    own[k] = tags[self * ITEMS + k];
    local uint* const counter = &counters[(own[k] >> shift & 7) * GROUP + self];
    ranks[k] = *counter;
    *counter = ranks[k] + (1u << (own[k] >> shift & 8) * 2);
  }
  SYNC();
  local uint4* const raked = (local uint4*)counters + 2 * self;
  const uint4 low = raked[0], high = raked[1];
  const uint4 low_sums = (uint4)(0, low.x, low.x + low.y, low.x + low.y + low.z);
  const uint4 high_sums = low_sums.w + low.w + (uint4)(0, high.x, high.x + high.y, high.x + high.y + high.z);
  uint total;
  uint before = group_scan(high_sums.w + high.w, scratch, &total);
  before += total << 16;
  raked[0] = before + low_sums;
  raked[1] = before + high_sums;
  SYNC();
  FOR_ITEMS(k) {
    const uint both = counters[(own[k] >> shift & 7) * GROUP + self] + ranks[k];
    tags[both >> (own[k] >> shift & 8) * 2 & 0xFFFF] = own[k];
  }
  SYNC();
}

// Each tile is sorted in local memory first, so that the items of a digit are written as one run.
// A tag is an item's digit above its place in the tile.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void distribute(global const T* items, global const X* order, global const X* ends,
                       global T* out, global X* out_order, X tasks, X length, X part_length,
                       X parts, X shift) {
  local T tile[GROUP * ITEMS];
  local uint tags[GROUP * ITEMS], scratch[GROUP + RAKES];
  local uint4 counters[2 * GROUP];
  local X next[DIGITS], shifts[DIGITS];
  const uint self = get_local_id(0);
  LOCATE(get_group_id(0));
  for (uint digit = self; digit < DIGITS; digit += GROUP) {
    next[digit] = row * length + start_of(ends, row, digit, part, parts);
  }

  for (X first = begin; first < end; first += GROUP * ITEMS) {
    const uint size = min(end - first, (X)(GROUP * ITEMS));
    T own[ITEMS];
    FOR_ITEMS(k) own[k] = from[first + min(k * GROUP + self, size - 1)];
    FOR_ITEMS(k) {
      const uint at = k * GROUP + self;
      tile[at] = own[k];
      tags[at] = (at < size ? digit_of(own[k], shift) : DIGITS - 1) << 16 | at;
    }
    SYNC();
    sort_tile(tags, (local uint*)counters, scratch, 16);
    sort_tile(tags, (local uint*)counters, scratch, 20);

    uint sorted[ITEMS], closes = 0;
    FOR_ITEMS(k) {
      const uint at = k * GROUP + self;
      sorted[k] = tags[at];
      if (at >= size) continue;
      const uint digit = sorted[k] >> 16;
      if (at == 0 || tags[at - 1] >> 16 != digit) shifts[digit] = next[digit] - at;
      if (at + 1 == size || tags[at + 1] >> 16 != digit) closes |= 1u << k;
    }
    SYNC();
    FOR_ITEMS(k) {
      const uint at = k * GROUP + self, origin = sorted[k] & 0xFFFF;
      if (at >= size) continue;
      const X place = shifts[sorted[k] >> 16] + at;
      out[place] = tile[origin];
      if (out_order) out_order[place] = order ? order[row * length + first + origin] : first + origin;
      if (closes >> k & 1) next[sorted[k] >> 16] = place + 1;
    }
    SYNC();
  }
}

#else

kernel void count(global const T* items, global X* counts, X tasks, X length, X part_length,
                  X parts, X shift) {
  FOR_TASKS(task, tasks) {
    LOCATE(task);
    X seen[DIGITS] = {0};
    for (X k = begin; k < end; ++k) ++seen[digit_of(from[k], shift)];
    for (uint digit = 0; digit < DIGITS; ++digit) {
      counts[(row * DIGITS + digit) * parts + part] = seen[digit];
    }
  }
}

kernel void distribute(global const T* items, global const X* order, global const X* ends,
                       global T* out, global X* out_order, X tasks, X length, X part_length,
                       X parts, X shift) {
  FOR_TASKS(task, tasks) {
    LOCATE(task);
    X next[DIGITS];
    for (uint digit = 0; digit < DIGITS; ++digit) {
      next[digit] = row * length + start_of(ends, row, digit, part, parts);
    }
    for (X k = begin; k < end; ++k) {
      const T item = from[k];
      const X place = next[digit_of(item, shift)]++;
      out[place] = item;
      if (out_order) out_order[place] = order ? order[row * length + k] : k;
    }
  }
}

#endif
#endif
