// Counts how often each bin occurs, and ignores numbers that are no bin.

// OpenCL 1.2 has no 64-bit atomics, but the carry can follow on its own.
static void add_to(global uint* counts, X bin, uint count) {
  global uint* const low = counts + 2 * (ulong)bin;
  if (atomic_add(low, count) + count < count) atomic_inc(low + 1);
}

// A work-group takes `span` items. It counts the first LOCAL_BINS bins in local memory.
kernel void count(global const M* items, global uint* counts, X length, X span, X bins MAPS) {
  local uint seen[LOCAL_BINS];
  const uint self = get_local_id(0), team = GROUP ? GROUP : 1, kept = min(bins, (X)LOCAL_BINS);
  for (uint bin = self; bin < kept; bin += team) seen[bin] = 0;
  SYNC();
  const X end = min(length, (group_id() + 1) * span);
  for (X k = group_id() * span + self; k < end; k += team) {
#ifdef load0
    const ulong bin = load0(k);
#else
    const ulong bin = items[k];
#endif
    if (bin < kept) {
      if (GROUP) atomic_inc(&seen[bin]); else ++seen[bin];
    } else if (bin < bins) {
      add_to(counts, bin, 1);
    }
  }
  SYNC();
  for (uint bin = self; bin < kept; bin += team) {
    if (seen[bin] != 0) add_to(counts, bin, seen[bin]);
  }
}
