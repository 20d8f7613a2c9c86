// Scatters with no sort. Integer atomics give one result in whatever order they happen, so entries
// first meet in a table, with COPIES slots for each item of the target, and the last kernel applies that.
//
// A write keeps the number of its last entry. An integer sum is a long. A float sum is a fixed-point
// number of LIMBS longs, whose scale is set by its largest term. Each limb takes `limb_bits` of a term,
// which leaves it room for all the terms that there could be. Usually one scale holds every term of
// every sum exactly. A survey finds that out, and spares each entry two visits to its slot's mark.

#define PARAMETERS                                                                                \
  global M* target, global const X* places, global const X* columns, global const M* values,      \
  global uint* marks, global uint* limbs, global uint* range, X row_stride, X column_stride,      \
  X count, X width, X bound, X limb_bits

#define LOCATE(task)                                                                              \
  const X row = width == 1 ? task : task / width, column = task - row * width;                    \
  const X slot = (PLACE(row) + COLUMN(column)) * COPIES + row % COPIES

static void raise_mark(volatile global uint* mark, uint least) {
  // Most entries would change nothing. OpenCL has no atomic load, but NVIDIA's volatile one is that.
  if (!PTX || *mark < least) atomic_max(mark, least);
}

#if LIMBS == 0

kernel void mark(PARAMETERS MAPS) {
  FOR_TASKS(task, count) {
    // The last entries go first, so that the others find that they have lost.
    const X row = count - 1 - task;
    raise_mark(marks + PLACE(row), row + 1);
  }
}

kernel void apply(PARAMETERS MAPS) {
  FOR_TASKS(task, bound * width) {
    const X place = width == 1 ? task : task / width, column = task - place * width;
    if (marks[place] != 0) write_T(target, place + COLUMN(column), 1, VALUE_AT(marks[place] - 1, column));
  }
}

#else

#if LONG_ATOMICS && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
static void add_to(global uint* limb, long term) {
  if (term != 0) atom_add((global long*)limb, term);
}
#else
static void add_to(global uint* limb, long term) {
  const uint low = (uint)term, carry = low != 0 && atomic_add(limb, low) + low < low;
  const uint high = (uint)((ulong)term >> 32) + carry;
  if (high != 0) atomic_add(limb + 1, high);
}
#endif

// Limbs of one rank are neighbours, since the lower ones are seldom needed.
#define LIMB(rank, slot) (limbs + 2 * ((size_t)(rank) * bound * COPIES + (slot)))
#define TOTAL(rank, slot) (*(global const long*)LIMB(rank, slot))

#if LIMBS == 1

kernel void accumulate(PARAMETERS MAPS) {
  FOR_TASKS(task, count * width) {
    LOCATE(task);
    add_to(LIMB(0, slot), (long)VALUE_AT(row, column));
  }
}

kernel void apply(PARAMETERS MAPS) {
  FOR_TASKS(place, bound) {
    ulong sum = 0;
    for (uint copy = 0; copy < COPIES; ++copy) sum += TOTAL(0, place * COPIES + copy);
    if (sum != 0) write_T(target, place, 1, op(read_T(target, place), (T)sum));
  }
}

#else

// The mark of a term is its exponent plus BIAS, or one of these. Adding -0 changes nothing.
#define ONLY_ZEROS 1
#define BIAS 2048
#define NOT_FINITE 4096

static uint mark_of(T term) { return !isfinite(term) ? NOT_FINITE : term == 0 ? ONLY_ZEROS : ilogb(term) + BIAS; }
static bool is_minus_zero(T term) { return term == 0 && signbit(term); }

// A work-item of these two kernels has ITEMS entries, which are a work-group apart. Past the end it takes
// the last again, so that no load is behind a branch.
#define FOR_OWN(task, count)                                                                      \
  _Pragma("unroll 8") for (X k = 0, task; task = min((X)((group_id() * ITEMS + k) * GROUP + get_local_id(0)), (count) - 1), k < ITEMS; ++k)

