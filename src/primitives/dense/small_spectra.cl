// QR of small matrices by Householder's reflectors, and their eigenvalues and singular values by
// Jacobi's rotations.

// Scaling brings the largest item near 2^20, where even float32 has room for fourth powers.
static int shift_for(T largest) { return largest > 0.0 && isfinite(largest) ? 20 - ilogb(largest) : 0; }

// It is infinite if any item is not finite.
static T largest_in_column(local const Item* cells, uint lane) {
  T largest = 0.0;
  for (uint i = 0; i < SIDE; ++i) {
    const Item item = CELL(cells, i, lane);
    largest = is_finite(item) ? fmax(largest, largest_part(item)) : (T)INFINITY;
  }
  return largest;
}

// Scales a whole matrix, and returns what its largest item was. One that is not finite becomes zeros.
WITH_BARRIERS T normalise(local Item* cells, local T* sizes, uint lane) {
  sizes[lane] = largest_in_column(cells, lane);
  SYNC();
  T largest = 0.0;
  for (uint j = 0; j < SIDE; ++j) largest = fmax(largest, sizes[j]);
  const int shift = shift_for(largest);
  for (uint i = 0; i < SIDE; ++i)
    CELL(cells, i, lane) = isfinite(largest) ? ldexp(CELL(cells, i, lane), shift) : ZERO;
  SYNC();
  return largest;
}

// Leaves R on and above the diagonal, and the vectors of the reflectors below it.
WITH_BARRIERS void triangularise(local Item* cells, local Item* taus, uint rows, uint steps, uint lane) {
  for (uint k = 0; k < steps; ++k) {
    T squares = 0.0;
    Item dot = ZERO;
    for (uint i = k + 1; i < rows; ++i) {
      squares += square(CELL(cells, i, k));
      dot += times(conjugate(CELL(cells, i, k)), CELL(cells, i, lane));
    }
    const Reflector h = reflector_for(CELL(cells, k, k), squares);
    if (lane > k) {
      const Item share = reflected_share(h, CELL(cells, k, lane), dot), factor = times(h.scale, share);
      CELL(cells, k, lane) -= share;
      for (uint i = k + 1; i < rows; ++i) CELL(cells, i, lane) -= times(CELL(cells, i, k), factor);
    }
    SYNC();
    if (lane >= k) CELL(cells, lane, k) = lane == k ? item_of(h.beta) : times(CELL(cells, lane, k), h.scale);
    if (lane == k) taus[k] = h.tau;
    SYNC();
  }
}

// Makes this lane's column of Q from what triangularise() left.
static void form_column(local Item* q, local const Item* cells, local const Item* taus, uint rows,
                        uint steps, uint lane) {
  for (uint i = 0; i < rows; ++i) CELL(q, i, lane) = i == lane ? ONE : ZERO;
  for (uint k = steps; k-- > 0;) {
    Item dot = CELL(q, k, lane);
    for (uint i = k + 1; i < rows; ++i) dot += times(conjugate(CELL(cells, i, k)), CELL(q, i, lane));
    const Item share = times(taus[k], dot);
    CELL(q, k, lane) -= share;
    for (uint i = k + 1; i < rows; ++i) CELL(q, i, lane) -= times(CELL(cells, i, k), share);
  }
}

kernel void small_qr(MATRICES(a), MATRICES(r), MATRICES(q), X stack_size, X rows, X columns, X inner) {
  JOIN_TEAM(stack_size);
  SHARED(Item, cells, CELLS);
  SHARED(Item, basis, CELLS);
  SHARED(Item, taus, SIDE);
  const X matrix = task;
  LOAD(cells, rows, columns, AT(a, i, lane));
  const int shift = shift_for(largest_in_column(cells, lane));
  for (uint i = 0; i < rows; ++i) CELL(cells, i, lane) = ldexp(CELL(cells, i, lane), shift);
  SYNC();
  triangularise(cells, taus, rows, min(rows, columns), lane);
  STORE(r, inner, columns, lane, i <= lane ? ldexp(CELL(cells, i, lane), -shift) : ZERO);
  if (!q) return;
  form_column(basis, cells, taus, rows, min(rows, columns), lane);
  STORE(q, rows, inner, lane, CELL(basis, i, lane));
}

// A sweep is a tournament of `last` rounds, in which each column from 0 to `last` meets each other
// one. An odd number of columns is made even by one of zeros.
static uint2 pair_in_round(uint round, uint pair, uint last) {
  const uint ahead = round + pair, behind = round + last - pair;
  return (uint2)(pair == 0 ? last : ahead < last ? ahead : ahead - last,
                 behind < last ? behind : behind - last);
}

