// Gaussian elimination with partial pivoting, for large and for banded matrices.

// One step within a panel, whose corner is the next pivot's place. Each work-group updates one
// column, and finds the pivot for itself. The first column stays as it is until interchange().
kernel void eliminate(MATRICES(a), MATRICES_OF(int, pivots), X rows, X columns, X step) {
  local T sizes[GROUP];
  local X places[GROUP];
  const uint self = get_local_id(0);
  const X groups = max(columns - 1, (X)1), matrix = group_id() / groups;
  const X column = 1 + group_id() - matrix * groups;

  T largest = -1.0;
  X best = 0;
  _Pragma("unroll 4") for (X i = self; i < rows; i += GROUP) {
    const T size = size_of(AT(a, i, 0));
    best = size > largest ? i : best;
    largest = size > largest ? size : largest;
  }
  sizes[self] = largest;
  places[self] = best;
  SYNC();
  for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
    const uint other = self + reach;
    if (self < reach && (sizes[other] > sizes[self] || (sizes[other] == sizes[self] && places[other] < places[self]))) {
      sizes[self] = sizes[other];
      places[self] = places[other];
    }
    SYNC();
  }
  best = places[0];
  if (column == 1 && self == 0) AT(pivots, step, 0) = step + best;

  const X own = min(column, columns - 1), end = column < columns ? rows : 0;
  const Item pivot = AT(a, best, 0), upper = AT(a, best, own), displaced = AT(a, 0, own);
  SYNC_ALL();
  for (X first = self; first < end; first += ITEMS * GROUP) {
    Item below[ITEMS], old[ITEMS];
    FOR_ITEMS(k) {
      const X i = first + k * GROUP;
      below[k] = i < rows ? AT(a, i == best ? 0 : i, 0) : ZERO;
      old[k] = i < rows && i != best ? AT(a, i, column) : displaced;
    }
    FOR_ITEMS(k) {
      const X i = first + k * GROUP;
      if (i < rows) AT(a, i, column) = i == 0 ? upper : old[k] - times(multiplier(below[k], pivot), upper);
    }
  }
}

// Swaps the rows of each column as the pivots of a panel say, and turns the panel's own columns into
// multipliers. At most 2 * width <= GROUP rows move, and a work-item traces the item of each.
kernel void interchange(MATRICES(a), MATRICES_OF(int, pivots), X rows, X columns, X first, X width) {
  local X swaps[GROUP];
  const uint self = get_local_id(0);
  const X matrix = group_id() / columns, column = group_id() - matrix * columns;
  const bool is_in_panel = column - first < width;
  if (self < width) swaps[self] = AT(pivots, first + self, 0);
  SYNC();

  const bool is_below = self >= width && self < 2 * width;
  const X target = is_below ? swaps[self - width] : first + self;
  bool moves = self < width || (is_below && target >= first + width);
  X source = target;
  for (uint k = moves ? width : 0; k-- > 0;) {
    moves = moves && !(is_below && k < self - width && swaps[k] == target);
    if (!is_in_panel || first + k >= column)
      source = source == first + k ? swaps[k] : source == swaps[k] ? first + k : source;
  }
  moves = moves && source != target;
  const Item item = moves ? AT(a, source, column) : ZERO;
  SYNC_ALL();
  if (moves) AT(a, target, column) = item;
  SYNC_ALL();
  if (!is_in_panel) return;

  const Item pivot = AT(a, column, column);
  for (X start = column + 1 + self; start < rows; start += ITEMS * GROUP) {
    Item below[ITEMS];
    FOR_ITEMS(k) below[k] = start + k * GROUP < rows ? AT(a, start + k * GROUP, column) : ZERO;
    FOR_ITEMS(k) if (start + k * GROUP < rows) AT(a, start + k * GROUP, column) = multiplier(below[k], pivot);
  }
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
      #define OWN(i) (*(j < reach ? &AT(a, i, k + 1 + j) : &AT(sides, i, j - reach)))
      const Item kept = OWN(best);
      OWN(best) = OWN(k);
      OWN(k) = kept;
      for (X i = k + 1; i < end; ++i) OWN(i) -= times(multiplier(AT(a, i == best ? k : i, k), pivot), kept);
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
