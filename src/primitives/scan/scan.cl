// Scans along the middle axis of (rows, length, inner) items, cut into parts.
//
// Unless `is_last`, a kernel writes each part's total to `totals`. Otherwise it starts each part from
// the scanned total of the one before. The op is never given its operands out of order.
// With EXCLUSIVE, a result leaves its own item out. With IN_PLACE, `out` holds the items at first.

#if IN_PLACE
#define ITEM(at, k) read_T(out + at, k)
#elif defined(load0)
#define ITEM(at, k) load0(at + k)
#else
#define ITEM(at, k) read_T(items + at, k)
#endif
#ifdef store
#define PUT(at, k, value) store(at + k, value)
#else
#define PUT(at, k, value) write_T(out + at, k, 1, value)
#endif

#if ITEMS

DEFINE_GROUP_SCAN(T, op, neutral())

// For an inner extent of 1. A work-group takes a part in tiles, which go through local memory so
// that each work-item gets ITEMS neighbours. ITEMS is odd, which spreads them over the banks.
__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void scan(global const M* items, global M* totals, global M* out, X tasks, X length,
                 X inner, X part_length, X parts, X is_last MAPS) {
  local T tile[GROUP * ITEMS], scratch[GROUP + RAKES];
  const uint self = get_local_id(0);
  const X task = group_id(), row = task / parts, part = task - row * parts;
  const X end = row * length + min(length, (part + 1) * part_length);
  T carry = is_last && part > 0 ? read_T(totals, task - 1) : neutral();

  for (X first = row * length + part * part_length; first < end; first += GROUP * ITEMS) {
    T own[ITEMS];
    FOR_ITEMS(k) {
      const X at = first + k * GROUP + self;
      own[k] = at < end ? ITEM(0, at) : neutral();
    }
    FOR_ITEMS(k) tile[k * GROUP + self] = own[k];
    SYNC();
    own[0] = tile[self * ITEMS];
    for (uint k = 1; k < ITEMS; ++k) own[k] = op(own[k - 1], tile[self * ITEMS + k]);

    T total;
    const T before = op(carry, group_scan(own[ITEMS - 1], scratch, &total));
    carry = op(carry, total);
    if (is_last) {
      if (EXCLUSIVE) tile[self * ITEMS] = before;
      for (uint k = EXCLUSIVE; k < ITEMS; ++k) tile[self * ITEMS + k] = op(before, own[k - EXCLUSIVE]);
    }
    SYNC();
    if (is_last) {
      FOR_ITEMS(k) {
        const X at = first + k * GROUP + self;
        if (at < end) PUT(0, at, tile[k * GROUP + self]);
      }
    }
  }
  if (!is_last && self == 0) write_T(totals, task, 1, carry);
}

#else

// Each block of steps starts afresh, and so does each stretch of blocks. That bounds a sum's error,
// and breaks its chain of latencies.
#define BLOCK 16
#define STRETCH 1024

// A task walks down WIDTH neighbouring columns of a part.
kernel void scan(global const M* restrict items, global M* totals, global M* restrict out,
                 X tasks, X length, X inner, X part_length, X parts, X is_last MAPS) {
  const X bands = (inner + WIDTH - 1) / WIDTH;
  FOR_TASKS(task, tasks) {
    const X line = task / bands, column = (task - line * bands) * WIDTH;
    const X row = line / parts, part = line - row * parts;
    const X width = WIDTH == 1 ? 1 : min((X)WIDTH, inner - column);
    const X end = min(length, (part + 1) * part_length);
    T carry[WIDTH], stretch[WIDTH], before[WIDTH], run[WIDTH];
    for (X k = 0; k < width; ++k) {
      carry[k] = is_last && part > 0 ? read_T(totals, (line - 1) * inner + column + k) : neutral();
      stretch[k] = neutral();
    }
    for (X block = part * part_length; block < end; block += BLOCK) {
      for (X k = 0; k < width; ++k) {
        before[k] = op(carry[k], stretch[k]);
        run[k] = neutral();
      }
      for (X step = block; step < min(end, block + BLOCK); ++step) {
        const X at = (row * length + step) * inner + column;
        for (X k = 0; k < width; ++k) {
          if (EXCLUSIVE && is_last) PUT(at, k, op(before[k], run[k]));
          run[k] = op(run[k], ITEM(at, k));
          if (!EXCLUSIVE && is_last) PUT(at, k, op(before[k], run[k]));
        }
      }
      const bool closes = (block + BLOCK) % STRETCH == 0 || block + BLOCK >= end;
      for (X k = 0; k < width; ++k) {
        stretch[k] = op(stretch[k], run[k]);
        if (closes) carry[k] = op(carry[k], stretch[k]);
        if (closes) stretch[k] = neutral();
      }
    }
    for (X k = 0; k < width && !is_last; ++k) write_T(totals, line * inner + column + k, 1, carry[k]);
  }
}

#endif