// The rotation that makes the Hermitian matrix (first, coupling; coupling*, second) diagonal.
typedef struct {
  Item sine;
  T cosine;
  // What it takes from `first` and adds to `second`.
  T transfer;
} Rotation;

static bool is_coupled(T first, T second, Item coupling, T tolerance) {
  return square(coupling) > fmax(tolerance * tolerance * fabs(first * second), NEGLIGIBLE);
}

static Rotation rotation_for(T first, T second, Item coupling, T tolerance) {
  Rotation turn = {ZERO, 1.0, 0.0};
  if (!is_coupled(first, second, coupling, tolerance)) return turn;
  const T gap = 0.5 * (second - first);
  const T ratio = 1.0 / (gap + copysign(sqrt(gap * gap + square(coupling)), gap));
  turn.transfer = ratio * square(coupling);
  turn.cosine = 1.0 / sqrt(1.0 + ratio * turn.transfer);
  turn.sine = turn.cosine * ratio * coupling;
  return turn;
}

static void turn_pair(Item* first, Item* second, T cosine, Item sine) {
  const Item old = *first;
  *first = cosine * old - times(conjugate(sine), *second);
  *second = cosine * *second + times(sine, old);
}

static void turn_in_row(local Item* cells, uint i, uint2 pair, Rotation turn) {
  Item first = CELL(cells, i, pair.x), second = CELL(cells, i, pair.y);
  turn_pair(&first, &second, turn.cosine, turn.sine);
  CELL(cells, i, pair.x) = first;
  CELL(cells, i, pair.y) = second;
}

// Whether any work-item of the group says so. `votes` counts them over all the calls.
WITH_BARRIERS bool any_in_group(bool own, local uint* votes) {
  const uint before = *votes;
  SYNC();
  if (own) atomic_inc(votes);
  SYNC();
  return *votes != before;
}

// The place of this lane's value in ascending order.
static uint rank_of(local const T* values, uint count, uint lane) {
  uint rank = 0;
  for (uint j = 0; j < count; ++j)
    rank += values[j] < values[lane] || (values[j] == values[lane] && j < lane);
  return lane < count ? rank : lane;
}

// Two lanes share each pair of columns, and take turns with its blocks of 2 by 2.
kernel void small_eigh(MATRICES(a), MATRICES_OF(T, values), MATRICES(vectors), global int* record,
                       X stack_size, X order) {
  JOIN_TEAM(stack_size);
  SHARED(Item, cells, CELLS);
  SHARED(Item, basis, CELLS);
  SHARED(Item, sines, SIDE / 2);
  SHARED(T, numbers, SIDE);
  local uint votes;
  if (get_local_id(0) == 0) votes = 0;
  const X matrix = task;
  LOAD(cells, order, order,
       i > lane ? AT(a, i, lane) : i < lane ? conjugate(AT(a, lane, i)) : item_of(REAL(AT(a, i, i))));
  LOAD(basis, order, order, i == lane ? ONE : ZERO);
  const T largest = normalise(cells, numbers, lane);

  const uint pairs = (order + 1) / 2, last = 2 * pairs - 1, pair = lane % (SIDE / 2), twin = lane / (SIDE / 2);
  for (uint sweep = 0; sweep <= MOST_SWEEPS; ++sweep) {
    bool is_unfinished = false;
    for (uint i = 0; i < order; ++i) {
      is_unfinished |= i != lane && is_coupled(REAL(CELL(cells, i, i)), REAL(CELL(cells, lane, lane)),
                                               CELL(cells, i, lane), EPSILON);
    }
    if (is_unfinished && sweep == MOST_SWEEPS) report(record, NOT_CONVERGED);
    if (!any_in_group(is_unfinished, &votes)) break;

    for (uint round = 0; round < last; ++round) {
      const uint2 own = pair_in_round(round, min(pair, pairs - 1), last);
      const T first = REAL(CELL(cells, own.x, own.x)), second = REAL(CELL(cells, own.y, own.y));
      const Rotation turn = rotation_for(first, second, CELL(cells, own.x, own.y), EPSILON);
      if (twin == 0) {
        numbers[pair] = turn.cosine;
        sines[pair] = conjugate(turn.sine);
      }
      SYNC();
      for (uint other = twin; other < pairs && pair < pairs; other += 2) {
        const uint2 rows = pair_in_round(round, other, last);
        Item top_left = CELL(cells, rows.x, own.x), top_right = CELL(cells, rows.x, own.y);
        Item low_left = CELL(cells, rows.y, own.x), low_right = CELL(cells, rows.y, own.y);
        turn_pair(&top_left, &top_right, turn.cosine, turn.sine);
        turn_pair(&low_left, &low_right, turn.cosine, turn.sine);
        turn_pair(&top_left, &low_left, numbers[other], sines[other]);
        turn_pair(&top_right, &low_right, numbers[other], sines[other]);
        CELL(cells, rows.x, own.x) = other == pair ? item_of(first - turn.transfer) : top_left;
        CELL(cells, rows.x, own.y) = other == pair ? ZERO : top_right;
        CELL(cells, rows.y, own.x) = other == pair ? ZERO : low_left;
        CELL(cells, rows.y, own.y) = other == pair ? item_of(second + turn.transfer) : low_right;
      }
      for (uint i = twin; i < order && pair < pairs && vectors; i += 2) turn_in_row(basis, i, own, turn);
      SYNC();
    }
  }

  numbers[lane] = REAL(CELL(cells, lane, lane));
  SYNC();
  const uint rank = rank_of(numbers, order, lane);
  const T poison = isfinite(largest) ? 1.0 : NAN;
  if (is_live && lane < order) AT(values, rank, 0) = ldexp(numbers[lane], -shift_for(largest)) * poison;
  if (vectors) STORE(vectors, order, order, rank, CELL(basis, i, lane) * poison);
}

