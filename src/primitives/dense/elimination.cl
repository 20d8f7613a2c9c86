// Gaussian elimination with partial pivoting, for large and for banded matrices.

// A step's pivot row, after the earlier steps. Its pivot, times a power of two, is `divisor`.
typedef struct {
  Item row[STEPS + 1];
  Item divisor, inverse;
  T scale;
  X place;
} Pivot;

// A zero pivot has only zeros below it, which stay as they are. An infinite one gives multipliers of zero.
static void set_divisor(local Pivot* pivot, Item item) {
  const T size = largest_part(item);
  const bool is_ordinary = size != 0.0 && !isinf(size);
  const int exponent = clamp(ilogb(size), ilogb(SMALLEST), -ilogb(SMALLEST));
  pivot->scale = is_ordinary ? ldexp(1.0, -exponent) : isinf(size) ? 0.0 : 1.0;
  pivot->divisor = is_ordinary ? item * pivot->scale : ONE;
  pivot->inverse = over(ONE, pivot->divisor);
}

// A product with the inverse, refined once, is as accurate as a division and far quicker.
static Item multiplier_of(Item below, local const Pivot* pivot) {
  const Item scaled = below * pivot->scale, rough = times(scaled, pivot->inverse);
#if COMPLEX
  return rough + times(scaled - times(rough, pivot->divisor), pivot->inverse);
#else
  return fma(fma(-rough, pivot->divisor, scaled), pivot->inverse, rough);
#endif
}

static void eliminate_row(Item* row, local const Pivot* made, uint count) {
  FOR_STEPS(k) {
    if (k >= count) continue;
    row[k] = multiplier_of(row[k], made + k);
    FOR_ROW(c) if (c > k) row[c] -= times(row[k], made[k].row[c]);
  }
}

// The row that the first swaps have brought to a place below them all.
static X source_of(X place, local const Pivot* made, uint count) {
  UNROLLED for (uint k = STEPS; k-- > 0;) place = k < count && place == made[k].place ? k : place;
  return place;
}

typedef struct {
  T size;
  X place;
} Candidate;

// The first of the largest among `count` <= RAKES candidates that lie `stride` apart.
static Candidate best_of(local const Candidate* candidates, const uint count, const uint stride) {
  Candidate left[RAKES];
  UNROLLED for (uint k = 0; k < count; ++k) left[k] = candidates[k * stride];
  UNROLLED for (uint reach = count / 2; reach > 0; reach /= 2) {
    UNROLLED for (uint k = 0; k < RAKES / 2; ++k) {
      if (k >= reach) continue;
      const Candidate one = left[k], other = left[k + reach];
      const bool wins = (other.size > one.size) | ((other.size == one.size) & (other.place < one.place));
      left[k].size = wins ? other.size : one.size;
      left[k].place = wins ? other.place : one.place;
    }
  }
  return left[0];
}

// Some steps within a panel, whose corner is the next pivot's place, at `first_step` of the whole.
// The leading columns go to `finished`, from where interchange() brings them back.
kernel void eliminate(MATRICES(a), MATRICES(finished), MATRICES_OF(int, pivots), X rows, X columns,
                      X steps, X first_step) {
  local Pivot made[STEPS];
  local Candidate candidates[GROUP];
  FIND_COLUMNS();

  FOR_STEPS(step) {
    Candidate best = {-1.0, step};
    for (X first = step + self; step < steps && first < rows; first += ITEMS * GROUP) {
      Item batch[ITEMS][STEPS + 1];
      FOR_ITEMS(k) LOAD_ROW(batch[k], source_of(IN_BATCH(k), made, step), step);
      FOR_ITEMS(k) {
        eliminate_row(batch[k], made, step);
        const bool wins = size_of(batch[k][step]) > best.size;
        best.size = wins ? size_of(batch[k][step]) : best.size;
        best.place = wins ? first + k * GROUP : best.place;
      }
    }
    candidates[self] = best;
    SYNC();
    if (self < RAKES) candidates[self] = best_of(candidates + self, GROUP / RAKES, RAKES);
    SYNC();
    if (self == 0 && step < steps) {
      const X place = best_of(candidates, RAKES, 1).place;
      Item row[STEPS + 1];
      LOAD_ROW(row, source_of(place, made, step), OWN);
      eliminate_row(row, made, step);
      FOR_ROW(c) made[step].row[c] = row[c];
      made[step].place = place;
      set_divisor(made + step, row[step]);
      if (column == 0) AT(pivots, first_step + step, 0) = first_step + place;
    }
    SYNC_ALL();
  }

  global Item* const target = own == OWN ? heads[OWN] : &AT(finished, 0, column);
  for (X first = steps + self; first < rows; first += ITEMS * GROUP) {
    Item batch[ITEMS][STEPS + 1];
    FOR_ITEMS(k) LOAD_ROW(batch[k], source_of(IN_BATCH(k), made, steps), OWN);
    FOR_ITEMS(k) {
      eliminate_row(batch[k], made, earlier);
      const Item item = own == OWN ? batch[k][OWN] : multiplier_of(batch[k][OWN], made + own);
      if (first + k * GROUP < rows) target[first + k * GROUP] = item;
    }
  }
  SYNC_ALL();
  for (uint i = self; i < steps; i += GROUP) target[i] = made[i].row[own];
}