// The range is the greatest mark of all the terms, and NOT_FINITE less the least of those that are not
// zero. Only marks tell whether a target of -0 gets any term, so that counts as not finite.
kernel void survey(PARAMETERS MAPS) {
  const X value_count = (count - 1) * row_stride + (width - 1) * column_stride + 1;
  local uint own_range[2];
  if (get_local_id(0) == 0) own_range[0] = own_range[1] = 0;
  SYNC();
  T greatest = 0, least = INFINITY;
  FOR_OWN(place, value_count) {
    const T size = fabs(VALUE_IN(place));
    greatest = size <= LARGEST ? fmax(greatest, size) : INFINITY;
    least = size == 0 ? least : fmin(least, size);
  }
  if (group_id() * ITEMS * GROUP < bound) {
    FOR_OWN(place, bound) greatest = is_minus_zero(read_T(target, place)) ? INFINITY : greatest;
  }
  atomic_max(own_range, mark_of(greatest));
  atomic_max(own_range + 1, NOT_FINITE - mark_of(least));
  SYNC();
  for (uint k = get_local_id(0); k < 2; k += GROUP) raise_mark(range + k, own_range[k]);
}

static bool has_one_scale(global const uint* range, X limb_bits) {
  const int spread = (int)(range[0] + range[1]) - NOT_FINITE;
  return range[0] != NOT_FINITE && spread - ilogb(EPSILON) < LIMBS * (int)limb_bits;
}

#define MARK(slot) (has_one_scale(range, limb_bits) ? range[0] : marks[slot])

kernel void mark(PARAMETERS MAPS) {
  if (has_one_scale(range, limb_bits)) return;
  FOR_OWN(task, count * width) {
    LOCATE(task);
    const T term = VALUE_AT(row, column);
    if (!is_minus_zero(term)) raise_mark(marks + slot, mark_of(term));
  }
}

// Where some term is not finite, the first two limbs count the infinities of each sign instead, and a
// NaN counts as both.
kernel void accumulate(PARAMETERS MAPS) {
  FOR_TASKS(task, count * width) {
    LOCATE(task);
    const T term = VALUE_AT(row, column);
    const int largest = MARK(slot);
    if (largest == NOT_FINITE) {
      add_to(LIMB(0, slot), !(term < INFINITY));
      add_to(LIMB(1, slot), !(term > -INFINITY));
    } else if (term != 0) {
      T rest = ldexp(term, (int)limb_bits - 1 - (largest - BIAS));
      UNROLLED for (uint rank = 0; rank < LIMBS; ++rank) {
        const T whole = rint(rest);
        add_to(LIMB(rank, slot), (long)whole);
        rest = (rest - whole) * (T)(1L << limb_bits);
      }
    }
  }
}

kernel void apply(PARAMETERS MAPS) {
  FOR_TASKS(place, bound) {
    T sum = neutral();
    bool has_terms = false;
    for (X slot = place * COPIES; slot < (place + 1) * COPIES; ++slot) {
      const int largest = MARK(slot);
      has_terms |= marks[slot] != 0;
      if (largest == NOT_FINITE) {
        sum += (TOTAL(0, slot) != 0 ? INFINITY : 0) - (TOTAL(1, slot) != 0 ? INFINITY : 0);
      } else if (largest != 0) {
        // Each limb passes its carry up before it is rounded, since the limbs may nearly cancel.
        T fraction = 0;
        long limb = TOTAL(LIMBS - 1, slot);
        for (uint rank = LIMBS - 1; rank > 0; --rank) {
          const long carry = (limb + (1L << (limb_bits - 1))) >> limb_bits;
          fraction = ((T)(limb - carry * (1L << limb_bits)) + fraction) * ldexp((T)1, -(int)limb_bits);
          limb = TOTAL(rank - 1, slot) + carry;
        }
        sum += ldexp((T)limb + fraction, largest - BIAS + 1 - (int)limb_bits);
      }
    }
    // With one scale there are no marks, but also no target of -0 that a sum of zero could change.
    if (has_terms || sum != 0) write_T(target, place, 1, op(read_T(target, place), sum));
  }
}

#endif
#endif