// Rotations make the columns of a matrix that is not wide orthogonal. Their lengths are then the
// singular values, and their QR gives the left vectors, even where some columns are zero. Of the two
// lanes that share a pair of columns, one turns the matrix and the other the right vectors.
kernel void small_svd(MATRICES(a), MATRICES_OF(T, values), MATRICES(left), MATRICES(right),
                      global int* record, X stack_size, X rows, X columns, X left_columns) {
  JOIN_TEAM(stack_size);
  SHARED(Item, cells, CELLS);
  SHARED(Item, basis, CELLS);
  SHARED(Item, taus, SIDE);
  SHARED(T, numbers, SIDE);
  local uint votes;
  if (get_local_id(0) == 0) votes = 0;
  const X matrix = task;
  LOAD(cells, rows, columns, AT(a, i, lane));
  LOAD(basis, columns, columns, i == lane ? ONE : ZERO);
  const T largest = normalise(cells, numbers, lane), tolerance = EPSILON * (1.0 + sqrt((T)rows));
  if (!isfinite(largest)) report(record, NOT_FINITE);

  const uint pairs = (columns + 1) / 2, last = 2 * pairs - 1, pair = lane % (SIDE / 2), twin = lane / (SIDE / 2);
  for (uint sweep = 0; sweep <= MOST_SWEEPS; ++sweep) {
    bool has_turned = false;
    for (uint round = 0; round < last; ++round) {
      const uint2 own = pair_in_round(round, min(pair, pairs - 1), last);
      T first = 0.0, second = 0.0;
      Item coupling = ZERO;
      for (uint i = 0; i < rows; ++i) {
        first += square(CELL(cells, i, own.x));
        second += square(CELL(cells, i, own.y));
        coupling += times(conjugate(CELL(cells, i, own.x)), CELL(cells, i, own.y));
      }
      const Rotation turn = rotation_for(first, second, coupling, tolerance);
      const bool turns = pair < pairs && !is_zero(turn.sine);
      has_turned |= turns;
      SYNC();
      for (uint i = 0; i < rows && turns; ++i) turn_in_row(twin == 0 ? cells : basis, i, own, turn);
      SYNC();
    }
    if (has_turned && sweep == MOST_SWEEPS) report(record, NOT_CONVERGED);
    if (!any_in_group(has_turned, &votes)) break;
  }

  T squares = 0.0;
  for (uint i = 0; i < rows; ++i) squares += square(CELL(cells, i, lane));
  numbers[lane] = -squares;
  SYNC();
  const uint rank = rank_of(numbers, columns, lane), steps = left ? columns : 0;
  if (is_live && lane < columns) AT(values, rank, 0) = ldexp(sqrt(squares), -shift_for(largest));
  if (right && is_live && lane < columns) {
    for (uint i = 0; i < columns; ++i) AT(right, rank, i) = conjugate(CELL(basis, i, lane));
  }
  SYNC();
  for (uint i = 0; i < SIDE; ++i) CELL(basis, i, rank) = CELL(cells, i, lane);
  SYNC();
  triangularise(basis, taus, rows, steps, lane);
  form_column(cells, basis, taus, rows, steps, lane);
  const T sign = REAL(CELL(basis, lane, lane)) < 0.0 ? -1.0 : 1.0;
  if (left) STORE(left, rows, left_columns, lane, CELL(cells, i, lane) * sign);
}
