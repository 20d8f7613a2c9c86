// Cholesky and LU factors of small matrices, and their linear systems.

kernel void small_cholesky(MATRICES(a), MATRICES(factor), global int* record, X stack_size, X order) {
  JOIN_TEAM(stack_size);
  SHARED(Item, cells, CELLS);
  const X matrix = task;
  LOAD(cells, order, i + 1, AT(a, i, lane));
  SYNC_ALL(); // the factor may take the place of the matrix
  for (uint k = 0; k < order; ++k) {
    Item rest = CELL(cells, lane, k);
    T diagonal = REAL(CELL(cells, k, k));
    for (uint j = 0; j < k; ++j) {
      rest -= times(CELL(cells, lane, j), conjugate(CELL(cells, k, j)));
      diagonal -= square(CELL(cells, k, j));
    }
    if (is_live && lane == k && diagonal <= 0.0) report(record, NOT_POSITIVE);
    SYNC();
    if (lane >= k) CELL(cells, lane, k) = lane == k ? item_of(sqrt(diagonal)) : rest / sqrt(diagonal);
    SYNC();
  }
  STORE(factor, order, order, lane, CELL(cells, i, lane));
}

// Gaussian elimination with partial pivoting, in place.
WITH_BARRIERS void eliminate(local Item* cells, local uint* swaps, uint rows, uint steps, uint lane) {
  for (uint k = 0; k < steps; ++k) {
    uint best = k;
    T largest = size_of(CELL(cells, k, k));
    for (uint i = k + 1; i < rows; ++i) {
      const T size = size_of(CELL(cells, i, k));
      best = size > largest ? i : best;
      largest = size > largest ? size : largest;
    }
    const Item pivot = CELL(cells, best, k), upper = CELL(cells, best, lane);
    const Item below = CELL(cells, lane == best ? k : lane, k);
    SYNC();
    if (lane != k) {
      CELL(cells, best, lane) = CELL(cells, k, lane);
      CELL(cells, k, lane) = upper;
    }
    if (lane >= k) CELL(cells, lane, k) = lane == k ? pivot : multiplier(below, pivot);
    if (lane == k) swaps[k] = best;
    SYNC();
    if (lane > k) {
      for (uint i = k + 1; i < rows; ++i) CELL(cells, i, lane) -= times(CELL(cells, i, k), upper);
    }
    SYNC();
  }
}

kernel void small_lu(MATRICES(a), MATRICES(factors), MATRICES_OF(int, pivots), X stack_size, X rows,
                     X columns) {
  JOIN_TEAM(stack_size);
  SHARED(Item, cells, CELLS);
  SHARED(uint, swaps, SIDE);
  const X matrix = task;
  LOAD(cells, rows, columns, AT(a, i, lane));
  SYNC();
  eliminate(cells, swaps, rows, min(rows, columns), lane);
  STORE(factors, rows, columns, lane, CELL(cells, i, lane));
  if (is_live && lane < min(rows, columns)) AT(pivots, lane, 0) = swaps[lane];
}

// A team takes SIDE columns of the right side, which is the identity if `b` is null.
kernel void small_solve(MATRICES(a), MATRICES(b), MATRICES(x), global int* record, X stack_size, X order,
                        X columns, X is_lower, X has_unit_diagonal) {
  const X chunks = (columns + SIDE - 1) / SIDE;
  JOIN_TEAM(stack_size * chunks);
  SHARED(Item, cells, CELLS);
  SHARED(Item, sides, CELLS);
  SHARED(uint, swaps, SIDE);
  const X matrix = task / chunks, first = (task - matrix * chunks) * SIDE, column = first + lane;
  LOAD(cells, order, order, AT(a, i, lane));
  LOAD(sides, order, columns - first, b ? AT(b, i, column) : i == column ? ONE : ZERO);
  SYNC();
  const uint steps = is_lower ? 0 : order;
  eliminate(cells, swaps, order, steps, lane);
  if (is_live && lane < order && !has_unit_diagonal && is_zero(CELL(cells, lane, lane)))
    report(record, SINGULAR);

  for (uint i = 0; i < order; ++i) {
    const uint source = is_lower ? i : swaps[i];
    Item rest = CELL(sides, source, lane);
    CELL(sides, source, lane) = CELL(sides, i, lane);
    for (uint j = 0; j < i; ++j) rest -= times(CELL(cells, i, j), CELL(sides, j, lane));
    CELL(sides, i, lane) = is_lower && !has_unit_diagonal ? over(rest, CELL(cells, i, i)) : rest;
  }
  for (uint i = steps; i-- > 0;) {
    Item rest = CELL(sides, i, lane);
    for (uint j = i + 1; j < order; ++j) rest -= times(CELL(cells, i, j), CELL(sides, j, lane));
    CELL(sides, i, lane) = over(rest, CELL(cells, i, i));
  }
  STORE(x, order, columns - first, column, CELL(sides, i, lane));
}