// Brings a panel's own columns back, and swaps the rows of the columns from `left` on as those pivots
// say that they have not yet met. At most 2 * width <= GROUP rows move, and a work-item traces the item of each.
kernel void interchange(MATRICES(a), MATRICES(finished), MATRICES_OF(int, pivots), X rows, X columns,
                        X left, X first, X width) {
  local X swaps[GROUP];
  const uint self = get_local_id(0);
  const X matrix = group_id() / columns, column = left + group_id() - matrix * columns;
  const bool is_in_panel = column - first < width;
  const X top = is_in_panel ? column - (column - first) % STEPS : rows;
  for (X start = top + self; start < rows; start += ITEMS * GROUP) {
    Item items[ITEMS];
    FOR_ITEMS(k) items[k] = AT(finished, min(start + k * GROUP, rows - 1), column - first);
    FOR_ITEMS(k) if (start + k * GROUP < rows) AT(a, start + k * GROUP, column) = items[k];
  }
  if (self < width) swaps[self] = AT(pivots, first + self, 0);
  SYNC_ALL();

#if GROUP == 1
  // A lone work-item has a panel of one column, and so one swap.
  if (is_in_panel) return;
  const Item displaced = AT(a, first, column);
  AT(a, first, column) = AT(a, swaps[0], column);
  AT(a, swaps[0], column) = displaced;
#else
  const bool is_below = self >= width && self < 2 * width;
  const X target = is_below ? swaps[self - width] : first + self;
  bool moves = self < width || (is_below && target >= first + width);
  X source = target;
  for (uint k = moves ? width : 0; k-- > 0;) {
    moves = moves && !(is_below && k < self - width && swaps[k] == target);
    if (!is_in_panel || first + k >= top + STEPS)
      source = source == first + k ? swaps[k] : source == swaps[k] ? first + k : source;
  }
  moves = moves && source != target;
  const Item item = moves ? AT(a, source, column) : ZERO;
  SYNC_ALL();
  if (moves) AT(a, target, column) = item;
#endif
}

// The row that the swaps bring to each place.
kernel void trace_swaps(MATRICES_OF(int, pivots), MATRICES_OF(int, sources), X stack_size, X rows, X steps) {
  FOR_TASKS(task, stack_size * rows) {
    const X matrix = task / rows, row = task - matrix * rows;
    int source = row;
    for (int k = steps; k-- > 0;) {
      const int other = AT(pivots, k, 0);
      source = source == k ? other : source == other ? k : source;
    }
    AT(sources, row, 0) = source;
  }
}

// A work-group solves one banded system in place. The band has `lower` diagonals below the main one,
// and room for `upper` above it. Each work-item has a column of the band or of the right side.
// A launch takes the steps from `first` to `last`, of the elimination or of the substitution after it.
kernel void eliminate_band(MATRICES(a), MATRICES(sides), X order, X columns, X upper, X first, X last,
                           X lower, global int* record) {
  const uint self = get_local_id(0);
  const X matrix = group_id();
  for (X k = first; k < last; ++k) {
    const X end = min(order, k + lower + 1), reach = min(upper, order - k - 1);
    X best = k;
    for (X i = k + 1; i < end; ++i) best = size_of(AT(a, i, k)) > size_of(AT(a, best, k)) ? i : best;
    const Item pivot = AT(a, best, k);
    for (X j = self; j < reach + columns; j += GROUP) {
      #define MINE(i) (*(j < reach ? &AT(a, i, k + 1 + j) : &AT(sides, i, j - reach)))
      const Item kept = MINE(best);
      MINE(best) = MINE(k);
      MINE(k) = kept;
      for (X i = k + 1; i < end; ++i) MINE(i) -= times(multiplier(AT(a, i == best ? k : i, k), pivot), kept);
    }
    SYNC_ALL();
    if (self == 0) AT(a, k, k) = pivot;
    if (self == 0 && is_zero(pivot)) report(record, SINGULAR);
  }
}

kernel void substitute_band(MATRICES(a), MATRICES(sides), X order, X columns, X upper, X first, X last) {
  const X matrix = group_id();
  for (X j = get_local_id(0); j < columns; j += GROUP) {
    for (X i = order - first; i-- > order - last;) {
      Item rest = AT(sides, i, j);
      for (X k = i + 1; k < min(order, i + upper + 1); ++k) rest -= times(AT(a, i, k), AT(sides, k, j));
      AT(sides, i, j) = over(rest, AT(a, i, i));
    }
  }
}
